/* The sizes of number that the closed-form models work within, so that no product of two overflows. */
#ifndef BD_MODELS_CLOSED_BOUNDS_H
#define BD_MODELS_CLOSED_BOUNDS_H

#include "base/codec.h"
#include "wire/fields.h"

#define BD_LARGEST_VALUE 1e100
#define BD_LEAST_VAR 1e-200
#define BD_LARGEST_VAR 1e200
#define BD_LARGEST_SUM 1e280 /* of weights or of squares, over any number of readings */

/* Unlike fmin() and fmax(), these are one instruction. A NaN in `a` gives `b`. */
static inline double bd_lesser(double a, double b) {
    return a < b ? a : b;
}

static inline double bd_greater(double a, double b) {
    return a > b ? a : b;
}

/* False for NaN. */
static inline bool bd_within(double value, double least, double most) {
    return value >= least && value <= most;
}

/* Fails the spec unless the key's value lies within the bounds. */
void bd_bounded_check(bd_fields *fields, const char *key, double value, double least, double most);

/* A number within the bounds; the fallback may lie outside them. */
double bd_bounded_field(bd_fields *fields, const char *key, double least, double most, double fallback);

/* Saves a number, or loads one that must lie within the bounds. */
static inline void bd_bounded_transfer(bd_codec *codec, double *value, double least, double most) {
    bd_codec_f64(codec, value);
    bd_codec_require(codec, bd_within(*value, least, most));
}

#endif
