/* What bernoulli and poisson share: two fading totals under a conjugate prior, and cumulative counters. */
#ifndef BD_MODELS_CLOSED_COUNTS_H
#define BD_MODELS_CLOSED_COUNTS_H

#include "base/hints.h"
#include "models/closed/belief.h"
#include "models/closed/fading.h"

/* The events, and what they are set against: failures for bernoulli, exposure for poisson. */
typedef struct {
    double events, against;
} bd_count_pair;

/* A model's `family`. */
typedef struct {
    const char *events_key, *against_key; /* in the option `prior` */
    bd_count_pair jeffreys;
} bd_counts_family;

typedef struct {
    bd_count_pair prior;
    double halvings_per_s;
    bool cumulative;
} bd_counts_options;

typedef struct {
    bd_count_pair total; /* of the readings; the prior is kept apart, so that it never fades */
    double clock_s;
    bd_count_pair counters; /* under `cumulative`: as last read */
    double latest;          /* under `cumulative`: what the last difference alone says; else NaN */
    bd_random jitter;
} bd_counts;

/* No prior weighs less, and no exposure is shorter: a rate's variance divides by its square. */
#define BD_LEAST_COUNT 1e-50

void bd_counts_parse(const bd_model *model, bd_fields *spec, void *parsed);
const char *bd_counts_conflict(const void *old_options, const void *new_options, const void *state);
size_t bd_counts_size(const void *options);
void bd_counts_init(const void *options, void *state);
void bd_counts_transfer(const void *options, void *state, bd_codec *codec);

/* The part of a model table that is the same for both. */
#define BD_COUNTS_FUNCTIONS                                                                                  \
    .options_size = sizeof(bd_counts_options), .parse = bd_counts_parse, .conflict = bd_counts_conflict,     \
    .state_size = bd_counts_size, .init = bd_counts_init, .transfer = bd_counts_transfer

static inline bd_count_pair bd_counts_posterior(const bd_counts_options *options, const bd_counts *counts) {
    return (bd_count_pair){options->prior.events + counts->total.events,
                           options->prior.against + counts->total.against};
}

static inline bool bd_is_count(double value) {
    return value >= 0 && (value >= 0x1p52 || value == (double)(int64_t)value);
}

/* Brings the totals up to a reading's time, and returns that reading's weight. */
static inline double bd_counts_advance(const bd_counts_options *options, bd_counts *counts, double time_s) {
    double clock_s = counts->clock_s;
    counts->clock_s = bd_greater(time_s, clock_s);
    if (BD_LIKELY(!(options->halvings_per_s > 0)))
        return 1;
    bd_fading fading = bd_fading_at(options->halvings_per_s, clock_s, time_s);
    counts->total.events *= fading.past;
    counts->total.against *= fading.past;
    return fading.reading;
}

static inline void bd_counts_add(bd_counts *counts, bd_count_pair reading, double weight) {
    counts->total.events += weight * reading.events;
    counts->total.against += weight * reading.against;
}

/* Uniform between 0 and 1. Stirring in the time keeps parameters from sharing one run of bad luck. */
static inline double bd_counts_jitter(bd_counts *counts) {
    uint64_t time_bits;
    memcpy(&time_bits, &counts->clock_s, sizeof time_bits);
    counts->jitter.state += time_bits << 1;
    return bd_random_uniform(&counts->jitter);
}

typedef enum {
    BD_COUNTERS_FIRST,
    BD_COUNTERS_LATE, /* a newer reading has counted these events already */
    BD_COUNTERS_ROSE,
    BD_COUNTERS_RESTARTED,
} bd_counters_move;

/* How cumulative counters stand to those last read. */
bd_counters_move bd_counters_compare(const bd_counts *counts, bd_count_pair counters, double time_s);

/* Makes these the counters that the next are compared with, and returns their rise: after a restart,
 * from zero. */
bd_count_pair bd_counters_take(const bd_counts_options *options, bd_counts *counts, bd_count_pair counters,
                               double time_s);

#endif
