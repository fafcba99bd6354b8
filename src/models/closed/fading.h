/* `half_life`: weights halve with reading time, on a clock that never turns back. */
#ifndef BD_MODELS_CLOSED_FADING_H
#define BD_MODELS_CLOSED_FADING_H

#include "models/closed/bounds.h"

#include <float.h>
#include <math.h>

/* A clock before the first reading. */
#define BD_NEVER (-DBL_MAX)

/* What a reading's time does to the weights. At most one of the two is under 1. */
typedef struct {
    double past;    /* multiplies all that came before */
    double reading; /* multiplies the reading's own weight, where it is late */
} bd_fading;

/* Halvings a second; 0 where nothing is forgotten. */
static inline double bd_fading_parse(bd_fields *spec) {
    return 1 / bd_bounded_field(spec, "half_life", 1 / BD_LARGEST_VALUE, BD_LARGEST_VALUE, INFINITY);
}

static inline bd_fading bd_fading_at(double halvings_per_s, double clock_s, double time_s) {
    if (halvings_per_s == 0 || time_s == clock_s)
        return (bd_fading){1, 1};
    double factor = exp2(-fabs(time_s - clock_s) * halvings_per_s);
    return time_s > clock_s ? (bd_fading){factor, 1} : (bd_fading){1, factor};
}

static inline void bd_clock_transfer(bd_codec *codec, double *clock_s) {
    bd_bounded_transfer(codec, clock_s, BD_NEVER, BD_LARGEST_VALUE);
}

#endif
