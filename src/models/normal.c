/* A fixed value under Gaussian noise.
 *
 * The state is the readings' weighted mean, their total weight and, for learned noise, their squared
 * deviations (West 1979). The prior joins only when the posterior is asked for, so it never fades. */
#include "models/closed/belief.h"
#include "models/closed/fading.h"
#include "models/closed/mean.h"
#include "models/closed/noise.h"
#include "models/closed/prior.h"

typedef struct {
    bd_noise noise;
    double prior_mean, prior_weight; /* a flat prior weighs 0 */
    double halvings_per_s;
    bool plain; /* no prior and no half_life */
} normal_options;

typedef struct {
    bd_mean mean;
    double weight; /* the sum of 1/var; for learned noise, the number of readings */
    double squares;
    double clock_s;
    bd_noise_kind kind;
} normal_state;

static void parse(const bd_model *model, bd_fields *spec, void *parsed) {
    (void)model;
    normal_options *options = parsed;
    double prior_var = INFINITY;
    bd_prior_parse(spec, 1, &options->prior_mean, &prior_var);
    options->prior_weight = 1 / prior_var;
    options->noise = bd_noise_parse(spec, true);
    options->halvings_per_s = bd_fading_parse(spec);
    options->plain = options->prior_weight == 0 && options->halvings_per_s == 0;
}

static const char *conflict(const void *old_options, const void *new_options, const void *stored) {
    const normal_options *old = old_options, *options = new_options;
    const normal_state *state = stored;
    if (state->kind == BD_NOISE_UNSETTLED)
        return NULL;
    if (old->prior_mean != options->prior_mean || old->prior_weight != options->prior_weight)
        return "prior";
    return bd_noise_conflict(&old->noise, &options->noise, state->kind);
}

static size_t state_size(const void *options) {
    (void)options;
    return sizeof(normal_state);
}

static void init(const void *options, void *state) {
    (void)options;
    ((normal_state *)state)->clock_s = BD_NEVER;
}

static void transfer(const void *options, void *stored, bd_codec *codec) {
    (void)options;
    normal_state *state = stored;
    bd_noise_transfer(codec, &state->kind);
    bool settled = state->kind != BD_NOISE_UNSETTLED;
    bd_mean_transfer(codec, &state->mean);
    bd_bounded_transfer(codec, &state->weight, settled ? 1 / BD_LARGEST_SUM : 0,
                        settled ? BD_LARGEST_SUM : 0);
    bd_bounded_transfer(codec, &state->squares, 0, BD_LARGEST_SUM);
    bd_clock_transfer(codec, &state->clock_s);
}

static inline bd_spread spread_of(const normal_options *options, const normal_state *state) {
    return bd_noise_spread(&options->noise, state->squares, state->weight - 1);
}

/* What the readings alone say. */
static inline bd_belief evidence(const normal_options *options, const normal_state *state) {
    double mean = bd_mean_value(state->mean);
    if (state->kind == BD_NOISE_GIVEN)
        return (bd_belief){mean, 1 / state->weight, INFINITY};
    if (state->kind == BD_NOISE_UNSETTLED)
        return BD_NO_BELIEF;
    bd_spread spread = spread_of(options, state);
    return (bd_belief){mean, spread.var / state->weight, spread.freedom};
}

/* Exact for given noise. For learned noise, the evidence counts as a Gaussian of the same variance. */
static bd_belief with_prior(const normal_options *options, bd_belief data) {
    double weight = 1 / bd_belief_var(data);
    double var = 1 / (options->prior_weight + weight);
    if (weight == 0) /* no readings, or none whose noise is known, to weigh the prior against */
        return isnan(data.mean) ? (bd_belief){options->prior_mean, var, INFINITY} : data;
    bd_mean mean = bd_mean_blend((bd_mean){options->prior_mean, 0}, data.mean, weight * var,
                                 options->prior_weight * var);
    return bd_belief_from_var(bd_mean_value(mean), var, data.freedom);
}

static inline bd_belief posterior(const normal_options *options, const normal_state *state) {
    bd_belief data = evidence(options, state);
    return options->prior_weight > 0 ? with_prior(options, data) : data;
}

/* Returns the share of the weight that the past keeps. */
static inline double absorb(normal_state *state, const bd_reading *reading, double weight) {
    double total = state->weight + weight;
    double share = 1 / total;
    double kept = state->weight * share;
    state->mean = bd_mean_blend(state->mean, reading->value, weight * share, kept);
    state->weight = total;
    state->clock_s = bd_greater(reading->time_s, state->clock_s);
    return kept;
}

