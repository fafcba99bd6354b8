#include "bayesctl/mqtt/payload.h"

#include "bayesctl/reading_keys.h"

#include <ctype.h>

enum { MOST_BARE_BYTES = 64 };

/* A path is a key, or keys and array indexes with dots between. */
static const json_t *find_field(const json_t *json, const char *path) {
    for (;;) {
        const json_t *whole = json_object_get(json, path); /* a key may itself hold dots, as in PM2.5 */
        if (whole)
            return whole;
        size_t length = strcspn(path, ".");
        if (json_is_array(json) && length > 0 && strspn(path, "0123456789") == length)
            json = json_array_get(json, strtoul(path, NULL, 10));
        else
            json = json_object_getn(json, path, length);
        if (!json || !path[length])
            return json;
        path += length + 1;
    }
}

static bool visit_fields(const ctl_call *call, const json_t *json, ctl_payload_visitor *visit, void *context,
                         bd_error *error) {
    size_t found = 0;
    const char *field = NULL;
    for (size_t i = 0; (field = ctl_value_at(call, "field", i)); i++) {
        const json_t *member = find_field(json, field);
        double value = 0;
        found += member != NULL;
        if (member && ctl_json_value(member, &value))
            visit(context, field, value);
        else if (member)
            bd_fail(error, BD_BAD_READING, "its field %s is not a number", field);
    }
    if (found == 0)
        bd_fail(error, BD_BAD_READING, "%s",
                ctl_flag(call, "field") ? "it has no field that --field names"
                                        : "it is JSON; choose a number in it with --field");
    return error->code == BD_NO_ERROR;
}

static bd_text trimmed(bd_text text) {
    for (; text.size > 0 && isspace((unsigned char)*text.data); text.size--)
        text.data++;
    /* Some firmware sends a C string's terminator. */
    while (text.size > 0 && (isspace((unsigned char)text.data[text.size - 1]) || !text.data[text.size - 1]))
        text.size--;
    return text;
}

static bool parse_bare(bd_text text, double *value) {
    char word[MOST_BARE_BYTES + 1] = "";
    if (text.size > MOST_BARE_BYTES || memchr(text.data, '\0', text.size))
        return false;
    memcpy(word, text.data, text.size);
    return ctl_parse_value(word, value);
}

bool ctl_visit_payload(const ctl_call *call, bd_text payload, ctl_payload_visitor *visit, void *context,
                       bd_error *error) {
    bd_text text = trimmed(payload);
    double value = 0;
    if (text.size == 0) /* how a retained message is cleared */
        return true;
    if (parse_bare(text, &value)) {
        visit(context, NULL, value);
        return true;
    }
    json_t *json = json_loadb(text.data, text.size, JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL, NULL);
    bool ok = true;
    if (json_is_object(json) || json_is_array(json))
        ok = visit_fields(call, json, visit, context, error);
    else if (json && ctl_json_value(json, &value))
        visit(context, NULL, value);
    else
        ok = bd_fail(error, BD_BAD_READING, "\"%.*s\" is neither a number nor a JSON object",
                     (int)(text.size < MOST_BARE_BYTES ? text.size : MOST_BARE_BYTES), text.data);
    json_decref(json);
    return ok;
}
