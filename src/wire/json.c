#include "wire/json.h"

// NOLINTNEXTLINE(misc-no-recursion): at most BD_MAX_NESTING deep
static bool put_container(bd_writer *writer, const char *key, json_t *container, bd_error *error) {
    if (writer->depth >= BD_MAX_NESTING)
        return bd_fail(error, BD_LIMIT, "JSON is nested over %d deep", BD_MAX_NESTING);
    bool ok = true;
    if (json_is_array(container)) {
        bd_put_array(writer, key);
        for (size_t i = 0; ok && i < json_array_size(container); i++)
            ok = bd_put_json(writer, NULL, json_array_get(container, i), error);
    } else {
        bd_put_map(writer, key);
        for (void *at = json_object_iter(container); ok && at; at = json_object_iter_next(container, at))
            ok = bd_put_json(writer, json_object_iter_key(at), json_object_iter_value(at), error);
    }
    bd_put_end(writer);
    return ok;
}

// NOLINTNEXTLINE(misc-no-recursion): at most BD_MAX_NESTING deep
bool bd_put_json(bd_writer *writer, const char *key, const json_t *value, bd_error *error) {
    if (json_is_array(value) || json_is_object(value))
        return put_container(writer, key, (json_t *)value, error);
    if (json_is_string(value))
        bd_put_text(writer, key, (bd_text){json_string_value(value), json_string_length(value)});
    else if (json_is_integer(value))
        bd_put_integer(writer, key, json_integer_value(value));
    else if (json_is_real(value))
        bd_put_number(writer, key, json_real_value(value));
    else if (json_is_boolean(value))
        bd_put_bool(writer, key, json_is_true(value));
    else
        bd_put_nil(writer, key);
    return true;
}

// NOLINTNEXTLINE(misc-no-recursion): a document's depth is bounded
json_t *bd_object_to_json(const msgpack_object *object) {
    json_t *json = NULL;
    if (object->type == MSGPACK_OBJECT_MAP) {
        json = json_object();
        for (size_t i = 0; i < object->via.map.size; i++) {
            bd_text key = bd_object_text(&object->via.map.ptr[i].key);
            json_object_setn_new(json, key.data, key.size, bd_object_to_json(&object->via.map.ptr[i].val));
        }
    } else if (object->type == MSGPACK_OBJECT_ARRAY) {
        json = json_array();
        for (size_t i = 0; i < bd_object_length(object); i++)
            json_array_append_new(json, bd_object_to_json(bd_object_at(object, i)));
    } else if (object->type == MSGPACK_OBJECT_STR) {
        json = json_stringn(object->via.str.ptr, object->via.str.size);
    } else if (object->type == MSGPACK_OBJECT_BOOLEAN) {
        json = json_boolean(object->via.boolean);
    } else if (object->type == MSGPACK_OBJECT_NEGATIVE_INTEGER ||
               (object->type == MSGPACK_OBJECT_POSITIVE_INTEGER && object->via.u64 <= INT64_MAX)) {
        json = json_integer(object->via.i64);
    } else {
        json = json_real(bd_object_number(object));
    }
    return json ? json : json_null();
}
