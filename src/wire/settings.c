#include "wire/settings.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <strings.h>

enum { MAX_KEY_PARTS = 4 };

/* A key cut at its dots. */
typedef struct {
    char bytes[BD_MAX_NAME + 1];
    char *parts[MAX_KEY_PARTS];
    size_t count;
} key_path;

static bool names_an_alert(const key_path *path) {
    return path->count > 1 && strcmp(path->parts[0], "alerts") == 0;
}

static bool split_key(bd_text key, key_path *path) {
    if (key.size == 0 || key.size > BD_MAX_NAME || !bd_text_printable(key))
        return false;
    memcpy(path->bytes, key.data, key.size);
    for (char *rest = path->bytes; rest;) {
        char *part = strsep(&rest, ".");
        if (!*part || path->count == MAX_KEY_PARTS)
            return false;
        path->parts[path->count++] = part;
        bool is_alert_id = path->count == 2 && names_an_alert(path);
        for (; *part && !is_alert_id; part++)
            *part = (char)(*part == '-' ? '_' : tolower((unsigned char)*part));
    }
    return true;
}

/* NULL unless the whole text is a finite decimal number. */
static json_t *parse_number(const char *text) {
    if (text[strspn(text, "+-.0123456789eE")])
        return NULL;
    char *end = NULL;
    errno = 0;
    long long integer = strtoll(text, &end, 10);
    if (!*end && errno == 0)
        return json_integer(integer);
    double real = strtod(text, &end);
    return *end ? NULL : json_real(real);
}

static json_t *parse_word(const char *text) {
    if (strcasecmp(text, "true") == 0 || strcasecmp(text, "yes") == 0)
        return json_true();
    if (strcasecmp(text, "false") == 0 || strcasecmp(text, "no") == 0)
        return json_false();
    json_t *number = parse_number(text);
    return number ? number : json_string(text);
}

static json_t *parse_value(bd_text key, const char *text, bd_error *error) {
    if (!*text) {
        bd_fail(error, BD_BAD_SPEC, "%.*s has no value", BD_TEXT_ARGS(key));
        return NULL;
    }
    json_error_t syntax = {.text = "not UTF-8"};
    json_t *value = strchr("[{\"", *text)
                        ? json_loads(text, JSON_DECODE_ANY | JSON_REJECT_DUPLICATES, &syntax)
                        : parse_word(text);
    if (!value)
        bd_fail(error, BD_BAD_SPEC, "the value of %.*s is malformed: %s", BD_TEXT_ARGS(key), syntax.text);
    return value;
}

/* The member of a map, which becomes `make()` if it is absent. NULL passes through, as in jansson. */
static json_t *member(json_t *map, const char *key, json_t *(*make)(void)) {
    if (!json_object_get(map, key))
        json_object_set_new(map, key, make());
    return json_object_get(map, key);
}

static json_t *alert_by_id(json_t *alerts, const char *id) {
    for (size_t i = 0; i < json_array_size(alerts); i++) {
        const char *other = json_string_value(json_object_get(json_array_get(alerts, i), "id"));
        if (other && strcmp(other, id) == 0)
            return json_array_get(alerts, i);
    }
    json_t *alert = json_pack("{ss}", "id", id);
    return json_array_append_new(alerts, alert) == 0 ? alert : NULL;
}

/* The map that holds the path's last part. */
static json_t *parent_of(json_t *map, const key_path *path) {
    size_t next = 0;
    if (names_an_alert(path)) {
        map = alert_by_id(member(map, "alerts", json_array), path->parts[1]);
        next = 2;
    }
    for (; next + 1 < path->count; next++)
        map = member(map, path->parts[next], json_object);
    return map;
}

bool bd_settings_set(bd_settings *settings, bd_text key, const char *value, bd_error *error) {
    key_path path = {0};
    if (!split_key(key, &path))
        return bd_fail(error, BD_BAD_SPEC, "\"%.*s\" is not a key such as noise_var or prior.mean",
                       BD_TEXT_ARGS(key));
    if (names_an_alert(&path) && path.count == 2)
        return bd_fail(error, BD_BAD_SPEC, "an alert's key holds its id, as in alerts.hot.above");
    if (!settings->map)
        settings->map = json_object();
    if (!settings->map)
        return bd_fail_memory(error);
    json_t *parent = parent_of(settings->map, &path);
    const char *last = path.parts[path.count - 1];
    if (!json_is_object(parent) || json_object_get(parent, last))
        return bd_fail(error, BD_BAD_SPEC, "%.*s is set twice", BD_TEXT_ARGS(key));
    json_t *parsed = parse_value(key, value, error);
    return parsed && (json_object_set_new(parent, last, parsed) == 0 || bd_fail_memory(error));
}

bool bd_settings_assign(bd_settings *settings, const char *assignment, bd_error *error) {
    const char *equals = strchr(assignment, '=');
    if (!equals)
        return bd_fail(error, BD_BAD_SPEC, "\"%s\" is not of the form key=value", assignment);
    return bd_settings_set(settings, (bd_text){assignment, (size_t)(equals - assignment)}, equals + 1, error);
}

bool bd_put_settings(bd_writer *writer, const char *key, const bd_settings *settings, bd_error *error) {
    if (settings->map)
        return bd_put_json(writer, key, settings->map, error);
    bd_put_map(writer, key);
    bd_put_end(writer);
    return true;
}

void bd_settings_free(bd_settings *settings) {
    json_decref(settings->map);
    settings->map = NULL;
}
