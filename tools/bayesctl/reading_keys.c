#include "bayesctl/reading_keys.h"

#include "bayesctl/files/number.h"
#include "bayesctl/files/timestamp.h"
#include "bayesctl/files/words.h"

#include <math.h>
#include <stddef.h>

enum { VAR, SD, TIME };

static const struct {
    const char *name;
    size_t offset;
} number_keys[CTL_NUMBER_KEYS] = {
    [VAR] = {"var", offsetof(bayesd_reading, var)},    [SD] = {"sd", offsetof(bayesd_reading, sd)},
    [TIME] = {"time", offsetof(bayesd_reading, time)}, {"t", offsetof(bayesd_reading, t)},
    {"trials", offsetof(bayesd_reading, trials)},      {"exposure", offsetof(bayesd_reading, exposure)},
};

bool ctl_parse_value(const char *text, double *value) {
    if (ctl_parse_number(text, value))
        return true;
    bd_text word = bd_text_of(text);
    *value = is_one_of(word, true_words) ? 1 : is_one_of(word, false_words) ? 0 : NAN;
    /* Outside a file's cell, a lone "-" or "." is more likely a slip than a missing value. */
    return !isnan(*value) || (is_letter(*text) && is_one_of(word, missing_words));
}

bool ctl_json_value(const json_t *json, double *value) {
    if (json_is_string(json))
        return ctl_parse_value(json_string_value(json), value);
    if (json_is_number(json))
        *value = json_number_value(json);
    else
        *value = json_is_boolean(json) ? (double)json_is_true(json) : NAN;
    return json_is_number(json) || json_is_boolean(json) || json_is_null(json);
}

/* Marks a key as given, and returns where its number goes; NULL on failure. */
static double *claim_number(ctl_reading *target, bd_text key, bd_error *error) {
    bayesd_reading *reading = &target->reading;
    for (size_t i = 0; i < CTL_NUMBER_KEYS; i++) {
        if (!bd_text_is(key, number_keys[i].name))
            continue;
        bool is_noise = i == VAR || i == SD;
        const double **pointer = (const double **)((char *)reading + number_keys[i].offset);
        if (*pointer == &target->numbers[i] ||
            (is_noise && (reading->var == &target->numbers[VAR] || reading->sd == &target->numbers[SD]))) {
            bd_fail(error, BD_BAD_READING, "%s is given twice", is_noise ? "var or sd" : number_keys[i].name);
            return NULL;
        }
        if (is_noise) /* either replaces a default of the other */
            reading->var = reading->sd = NULL;
        *pointer = &target->numbers[i];
        return &target->numbers[i];
    }
    bd_fail(error, BD_BAD_READING,
            "unknown key \"%.*s\"; a reading takes var, sd, time, t, x, trials and exposure",
            BD_TEXT_ARGS(key));
    return NULL;
}

static bool set_features(ctl_reading *target, const char *list, bd_error *error) {
    if (target->reading.x == target->x)
        return bd_fail(error, BD_BAD_READING, "x is given twice");
    target->reading.x = target->x;
    const char *next = list;
    for (size_t count = 0; count < BD_MAX_FEATURES;) {
        char *end = NULL;
        target->x[count++] = strtod(next, &end);
        target->reading.features = count;
        if (end == next || (*end && *end != ','))
            break;
        if (!*end)
            return true;
        next = end + 1;
    }
    return bd_fail(error, BD_BAD_READING, "x takes up to %d numbers with commas between, not \"%s\"",
                   BD_MAX_FEATURES, list);
}

/* Only with the year first: a lone date has no neighbours to tell its day from its month. */
static bool parse_date(const char *text, double *time_s, bd_error *error) {
    return (strspn(text, "0123456789") == strlen("YYYY") &&
            time_parse(&(time_format){0}, bd_text_of(text), time_s) == TIME_READ) ||
           bd_fail(error, BD_BAD_READING,
                   "time takes Unix seconds or a date such as 2024-05-17T09:30Z, not \"%s\"", text);
}

