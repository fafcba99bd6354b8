/* The entries of a level's record that a fit counts, their typical sizes, and their likelihood. */
#ifndef BD_MODELS_LEVEL_SERIES_H
#define BD_MODELS_LEVEL_SERIES_H

#include "models/level/record.h"

typedef struct {
    size_t count;
    bd_level_entry entries[BD_LEVEL_RECORD];
    bool restarts[BD_LEVEL_RECORD]; /* the level stepped just before this entry */

    /* Set by bd_series_measure(). */
    double repeats, squares; /* for learned noise: the readings merged into entries, and their spread */
    double log_counts;       /* likewise, summed: the Jacobian from an entry's readings to their mean */
    double median_weight;
    double mean_gap_s, median_gap_s; /* far apart after an outage */
} bd_series;

void bd_series_take_all(bd_series *series, const bd_level_entry *entries, size_t count);

/* Leaves out the spikes, and marks the steps, that a robust filter with these variances finds. */
void bd_series_take_inliers(bd_series *series, const bd_level_entry *entries, size_t count, double noise,
                            double drift);

/* Of at least one entry. Only where the noise is learned does a weight count readings. */
void bd_series_measure(bd_series *series, bool counts_readings);

static inline double bd_series_readings(const bd_series *series) {
    return (double)series->count + series->repeats;
}

/* The variance of the difference between neighbours; by the median, if `resistant` and that is not 0. */
double bd_series_jump_var(const bd_series *series, bool resistant);

/* Minus the log-likelihood: the filter's own, from a flat start and afresh after each step. */
double bd_series_nll(const bd_series *series, double noise, double drift);

#endif
