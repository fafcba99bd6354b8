/* The Kalman filter of a random walk read at irregular times. */
#ifndef BD_MODELS_LEVEL_FILTER_H
#define BD_MODELS_LEVEL_FILTER_H

#include "models/closed/fading.h"
#include "models/closed/mean.h"

typedef struct {
    bd_mean mean;
    double var; /* infinite before the first reading, without a prior */
    double clock_s;
} bd_filter;

typedef struct {
    double time_s, value, var;
} bd_sighting;

/* A sighting against what the filter expected. */
typedef struct {
    double gap;
    double level_var, noise_var;
    double precision; /* 1 over their sum; 0 where nothing was expected */
} bd_surprise;

#define BD_FLAT_FILTER ((bd_filter){{0, 0}, INFINITY, BD_NEVER})

/* A prior holds at the first reading, however late that comes. */
static inline double bd_filter_var_at(const bd_filter *filter, double drift, double time_s) {
    double elapsed_s = filter->clock_s == BD_NEVER ? 0 : bd_greater(time_s - filter->clock_s, 0);
    return filter->var + bd_lesser(drift * elapsed_s, BD_LARGEST_SUM / 2);
}

/* A late sighting is as noisy as the walk since then makes it. */
static inline bd_surprise bd_filter_compare(const bd_filter *filter, double drift, bd_sighting seen) {
    double age_s = bd_greater(filter->clock_s, seen.time_s) - seen.time_s;
    bd_surprise surprise = {.gap = bd_mean_gap(filter->mean, seen.value),
                            .level_var = bd_filter_var_at(filter, drift, seen.time_s),
                            .noise_var = seen.var + drift * age_s};
    surprise.precision = 1 / (surprise.level_var + surprise.noise_var);
    return surprise;
}

static inline void bd_filter_take(bd_filter *filter, bd_sighting seen, bd_surprise surprise) {
    double gain = bd_lesser(surprise.level_var * surprise.precision, 1);
    double kept = surprise.noise_var * surprise.precision;
    filter->mean = bd_mean_blend(filter->mean, seen.value, gain, kept);
    /* Equal but for underflow, which the smaller share can suffer. */
    filter->var = bd_greater(gain * surprise.noise_var, bd_greater(kept * surprise.level_var, 0));
    filter->clock_s = bd_greater(seen.time_s, filter->clock_s);
}

/* The filter of one sighting alone. */
static inline bd_filter bd_filter_from(bd_sighting seen) {
    return (bd_filter){{seen.value, 0}, seen.var, seen.time_s};
}

static inline void bd_filter_transfer(bd_codec *codec, bd_filter *filter) {
    bd_mean_transfer(codec, &filter->mean);
    bd_bounded_transfer(codec, &filter->var, 1 / BD_LARGEST_SUM, INFINITY);
    bd_clock_transfer(codec, &filter->clock_s);
}

#endif
