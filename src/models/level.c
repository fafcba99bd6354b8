/* A value that moves as a random walk, under Gaussian noise: the local level model (Durbin and Koopman
 * 2001). Variances that are not given are learned by refits; until the first, readings are only recorded. */
#include "models/level/level.h"

#include "models/closed/belief.h"
#include "models/closed/prior.h"

enum { REFIT_SHARE = 16 }; /* a refit is due when one part in this many of the record is new */

#define HELD_SCORE 3.0 /* the most that a held reading tells the self-checks */

static void parse(const bd_model *model, bd_fields *spec, void *parsed) {
    (void)model;
    bd_level_options *options = parsed;
    options->prior = BD_FLAT_FILTER;
    bd_prior_parse(spec, 1, &options->prior.mean.high, &options->prior.var);
    options->noise = bd_noise_parse(spec, true);
    options->learns_drift = !bd_field(spec, "drift");
    options->drift = bd_bounded_field(spec, "drift", 0, BD_LARGEST_VAR, 0);
    options->robust = bd_field_bool(spec, "robust", false);
}

/* A filter forgets, so a given variance may be tuned in place. */
static const char *conflict(const void *old_options, const void *new_options, const void *state) {
    const bd_level_options *old = old_options, *options = new_options;
    const bd_level *level = state;
    if (level->kind == BD_NOISE_UNSETTLED)
        return NULL;
    if (old->prior.mean.high != options->prior.mean.high || old->prior.var != options->prior.var)
        return "prior";
    if (old->learns_drift != options->learns_drift)
        return "drift";
    bool tuned = old->noise.var > 0 && options->noise.var > 0;
    return tuned ? NULL : bd_noise_conflict(&old->noise, &options->noise, level->kind);
}

static size_t state_size(const void *options) {
    (void)options;
    return sizeof(bd_level);
}

static void init(const void *parsed, void *state) {
    const bd_level_options *options = parsed;
    *(bd_level *)state = (bd_level){.filter = options->prior,
                                    .learned = {.noise = 1, .freedom = INFINITY, .doubt = 1},
                                    .gate = BD_OPEN_GATE};
}

static void retune(const void *old_options, const void *options, void *state) {
    (void)old_options;
    if (((bd_level *)state)->kind == BD_NOISE_UNSETTLED)
        init(options, state);
}

static void release(void *state) {
    bd_level_record_free(&((bd_level *)state)->record);
}

static void transfer(const void *options, void *state, bd_codec *codec) {
    bd_level *level = state;
    bd_noise_transfer(codec, &level->kind);
    bd_filter_transfer(codec, &level->filter);
    bd_gate_transfer(codec, &level->gate);
    if (level->kind == BD_NOISE_UNSETTLED || !bd_level_learns(options, level->kind))
        return;
    bd_codec_bool(codec, &level->fitted);
    bd_codec_u16(codec, &level->fresh);
    bd_bounded_transfer(codec, &level->learned.noise, BD_LEAST_VAR, BD_LARGEST_VAR);
    bd_bounded_transfer(codec, &level->learned.drift, 0, BD_LARGEST_VAR);
    bd_bounded_transfer(codec, &level->learned.freedom, 3, INFINITY);
    bd_bounded_transfer(codec, &level->learned.doubt, 1, 2);
    bd_codec_u64(codec, &level->diagnosis.readings);
    bd_codec_u32(codec, &level->diagnosis.evaluations);
    bd_codec_f64(codec, &level->diagnosis.nll);
    bd_codec_f64(codec, &level->diagnosis.seconds);
    bd_level_record_transfer(codec, &level->record, level->kind == BD_NOISE_LEARNED);
    bd_codec_require(codec, level->record.count > 0);
}

static inline bool record(const bd_level_options *options, bd_level *level, const bd_reading *reading,
                          double var, bd_outcome *outcome) {
    bd_level_entry entry = {reading->time_s, reading->value, var > 0 ? 1 / var : 1, 0};
    uint16_t capacity = level->record.capacity;
    /* A robust fit has to see each reading on its own. */
    if (options->robust && options->learns_drift)
        bd_level_record_thin(&level->record);
    bool merged = !options->robust && bd_level_record_merge(&level->record, entry, var == 0);
    if (!merged && !bd_level_record_add(&level->record, entry))
        return false;
    if (++level->fresh * REFIT_SHARE >= level->record.count || !level->fitted) {
        level->fresh = 0;
        outcome->effects |= BD_EFFECT_REFIT;
    }
    if (capacity > 0 && capacity != level->record.capacity)
        outcome->effects |= BD_EFFECT_REFIT | BD_EFFECT_REFIT_NOW;
    return true;
}

/* A spike or a step that `robust` deals with is no misfit: it counts once, and mildly. */
static void note_verdict(const bd_level *level, bd_gate_verdict verdict, double before, bd_outcome *outcome) {
    if (verdict != BD_GATE_DROPPED && level->gate.agreeing > 1)
        outcome->score = NAN;
    else if (fabs(outcome->score) > HELD_SCORE)
        outcome->score = copysign(HELD_SCORE, outcome->score);
    if (verdict == BD_GATE_STEPPED) {
        outcome->effects |= BD_EFFECT_STEP;
        outcome->step_from = before;
        outcome->step_to = bd_mean_value(level->filter.mean);
    }
}

static inline void track(const bd_level_options *options, bd_level *level, bd_sighting seen,
                         bd_outcome *outcome) {
    double drift = bd_level_drift(options, level), freedom = level->learned.freedom;
    bd_surprise surprise = bd_filter_compare(&level->filter, drift, seen);
    double before = bd_mean_value(level->filter.mean);
    bd_gate_verdict verdict = BD_GATE_TAKEN;
    if (options->robust)
        verdict = bd_gate_pass(&level->gate, &level->filter, drift, seen, surprise);
    else
        bd_filter_take(&level->filter, seen, surprise);
    if (surprise.precision > 0)
        bd_outcome_set(outcome, surprise.gap * sqrt(surprise.precision * (1 - 2 / freedom)), freedom);
    if (verdict != BD_GATE_TAKEN)
        note_verdict(level, verdict, before, outcome);
}