/* Any reading: also the first, and those under a prior or a half-life. */
static BD_NOINLINE bool observe_weighted(const normal_options *options, normal_state *state,
                                         const bd_reading *reading, bd_outcome *outcome, bd_error *error) {
    double var = bd_noise_var(&options->noise, reading);
    if (!bd_noise_admit(state->kind, var, error))
        return false;
    bd_fading fading = bd_fading_at(options->halvings_per_s, state->clock_s, reading->time_s);
    state->weight *= fading.past;
    state->squares *= fading.past;

    bd_belief before = posterior(options, state);
    double noise_var = var > 0 ? var : bd_spread_reading_var(spread_of(options, state));
    double reading_var = bd_belief_var(before) + noise_var;
    if (isfinite(reading_var))
        bd_outcome_set(outcome, (reading->value - before.mean) / sqrt(reading_var), before.freedom);

    double gap = bd_mean_gap(state->mean, reading->value);
    double kept = absorb(state, reading, var > 0 ? fading.reading / var : fading.reading);
    state->kind = bd_noise_kind_of(var);
    if (state->kind == BD_NOISE_LEARNED) {
        state->squares += fading.reading * kept * gap * gap;
        if (!isfinite(reading_var))
            outcome->effects |= BD_EFFECT_STATUS;
    }
    return true;
}

/* With no prior and nothing fading, the prediction's variance falls out of the update's one division. */
static bool observe(const void *parsed, void *stored, const bd_reading *reading, bd_outcome *outcome,
                    bd_error *error) {
    const normal_options *options = parsed;
    normal_state *state = stored;
    double var = bd_noise_var(&options->noise, reading);
    if (BD_UNLIKELY(!options->plain || state->kind != bd_noise_kind_of(var)))
        return observe_weighted(options, state, reading, outcome, error);

    double gap = bd_mean_gap(state->mean, reading->value);
    if (var > 0) {
        double weight = 1 / var;
        bd_outcome_set(outcome, gap * sqrt(weight * absorb(state, reading, weight)), INFINITY);
        return true;
    }
    double freedom = state->weight - 1;
    double squares = bd_noise_squares(&options->noise, state->squares, freedom);
    double kept = absorb(state, reading, 1);
    state->squares += kept * gap * gap;
    if (freedom > 2 && squares >= BD_LEAST_VAR)
        bd_outcome_set(outcome, gap * sqrt(kept * (freedom - 2) / squares), freedom);
    return true;
}

static bd_status status(const void *parsed, const void *stored, const char **message) {
    const normal_options *options = parsed;
    const normal_state *state = stored;
    if (state->kind == BD_NOISE_LEARNED)
        return bd_warming_if(bd_spread_lack(spread_of(options, state)), message);
    bool known = state->kind == BD_NOISE_GIVEN || options->prior_weight > 0;
    return bd_warming_if(known ? NULL : BD_NO_READINGS, message);
}

static void estimate(const void *options, const void *state, double time_s, double *mean, double *var) {
    (void)time_s;
    bd_belief belief = posterior(options, state);
    *mean = belief.mean;
    *var = bd_belief_var(belief);
}

static void interval(const void *options, const void *state, double time_s, double *lower, double *upper) {
    (void)time_s;
    bd_belief_interval(posterior(options, state), lower, upper);
}

static double cdf(const void *options, const void *state, double time_s, size_t component, double limit) {
    (void)time_s, (void)component;
    return bd_belief_cdf(posterior(options, state), limit);
}

static void report(const void *parsed, const void *stored, bd_writer *summary) {
    const normal_options *options = parsed;
    const normal_state *state = stored;
    double learned_var = bd_spread_mean_square(&options->noise, state->squares, state->weight - 1);
    bd_noise_report(&options->noise, state->kind, learned_var, summary);
}

static bool predict(const void *parsed, const void *stored, const bd_reading *where,
                    bd_prediction *prediction, bd_error *error) {
    (void)error;
    const normal_options *options = parsed;
    const normal_state *state = stored;
    double noise_var = state->kind == BD_NOISE_LEARNED ? bd_spread_reading_var(spread_of(options, state))
                                                       : bd_noise_expected(&options->noise, where);
    *prediction = bd_belief_predict(posterior(options, state), noise_var);
    return true;
}

static bool draw(const void *options, void *state, double time_s, bd_random *random, size_t count,
                 double *draws, bd_cancel *cancel, bd_error *error) {
    (void)time_s, (void)cancel;
    return bd_belief_draw(posterior(options, state), random, count, draws, error);
}

const bd_model bd_model_normal = {
    .name = "normal",
    .keys = BD_KEY_VAR,
    .remedy = "If the value moves, use the model level, or a half_life; if it does not, check the variance "
              "given for its readings.",
    .options_size = sizeof(normal_options),
    .parse = parse,
    .conflict = conflict,
    .state_size = state_size,
    .init = init,
    .transfer = transfer,
    .observe = observe,
    .status = status,
    .estimate = estimate,
    .interval = interval,
    .cdf = cdf,
    .report = report,
    .predict = predict,
    .draw = draw,
};