static bool set_key(ctl_reading *target, bd_text key, const char *text, bd_error *error) {
    if (bd_text_is(key, "x"))
        return set_features(target, text, error);
    double *number = claim_number(target, key, error);
    if (!number || ctl_parse_number(text, number))
        return number != NULL;
    if (number == &target->numbers[TIME])
        return parse_date(text, number, error);
    return bd_fail(error, BD_BAD_READING, "%.*s takes a number, not \"%s\"", BD_TEXT_ARGS(key), text);
}

bool ctl_reading_assign(ctl_reading *target, const char *assignment, bd_error *error) {
    const char *equals = strchr(assignment, '=');
    if (!equals)
        return bd_fail(error, BD_BAD_READING, "\"%s\" follows the value, and is not key=value", assignment);
    return set_key(target, (bd_text){assignment, (size_t)(equals - assignment)}, equals + 1, error);
}

static bool set_json_features(ctl_reading *target, const json_t *array, bd_error *error) {
    size_t count = json_array_size(array);
    bool ok = count > 0 && count <= BD_MAX_FEATURES;
    for (size_t i = 0; ok && i < count; i++) {
        ok = json_is_number(json_array_get(array, i));
        target->x[i] = json_number_value(json_array_get(array, i));
    }
    target->reading.x = target->x;
    target->reading.features = count;
    return ok || bd_fail(error, BD_BAD_READING, "x takes an array of 1 to %d numbers", BD_MAX_FEATURES);
}

static bool set_json_key(ctl_reading *target, const char *key, const json_t *value, bd_error *error) {
    if (strcmp(key, "value") == 0)
        return ctl_json_value(value, &target->reading.value) ||
               bd_fail(error, BD_BAD_READING, "value is not a number");
    if (json_is_null(value))
        return true;
    if (strcmp(key, "name") == 0) {
        target->reading.name = json_string_value(value);
        return target->reading.name || bd_fail(error, BD_BAD_READING, "name is not a string");
    }
    if (strcmp(key, "time") == 0 && json_is_string(value))
        return set_key(target, bd_text_of(key), json_string_value(value), error);
    if (strcmp(key, "x") == 0)
        return set_json_features(target, value, error);
    double *number = claim_number(target, bd_text_of(key), error);
    if (number)
        *number = json_number_value(value);
    return number && (json_is_number(value) || bd_fail(error, BD_BAD_READING, "%s is not a number", key));
}

bool ctl_reading_from_json(ctl_reading *target, json_t *object, bd_error *error) {
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
        if (!set_json_key(target, json_object_iter_key(at), json_object_iter_value(at), error))
            return false;
    return json_object_get(object, "value") || bd_fail(error, BD_BAD_READING, "there is no value");
}

/* As Unix seconds, 20240517 lies in 1970. */
static bool is_date_in_digits(const char *text) {
    double ignored = 0;
    return text && strlen(text) == strlen("YYYYMMDD") && strspn(text, "0123456789") == strlen(text) &&
           (strncmp(text, "19", 2) == 0 || strncmp(text, "20", 2) == 0) &&
           time_parse(&(time_format){0}, bd_text_of(text), &ignored) == TIME_READ;
}

bool ctl_check_typed_time(const char *text, bd_error *error) {
    return !is_date_in_digits(text) ||
           bd_fail(error, BD_BAD_READING,
                   "the time %s may be a date or Unix seconds; write %.4s-%.2s-%.2s or %s.0", text, text,
                   text + 4, text + 6, text);
}

bool ctl_reading_from_options(ctl_reading *target, ctl_call *call) {
    bd_error error = {0};
    if (!ctl_check_typed_time(ctl_value(call, "time"), &error))
        return ctl_misuse(call, "%s", error.message);
    for (size_t i = 0; i <= CTL_NUMBER_KEYS; i++) {
        const char *key = i < CTL_NUMBER_KEYS ? number_keys[i].name : "x";
        if (ctl_flag(call, key) && !set_key(target, bd_text_of(key), ctl_value(call, key), &error))
            return ctl_misuse(call, "%s", error.message);
    }
    return true;
}
