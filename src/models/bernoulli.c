/* A probability, from successes in trials. The posterior is Beta(successes + alpha, failures + beta). */
#include "math/special.h"
#include "models/closed/count_score.h"
#include "models/closed/counts.h"

static double trials_of(const bd_reading *reading) {
    return reading->given & BD_KEY_TRIALS ? reading->trials : 1;
}

/* The posterior mean of each outcome's probability; neither is taken from the other, which would round. */
typedef struct {
    double success, failure, size;
} chances;

static inline chances chances_of(const bd_counts_options *options, const bd_counts *counts) {
    bd_count_pair beta = bd_counts_posterior(options, counts);
    double size = beta.events + beta.against;
    double share = 1 / size;
    return (chances){beta.events * share, beta.against * share, size};
}

static inline void score_one(chances odds, double successes, double jitter, bd_outcome *outcome) {
    /* Indexed, because a branch on a coin's outcome cannot be predicted. */
    const double chance[] = {odds.failure, odds.success}, gap[] = {-odds.success, odds.failure};
    int seen = (int)successes;
    outcome->z = gap[seen] / sqrt(odds.success * odds.failure);
    outcome->score = (1 - 2 * seen) * bd_quick_normal_quantile(jitter * chance[seen]);
}

/* The prediction is beta-binomial. It is scored on the rarer outcome, where counts are small. */
static void score_many(chances odds, bd_count_pair seen, double jitter, bd_outcome *outcome) {
    bool mirrored = odds.success > odds.failure;
    double rare = mirrored ? odds.failure : odds.success, common = mirrored ? odds.success : odds.failure;
    double count = mirrored ? seen.against : seen.events, sign = mirrored ? -1 : 1;
    double trials = seen.events + seen.against;
    bd_count_forecast forecast = {
        .mean = trials * rare,
        .dispersion = common * (odds.size + trials) / (odds.size + 1),
        .lean = (common - rare) * (odds.size + 2 * trials) / (odds.size + 2),
    };
    outcome->z = sign * (count - forecast.mean) / sqrt(forecast.mean * forecast.dispersion);
    outcome->score = sign * bd_count_score(forecast, count, jitter);
}

BD_INLINE void absorb(const bd_counts_options *options, bd_counts *counts, double successes, double trials,
                      double time_s, bd_outcome *outcome) {
    bd_count_pair seen = {successes, trials - successes};
    double weight = bd_counts_advance(options, counts, time_s);
    chances odds = chances_of(options, counts);
    double jitter = bd_counts_jitter(counts);
    bd_counts_add(counts, seen, weight);
    if (trials == 1)
        score_one(odds, successes, jitter, outcome);
    else
        score_many(odds, seen, jitter, outcome);
}

/* Under `cumulative` the counters are the successes and the trials. */
static bool observe_counters(const bd_counts_options *options, bd_counts *counts, const bd_reading *reading,
                             bd_outcome *outcome, bd_error *error) {
    bd_count_pair counters = {reading->value, reading->trials};
    bd_counters_move move = bd_counters_compare(counts, counters, reading->time_s);
    if (move == BD_COUNTERS_LATE) {
        outcome->effects |= BD_EFFECT_MISSING;
        return true;
    }
    if (move == BD_COUNTERS_ROSE &&
        counters.events - counts->counters.events > counters.against - counts->counters.against)
        return bd_fail(error, BD_BAD_READING, "value rose by more than trials did since the last reading");
    bd_count_pair rise = bd_counters_take(options, counts, counters, reading->time_s);
    if (move != BD_COUNTERS_FIRST && rise.against > 0) {
        absorb(options, counts, rise.events, rise.against, reading->time_s, outcome);
        counts->latest = rise.events / rise.against;
    }
    return true;
}

static BD_NOINLINE bool observe_trials(const bd_counts_options *options, bd_counts *counts,
                                       const bd_reading *reading, bd_outcome *outcome, bd_error *error) {
    double successes = reading->value, trials = trials_of(reading);
    if (options->cumulative && !(reading->given & BD_KEY_TRIALS))
        return bd_fail(error, BD_BAD_READING,
                       "a cumulative bernoulli needs trials, the counter of all trials");
    if (trials == 0 && !options->cumulative) {
        outcome->effects |= BD_EFFECT_MISSING;
        return true;
    }
    if (!bd_is_count(trials))
        return bd_fail(error, BD_BAD_READING, "trials must be a whole number, 0 or more, not %g", trials);
    if (!bd_is_count(successes) || successes > trials)
        return bd_fail(error, BD_BAD_READING,
                       "value must be a whole number of successes from 0 to trials (%g), not %g", trials,
                       successes);
    if (options->cumulative)
        return observe_counters(options, counts, reading, outcome, error);
    absorb(options, counts, successes, trials, reading->time_s, outcome);
    return true;
}

