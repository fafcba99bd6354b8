/* A running weighted mean in two doubles, so that a small step on a large offset is never rounded away. */
#ifndef BD_MODELS_CLOSED_MEAN_H
#define BD_MODELS_CLOSED_MEAN_H

#include "base/hints.h"
#include "models/closed/bounds.h"

typedef struct {
    double high, low;
} bd_mean;

static inline double bd_mean_value(bd_mean mean) {
    return mean.high + mean.low;
}

/* How far the value lies above the mean. */
static inline double bd_mean_gap(bd_mean mean, double value) {
    return (value - mean.high) - mean.low;
}

/* The mean `gain` of the way to the value. `kept` is 1 - gain, which the caller knows more exactly. */
static inline bd_mean bd_mean_blend(bd_mean mean, double value, double gain, double kept) {
    double gap = bd_mean_gap(mean, value);
    /* Stepping from the heavier side leaves no rounding error of a wild but weightless past. */
    if (BD_UNLIKELY(gain > 0.75))
        return (bd_mean){value, -kept * gap};
    /* The previous step moves into `high` only now, beside this one rather than ahead of it. */
    double high = mean.high + mean.low;
    return (bd_mean){high, (mean.low - (high - mean.high)) + gain * gap};
}

static inline void bd_mean_transfer(bd_codec *codec, bd_mean *mean) {
    bd_bounded_transfer(codec, &mean->high, -4 * BD_LARGEST_VALUE, 4 * BD_LARGEST_VALUE);
    bd_bounded_transfer(codec, &mean->low, -4 * BD_LARGEST_VALUE, 4 * BD_LARGEST_VALUE);
}

#endif
