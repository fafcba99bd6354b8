/* A reading's value and optional keys, from text. */
#ifndef BAYESCTL_READING_KEYS_H
#define BAYESCTL_READING_KEYS_H

#include "bayesctl/command.h"
#include "wire/reading.h"

#include <jansson.h>

enum { CTL_NUMBER_KEYS = 6 };

/* `reading` points into the rest, or into the defaults that it was copied from. */
typedef struct {
    bayesd_reading reading;
    double numbers[CTL_NUMBER_KEYS];
    double x[BD_MAX_FEATURES];
} ctl_reading;

/* A number; true, false, on or off for 1 and 0; or a word such as NA for a missing value, which is NaN. */
bool ctl_parse_value(const char *text, double *value);

/* The same for a JSON number, boolean, null or string. */
bool ctl_json_value(const json_t *json, double *value);

/* Takes one "key=value"; x is numbers with commas between. */
bool ctl_reading_assign(ctl_reading *target, const char *assignment, bd_error *error);

/* Takes a whole reading. The name stays the object's. */
bool ctl_reading_from_json(ctl_reading *target, json_t *object, bd_error *error);

/* For a time on the command line, or NULL: fails where it could be a date as well as Unix seconds. */
bool ctl_check_typed_time(const char *text, bd_error *error);

/* Takes whichever of --var, --sd, --time, --t, --x, --trials and --exposure are given. */
bool ctl_reading_from_options(ctl_reading *target, ctl_call *call);

#endif
