#include "wire/fields.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

enum { MAX_KEYS = 64 };

static size_t entry_count(const bd_fields *fields) {
    return fields->map ? fields->map->via.map.size : 0;
}

static bd_text key_at(const bd_fields *fields, size_t index) {
    return bd_object_text(&fields->map->via.map.ptr[index].key);
}

static void check_keys(bd_fields *fields) {
    for (size_t i = 0; i < entry_count(fields); i++) {
        bd_text key = key_at(fields, i);
        if (!key.data)
            bd_fields_fail(fields, "keys must be strings");
        for (size_t earlier = 0; key.data && earlier < i; earlier++)
            if (bd_text_equal(key, key_at(fields, earlier)))
                bd_fields_fail(fields, "key \"%.*s\" is given twice", BD_TEXT_ARGS(key));
    }
}

bd_fields bd_fields_open(const msgpack_object *map, const char *subject, bd_code code, bd_error *error) {
    bd_fields fields = {.subject = subject, .code = code, .error = error};
    if (map && map->type != MSGPACK_OBJECT_MAP)
        bd_fail(error, code, "%s must be a map", subject);
    else if (map && map->via.map.size > MAX_KEYS)
        bd_fail(error, BD_LIMIT, "%s has over %d keys", subject, MAX_KEYS);
    else
        fields.map = map;
    check_keys(&fields);
    return fields;
}

bd_fields bd_fields_inner(const bd_fields *outer, const msgpack_object *map, const char *subject) {
    return bd_fields_open(map, subject, outer->code, outer->error);
}

bool bd_fields_close(bd_fields *fields) {
    for (size_t i = 0; i < entry_count(fields) && fields->error->code == BD_NO_ERROR; i++)
        if (!(fields->asked >> i & 1))
            bd_fields_fail(fields, "unknown key \"%.*s\"", BD_TEXT_ARGS(key_at(fields, i)));
    return fields->error->code == BD_NO_ERROR;
}

void bd_fields_fail(bd_fields *fields, const char *format, ...) {
    char cause[BD_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    bd_fail(fields->error, fields->code, "%s: %s", fields->subject, cause);
}

void bd_field_require(bd_fields *fields, const char *key) {
    if (!bd_field(fields, key))
        bd_fields_fail(fields, "%s is required", key);
}

const msgpack_object *bd_field(bd_fields *fields, const char *key) {
    for (size_t i = 0; i < entry_count(fields); i++) {
        if (!bd_text_is(key_at(fields, i), key))
            continue;
        fields->asked |= UINT64_C(1) << i;
        const msgpack_object *value = &fields->map->via.map.ptr[i].val;
        return value->type == MSGPACK_OBJECT_NIL ? NULL : value;
    }
    return NULL;
}

static bool check_range(bd_fields *fields, const char *key, bd_range range, double value) {
    const struct {
        bool holds;
        const char *wording;
    } ranges[] = {
        [BD_ANY_NUMBER] = {true, "a finite number"},
        [BD_POSITIVE] = {value > 0, "a finite number above 0"},
        [BD_NOT_NEGATIVE] = {value >= 0, "a finite number, 0 or more"},
        [BD_PROBABILITY] = {value > 0 && value < 1, "a number between 0 and 1"},
    };
    if (isfinite(value) && ranges[range].holds)
        return true;
    bd_fields_fail(fields, "%s must be %s", key, ranges[range].wording);
    return false;
}

double bd_field_number(bd_fields *fields, const char *key, bd_range range, double fallback) {
    const msgpack_object *object = bd_field(fields, key);
    double value = bd_object_number(object);
    return object && check_range(fields, key, range, value) ? value : fallback;
}

/* Integers keep all their 64 bits; a float serves where it is whole. */
static bool as_integer(const msgpack_object *object, int64_t *value) {
    double number = bd_object_number(object);
    if (object->type == MSGPACK_OBJECT_NEGATIVE_INTEGER ||
        (object->type == MSGPACK_OBJECT_POSITIVE_INTEGER && object->via.u64 <= INT64_MAX))
        *value = object->via.i64;
    else if (number == floor(number) && fabs(number) < 0x1p63)
        *value = (int64_t)number;
    else
        return false;
    return true;
}

int64_t bd_field_integer(bd_fields *fields, const char *key, int64_t least, int64_t most, int64_t fallback) {
    const msgpack_object *object = bd_field(fields, key);
    int64_t value = fallback;
    if (!object || (as_integer(object, &value) && value >= least && value <= most))
        return value;
    bd_fail(fields->error, bd_object_number(object) > (double)most ? BD_LIMIT : fields->code,
            "%s: %s must be a whole number from %" PRId64 " to %" PRId64, fields->subject, key, least, most);
    return fallback;
}

bool bd_field_bool(bd_fields *fields, const char *key, bool fallback) {
    const msgpack_object *object = bd_field(fields, key);
    if (object && object->type == MSGPACK_OBJECT_BOOLEAN)
        return object->via.boolean;
    if (object)
        bd_fields_fail(fields, "%s must be true or false", key);
    return fallback;
}

bd_text bd_field_text(bd_fields *fields, const char *key, size_t most) {
    const msgpack_object *object = bd_field(fields, key);
    bd_text text = bd_object_text(object);
    if (text.size > most)
        bd_fail(fields->error, BD_LIMIT, "%s: %s has over %zu bytes", fields->subject, key, most);
    else if (object && !(text.data && bd_text_printable(text)))
        bd_fields_fail(fields, "%s must be a UTF-8 string with no control characters", key);
    else
        return text;
    return (bd_text){0};
}

int bd_field_choice(bd_fields *fields, const char *key, const char *const *choices, int fallback) {
    const msgpack_object *object = bd_field(fields, key);
    if (!object)
        return fallback;
    char listed[BD_MESSAGE_SIZE / 2] = "";
    for (int i = 0; choices[i]; i++) {
        if (bd_text_is(bd_object_text(object), choices[i]))
            return i;
        size_t used = strlen(listed);
        snprintf(listed + used, sizeof listed - used, "%s%s", i ? ", " : "", choices[i]);
    }
    bd_fields_fail(fields, "%s must be one of %s", key, listed);
    return fallback;
}

size_t bd_field_numbers(bd_fields *fields, const char *key, bd_range range, double *values, size_t most) {
    const msgpack_object *object = bd_field(fields, key);
    if (!object)
        return 0;
    bool bare = object->type != MSGPACK_OBJECT_ARRAY;
    size_t count = bare ? 1 : bd_object_length(object);
    if (count > most) {
        bd_fail(fields->error, BD_LIMIT, "%s: %s has over %zu entries", fields->subject, key, most);
        return 0;
    }
    for (size_t i = 0; i < count; i++) {
        values[i] = bd_object_number(bare ? object : bd_object_at(object, i));
        if (!check_range(fields, key, range, values[i]))
            return 0;
    }
    return count;
}
