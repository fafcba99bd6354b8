#include "wire/document.h"

#include "wire/scan.h"

#include <math.h>

bool bd_document_parse(bd_document *document, const void *bytes, size_t size, bd_error *error) {
    /* msgpack_unpack allocates for whatever count a header claims, so it only sees checked bytes. */
    if (!bd_scan_frame((bd_text){bytes, size}, error))
        return false;
    if (document->zone)
        msgpack_zone_clear(document->zone);
    else
        document->zone = msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE);
    if (!document->zone ||
        msgpack_unpack(bytes, size, NULL, document->zone, &document->root) != MSGPACK_UNPACK_SUCCESS)
        return bd_fail_memory(error);
    return true;
}

void bd_document_free(bd_document *document) {
    msgpack_zone_free(document->zone);
    *document = (bd_document){0};
}

static bool has_type(const msgpack_object *object, msgpack_object_type type) {
    return object && object->type == type;
}

static const msgpack_object *value_of(const msgpack_object *map, bd_text key) {
    if (!has_type(map, MSGPACK_OBJECT_MAP))
        return NULL;
    for (size_t i = 0; i < map->via.map.size; i++)
        if (map->via.map.ptr[i].key.type == MSGPACK_OBJECT_STR &&
            bd_text_equal(bd_object_text(&map->via.map.ptr[i].key), key))
            return &map->via.map.ptr[i].val;
    return NULL;
}

const msgpack_object *bd_object_get(const msgpack_object *map, const char *key) {
    return value_of(map, bd_text_of(key));
}

const msgpack_object *bd_object_at(const msgpack_object *array, size_t index) {
    return index < bd_object_length(array) ? &array->via.array.ptr[index] : NULL;
}

size_t bd_object_length(const msgpack_object *array) {
    return has_type(array, MSGPACK_OBJECT_ARRAY) ? array->via.array.size : 0;
}

double bd_object_number(const msgpack_object *number) {
    if (has_type(number, MSGPACK_OBJECT_POSITIVE_INTEGER))
        return (double)number->via.u64;
    if (has_type(number, MSGPACK_OBJECT_NEGATIVE_INTEGER))
        return (double)number->via.i64;
    if (has_type(number, MSGPACK_OBJECT_FLOAT64) || has_type(number, MSGPACK_OBJECT_FLOAT32))
        return number->via.f64;
    return NAN;
}

bd_text bd_object_text(const msgpack_object *string) {
    if (!has_type(string, MSGPACK_OBJECT_STR))
        return (bd_text){0};
    return (bd_text){string->via.str.ptr, string->via.str.size};
}

bool bd_object_true(const msgpack_object *boolean) {
    return has_type(boolean, MSGPACK_OBJECT_BOOLEAN) && boolean->via.boolean;
}

msgpack_object bd_string_object(const char *string) {
    return (msgpack_object){.type = MSGPACK_OBJECT_STR, .via.str = {(uint32_t)strlen(string), string}};
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as a frame may nest
bool bd_objects_alike(const msgpack_object *a, const msgpack_object *b) {
    if (!isnan(bd_object_number(a)))
        return bd_object_number(a) == bd_object_number(b);
    if (!has_type(b, a->type))
        return false;
    if (a->type == MSGPACK_OBJECT_MAP) {
        const msgpack_object_kv *pairs = a->via.map.ptr;
        for (size_t i = 0; i < a->via.map.size; i++)
            if (!bd_objects_alike(&pairs[i].val, value_of(b, bd_object_text(&pairs[i].key))))
                return false;
        return a->via.map.size == b->via.map.size;
    }
    if (a->type == MSGPACK_OBJECT_ARRAY) {
        for (size_t i = 0; i < a->via.array.size; i++)
            if (!bd_objects_alike(bd_object_at(a, i), bd_object_at(b, i)))
                return false;
        return a->via.array.size == b->via.array.size;
    }
    return msgpack_object_equal(*a, *b);
}
