/* One reading, decoded. */
#ifndef BD_WIRE_READING_H
#define BD_WIRE_READING_H

#include <stdint.h>

enum { BD_MAX_FEATURES = 64 };

/* The keys that only some models can use. */
enum {
    BD_KEY_VAR = 1 << 0, /* `var` or `sd` */
    BD_KEY_T = 1 << 1,
    BD_KEY_X = 1 << 2,
    BD_KEY_TRIALS = 1 << 3,
    BD_KEY_EXPOSURE = 1 << 4,
};

/* By the time a model sees it, every number that is given is finite. */
typedef struct {
    double value;
    double var;      /* above 0; only where BD_KEY_VAR is given */
    double time_s;   /* always set: by default, the arrival */
    double t;        /* only where BD_KEY_T is given */
    double trials;   /* only where BD_KEY_TRIALS is given */
    double exposure; /* only where BD_KEY_EXPOSURE is given */
    const double *x; /* only where BD_KEY_X is given, as is `features` */
    uint32_t features;
    uint32_t given; /* BD_KEY_ bits; there may be others above them */
} bd_reading;

/* Every daemon takes a frame of this size. An `observe` needs at most so much of it beside its readings. */
enum { BD_LEAST_FRAME = 128 << 10, BD_ENVELOPE_BYTES = 1 << 10 };

#endif