/* With no variances to filter by, the newest value stands in, and nothing is claimed of its error. */
static void await_fit(bd_level *level, bd_outcome *outcome) {
    const bd_level_entry *newest = bd_level_record_at(&level->record, level->record.count - 1U);
    if (level->filter.clock_s == BD_NEVER)
        outcome->effects |= BD_EFFECT_STATUS; /* a prior was ok until now */
    level->filter = bd_filter_from((bd_sighting){newest->time_s, newest->value, INFINITY});
}

static bool observe(const void *parsed, void *state, const bd_reading *reading, bd_outcome *outcome,
                    bd_error *error) {
    const bd_level_options *options = parsed;
    bd_level *level = state;
    double var = bd_noise_var(&options->noise, reading);
    if (!bd_noise_admit(level->kind, var, error))
        return false;
    bool learns = bd_level_learns(options, bd_noise_kind_of(var));
    if (learns && !record(options, level, reading, var, outcome))
        return bd_fail_memory(error);
    level->kind = bd_noise_kind_of(var);
    bd_sighting seen = {reading->time_s, reading->value, var > 0 ? var : level->learned.noise};
    if (!learns || level->fitted)
        track(options, level, seen, outcome);
    else
        await_fit(level, outcome);
    return true;
}

static bd_status status(const void *options, const void *state, const char **message) {
    const bd_level *level = state;
    if (isfinite(level->filter.var))
        return BD_STATUS_OK;
    bool waits_for_fit = level->kind != BD_NOISE_UNSETTLED && bd_level_learns(options, level->kind);
    return bd_warming_if(
        waits_for_fit
            ? "learning the noise and the drift takes six readings with some spread, at "
              "three different times (a batch without times has only one); or give noise_var and drift"
            : BD_NO_READINGS,
        message);
}

static inline bd_belief posterior(const bd_level_options *options, const bd_level *level, double time_s) {
    if (level->kind == BD_NOISE_UNSETTLED && isinf(level->filter.var))
        return BD_NO_BELIEF;
    return (bd_belief){bd_mean_value(level->filter.mean),
                       bd_filter_var_at(&level->filter, bd_level_drift(options, level), time_s) *
                           level->learned.doubt,
                       level->learned.freedom};
}

static void estimate(const void *options, const void *state, double time_s, double *mean, double *var) {
    bd_belief belief = posterior(options, state, time_s);
    *mean = belief.mean;
    *var = bd_belief_var(belief);
}

static void interval(const void *options, const void *state, double time_s, double *lower, double *upper) {
    bd_belief_interval(posterior(options, state, time_s), lower, upper);
}

static double cdf(const void *options, const void *state, double time_s, size_t component, double limit) {
    (void)component;
    return bd_belief_cdf(posterior(options, state, time_s), limit);
}

static void report(const void *parsed, const void *state, bd_writer *summary) {
    const bd_level_options *options = parsed;
    const bd_level *level = state;
    bd_noise_report(&options->noise, level->kind, level->fitted ? level->learned.noise : INFINITY, summary);
    bd_put_number(summary, "drift",
                  options->learns_drift && !level->fitted ? INFINITY : bd_level_drift(options, level));
    if (!level->fitted)
        return;
    bd_put_map(summary, "fit");
    bd_put_string(summary, "method", "map");
    bd_put_integer(summary, "n", (int64_t)level->diagnosis.readings);
    bd_put_number(summary, "nll", level->diagnosis.nll);
    bd_put_integer(summary, "evaluations", level->diagnosis.evaluations);
    bd_put_number(summary, "seconds", level->diagnosis.seconds);
    bd_put_end(summary);
}

static bool predict(const void *parsed, const void *state, const bd_reading *where, bd_prediction *prediction,
                    bd_error *error) {
    (void)error;
    const bd_level_options *options = parsed;
    const bd_level *level = state;
    double noise_var = level->kind == BD_NOISE_LEARNED
                           ? bd_belief_var((bd_belief){0, level->learned.noise, level->learned.freedom})
                           : bd_noise_expected(&options->noise, where);
    /* The filter knows only the newest reading's time, and the walk leads away from that in both directions.
     */
    double mirrored_s = 2 * level->filter.clock_s - where->time_s;
    bd_belief belief = posterior(options, level, bd_greater(where->time_s, mirrored_s));
    *prediction = bd_belief_predict(belief, noise_var);
    return true;
}

static bool draw(const void *options, void *state, double time_s, bd_random *random, size_t count,
                 double *draws, bd_cancel *cancel, bd_error *error) {
    (void)cancel;
    return bd_belief_draw(posterior(options, state, time_s), random, count, draws, error);
}

const bd_model bd_model_level = {
    .name = "level",
    .keys = BD_KEY_VAR,
    .remedy =
        "A value on a steady trend is better followed by the model polynomial with a half_life. Spikes and "
        "steps need robust, and a noise_var or drift that may be wrong can be left out, to be learned.",
    .widens = true,
    .options_size = sizeof(bd_level_options),
    .parse = parse,
    .conflict = conflict,
    .retune = retune,
    .state_size = state_size,
    .init = init,
    .release = release,
    .transfer = transfer,
    .observe = observe,
    .status = status,
    .estimate = estimate,
    .interval = interval,
    .cdf = cdf,
    .report = report,
    .predict = predict,
    .draw = draw,
    .refitter = &bd_level_refitter,
};
