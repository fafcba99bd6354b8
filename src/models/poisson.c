/* A rate, from events in exposure. The posterior is Gamma(events + shape, exposure + rate). */
#include "math/special.h"
#include "models/closed/count_score.h"
#include "models/closed/counts.h"

static double exposure_of(const bd_reading *reading) {
    return reading->given & BD_KEY_EXPOSURE ? reading->exposure : 1;
}

/* Its exposure is NaN while there is none, as under Jeffreys' prior before any reading. */
static inline bd_count_pair posterior(const bd_counts_options *options, const bd_counts *counts) {
    bd_count_pair gamma = bd_counts_posterior(options, counts);
    return (bd_count_pair){gamma.events, gamma.against >= BD_LEAST_COUNT ? gamma.against : NAN};
}

/* The prediction is negative binomial. */
static inline void absorb(const bd_counts_options *options, bd_counts *counts, bd_count_pair seen,
                          double time_s, bd_outcome *outcome) {
    double weight = bd_counts_advance(options, counts, time_s);
    bd_count_pair gamma = posterior(options, counts);
    bd_counts_add(counts, seen, weight);
    if (isnan(gamma.against))
        return;
    double growth = seen.against / gamma.against;
    bd_count_forecast forecast = {gamma.events * growth, 1 + growth, 1 + 2 * growth};
    outcome->z = (seen.events - forecast.mean) / sqrt(forecast.mean * forecast.dispersion);
    outcome->score = bd_count_score(forecast, seen.events, bd_counts_jitter(counts));
}

static BD_NOINLINE bool observe_counter(const bd_counts_options *options, bd_counts *counts,
                                        const bd_reading *reading, bd_outcome *outcome, bd_error *error) {
    if (reading->given & BD_KEY_EXPOSURE)
        return bd_fail(error, BD_BAD_READING,
                       "a cumulative poisson takes no exposure: it uses the time between readings");
    bd_count_pair counter = {reading->value, 0};
    bd_counters_move move = bd_counters_compare(counts, counter, reading->time_s);
    if (move == BD_COUNTERS_LATE) {
        outcome->effects |= BD_EFFECT_MISSING;
        return true;
    }
    double elapsed_s = reading->time_s - counts->clock_s, last_rate = counts->latest;
    double events = bd_counters_take(options, counts, counter, reading->time_s).events;
    if (move == BD_COUNTERS_FIRST)
        return true;
    if (elapsed_s >= BD_LEAST_COUNT) {
        absorb(options, counts, (bd_count_pair){events, elapsed_s}, reading->time_s, outcome);
        counts->latest = events / elapsed_s;
    } else if (!isnan(last_rate)) {
        counts->total.events += events; /* a second reading at one time belongs to the interval just ended */
        counts->latest = last_rate;
    }
    return true;
}

static bool observe(const void *parsed, void *state, const bd_reading *reading, bd_outcome *outcome,
                    bd_error *error) {
    const bd_counts_options *options = parsed;
    bd_count_pair seen = {reading->value, exposure_of(reading)};
    if (!bd_is_count(seen.events))
        return bd_fail(error, BD_BAD_READING, "value must be a whole number of events, 0 or more, not %g",
                       seen.events);
    if (options->cumulative)
        return observe_counter(options, state, reading, outcome, error);
    if (seen.against >= BD_LEAST_COUNT)
        absorb(options, state, seen, reading->time_s, outcome);
    else if (seen.against == 0 && seen.events == 0)
        outcome->effects |= BD_EFFECT_MISSING;
    else
        return bd_fail(error, BD_BAD_READING, "exposure must be positive (%g or more), not %g",
                       BD_LEAST_COUNT, seen.against);
    return true;
}

static bd_status status(const void *parsed, const void *state, const char **message) {
    const bd_counts_options *options = parsed;
    const char *lack =
        options->cumulative ? "a counter needs readings at two different times" : BD_NO_READINGS;
    return bd_warming_if(isnan(posterior(options, state).against) ? lack : NULL, message);
}

static void estimate(const void *options, const void *state, double time_s, double *mean, double *var) {
    (void)time_s;
    bd_count_pair gamma = posterior(options, state);
    *mean = gamma.events / gamma.against;
    *var = bd_lesser(*mean / gamma.against, INFINITY);
}

static void interval(const void *options, const void *state, double time_s, double *lower, double *upper) {
    (void)time_s;
    bd_count_pair gamma = posterior(options, state);
    *lower = bd_gamma_quantile(BD_LOWER_TAIL, gamma.events) / gamma.against;
    *upper = bd_gamma_quantile(BD_UPPER_TAIL, gamma.events) / gamma.against;
}

static double cdf(const void *options, const void *state, double time_s, size_t component, double limit) {
    (void)time_s, (void)component;
    bd_count_pair gamma = posterior(options, state);
    return isnan(gamma.against) ? NAN : bd_gamma_cdf(limit * gamma.against, gamma.events);
}

static bool predict(const void *options, const void *state, const bd_reading *where,
                    bd_prediction *prediction, bd_error *error) {
    (void)error;
    estimate(options, state, where->time_s, &prediction->mean, &prediction->var);
    interval(options, state, where->time_s, &prediction->lower, &prediction->upper);
    double exposure = exposure_of(where);
    prediction->reading_var = bd_lesser(exposure * (prediction->mean + exposure * prediction->var), INFINITY);
    return true;
}

static void trace(const void *parsed, const void *state, const bd_reading *reading, bd_trace *point) {
    const bd_counts_options *options = parsed;
    const bd_counts *counts = state;
    point->value = options->cumulative ? counts->latest : reading->value / exposure_of(reading);
    estimate(options, state, reading->time_s, &point->mean, &point->var);
}

static bool draw(const void *options, void *state, double time_s, bd_random *random, size_t count,
                 double *draws, bd_cancel *cancel, bd_error *error) {
    (void)time_s, (void)cancel;
    bd_count_pair gamma = posterior(options, state);
    if (isnan(gamma.against))
        return bd_fail_no_posterior(error);
    for (size_t i = 0; i < count; i++)
        draws[i] = bd_random_gamma(random, gamma.events) / gamma.against;
    return true;
}

static const bd_counts_family family = {"shape", "rate", {0.5, 0}};

const bd_model bd_model_poisson = {
    .name = "poisson",
    .keys = BD_KEY_EXPOSURE,
    .remedy = "If the rate moves, give a half_life, or a shorter one; if events come in bursts, use the "
              "model level on the rate.",
    .family = &family,
    BD_COUNTS_FUNCTIONS,
    .observe = observe,
    .status = status,
    .estimate = estimate,
    .interval = interval,
    .cdf = cdf,
    .predict = predict,
    .trace = trace,
    .draw = draw,
};
