/* A row's fault in words. */
#include "wire/batch.h"

static const char *range_of(bd_text key) {
    if (bd_text_is(key, "var"))
        return "from 1e-200 to 1e200";
    if (bd_text_is(key, "sd"))
        return "from 1e-100 to 1e100";
    return bd_text_is(key, "time") ? "Unix seconds, from -1e12 on" : "within +-1e100";
}

static const char *type_of(bd_text key) {
    if (bd_text_is(key, "name"))
        return "a string";
    return bd_text_is(key, "x") ? "an array of numbers" : "a number";
}

bool bd_row_explain(const bd_row *row, bd_error *error) {
    bd_text key = {row->fault_key ? row->fault_key : "", row->fault_key_size};
    switch (row->fault) {
    case BD_FAULT_RANGE:
        return bd_fail(error, BD_BAD_READING, "%.*s must be finite, and %s", BD_TEXT_ARGS(key),
                       range_of(key));
    case BD_FAULT_UNKNOWN_KEY:
        if (!row->fault_key)
            return bd_fail(error, BD_BAD_READING, "a reading's keys must be strings");
        return bd_fail(
            error, BD_BAD_READING,
            "unknown key \"%.*s\"; a reading has name, value, var or sd, time, t, x, trials, exposure",
            BD_TEXT_ARGS(key));
    case BD_FAULT_TYPE:
        return bd_fail(error, BD_BAD_READING, "%.*s must be %s", BD_TEXT_ARGS(key), type_of(key));
    case BD_FAULT_TWICE:
        if (bd_text_is(key, "var") || bd_text_is(key, "sd"))
            return bd_fail(error, BD_BAD_READING, "give the noise once, as var or as sd");
        return bd_fail(error, BD_BAD_READING, "%.*s is given twice", BD_TEXT_ARGS(key));
    case BD_FAULT_LENGTH:
        return bd_fail(error, BD_BAD_READING, "the column %.*s is not as long as value", BD_TEXT_ARGS(key));
    case BD_FAULT_FEATURES:
        return bd_fail(error, BD_LIMIT, "x has over %d features", BD_MAX_FEATURES);
    default:
        return bd_fail(error, BD_BAD_READING, "a reading must be a map");
    }
}

const char *bd_key_name(unsigned keys) {
    static const char *const names[] = {"var (or sd)", "t",    "x",     "trials",
                                        "exposure",    "name", "value", "time"};
    return names[__builtin_ctz(keys)];
}