static bool observe(const void *parsed, void *state, const bd_reading *reading, bd_outcome *outcome,
                    bd_error *error) {
    const bd_counts_options *options = parsed;
    bool one_outcome = reading->value * (reading->value - 1) == 0 && !(reading->given & BD_KEY_TRIALS);
    if (!one_outcome || options->cumulative)
        return observe_trials(options, state, reading, outcome, error);
    absorb(options, state, reading->value, 1, reading->time_s, outcome);
    return true;
}

static bd_status status(const void *options, const void *state, const char **message) {
    (void)options, (void)state, (void)message;
    return BD_STATUS_OK;
}

static void estimate(const void *options, const void *state, double time_s, double *mean, double *var) {
    (void)time_s;
    chances odds = chances_of(options, state);
    *mean = bd_lesser(odds.success, 1);
    *var = odds.success * odds.failure / (odds.size + 1);
}

/* For a quantile of at most 1/2. In the limits that come first, the general routine fails. */
static double low_quantile(double p, bd_count_pair beta) {
    if (beta.events < 1 && bd_beta_cdf(1e-250, beta.events, beta.against) >= p)
        return 0;
    if (beta.against > 1e12 * bd_greater(beta.events, 1))
        return bd_gamma_quantile(p, beta.events) / beta.against;
    return bd_beta_quantile(p, beta.events, beta.against);
}

static double quantile(double p, bd_count_pair beta) {
    double size = beta.events + beta.against;
    if (bd_lesser(beta.events, beta.against) > 1e10)
        return beta.events / size +
               bd_normal_quantile(p) * sqrt(beta.events / size * (beta.against / size) / size);
    if (bd_beta_cdf(0.5, beta.events, beta.against) >= p)
        return low_quantile(p, beta);
    return 1 - low_quantile(1 - p, (bd_count_pair){beta.against, beta.events});
}

static void interval(const void *options, const void *state, double time_s, double *lower, double *upper) {
    (void)time_s;
    bd_count_pair beta = bd_counts_posterior(options, state);
    *lower = quantile(BD_LOWER_TAIL, beta);
    *upper = quantile(BD_UPPER_TAIL, beta);
}

static double cdf(const void *options, const void *state, double time_s, size_t component, double limit) {
    (void)time_s, (void)component;
    bd_count_pair beta = bd_counts_posterior(options, state);
    return bd_beta_cdf(limit, beta.events, beta.against);
}

static bool predict(const void *options, const void *state, const bd_reading *where,
                    bd_prediction *prediction, bd_error *error) {
    (void)error;
    estimate(options, state, where->time_s, &prediction->mean, &prediction->var);
    interval(options, state, where->time_s, &prediction->lower, &prediction->upper);
    double trials = trials_of(where);
    prediction->reading_var = prediction->var * trials * (chances_of(options, state).size + trials);
    return true;
}

static void trace(const void *parsed, const void *state, const bd_reading *reading, bd_trace *point) {
    const bd_counts_options *options = parsed;
    const bd_counts *counts = state;
    point->value = options->cumulative ? counts->latest : reading->value / trials_of(reading);
    estimate(options, state, reading->time_s, &point->mean, &point->var);
}

/* In logs, because a gamma variate of a small shape underflows. */
static double draw_log_gamma(bd_random *random, double shape) {
    double boosted = log(bd_random_gamma(random, shape + 1));
    return boosted + log(bd_random_uniform(random)) / shape;
}

static bool draw(const void *options, void *state, double time_s, bd_random *random, size_t count,
                 double *draws, bd_cancel *cancel, bd_error *error) {
    (void)time_s, (void)cancel, (void)error;
    bd_count_pair beta = bd_counts_posterior(options, state);
    for (size_t i = 0; i < count; i++) {
        double successes = draw_log_gamma(random, beta.events);
        draws[i] = 1 / (1 + exp(draw_log_gamma(random, beta.against) - successes));
    }
    return true;
}

static const bd_counts_family family = {"alpha", "beta", {0.5, 0.5}};

const bd_model bd_model_bernoulli = {
    .name = "bernoulli",
    .keys = BD_KEY_TRIALS,
    .remedy = "If the probability moves, give a half_life, or a shorter one; if outcomes come in bursts, "
              "use the model level on the share of successes.",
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
