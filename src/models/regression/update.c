/* Takes a reading into a regression. The new numbers are worked out beside the state, which is what lets a
 * reading that would overflow them be refused. */
#include "models/closed/fading.h"
#include "models/regression/regression.h"

enum {
    CENTRING_PERIOD = 64, /* readings */
    DOMINANCE = 1000,     /* a reading that outweighs all before it by this much becomes the centre */
    MAX_NUMBERS = BD_MAX_ROW + 2 * BD_MAX_FACTOR,
};

double bd_regression_origin(const bd_regression_options *options, const bd_regression *state,
                            const bd_reading *reading) {
    bool open = state->kind == BD_NOISE_UNSETTLED && isnan(options->origin);
    return open && !(reading->given & BD_KEY_T) ? reading->time_s : state->origin;
}

/* Writes the same fit about another centre, which `moved` holds already. False where that overflows. */
static bool recentre(const bd_regression_options *options, const double *numbers, double *moved) {
    double move[BD_MAX_ROW], row[BD_MAX_ROW];
    for (size_t i = 0; i <= options->inputs; i++)
        move[i] = moved[i] - numbers[i];
    bd_factor factor = bd_regression_factor(options, numbers);
    for (size_t i = 0; i <= options->terms; i++) {
        bd_factor_get_row(&factor, i, row);
        bd_regression_shift(options, move, row);
        double pivot = factor.entries[bd_factor_pivot(options->terms, i)];
        bd_factor_set_row(options->terms, moved + options->inputs + 1, i, row, pivot);
    }
    factor = bd_regression_factor(options, moved);
    return bd_factor_sound(&factor);
}

/* The factor's first row holds the weighted mean of each column. */
static BD_NOINLINE void centre_on_mean(const bd_regression_options *options, bd_regression *state,
                                       double *scratch) {
    bd_factor factor = bd_regression_factor(options, state->numbers);
    for (size_t i = 0; i < options->inputs; i++)
        scratch[i] = state->numbers[i] + (i < factor.centred ? factor.entries[i + 1] : 0);
    scratch[options->inputs] = state->numbers[options->inputs] + factor.entries[options->terms];
    if (!recentre(options, state->numbers, scratch))
        return;
    memcpy(state->numbers, scratch, bd_regression_guide_at(options) * sizeof *scratch);
    bd_regression_renew_guide(options, state->kind, state->origin, state->numbers);
}

typedef struct {
    const double *inputs;
    double value, var, weight, origin;
} sample;

/* Fills `numbers` with what the first reading, or a dominant one, is added to. False where that overflows. */
static BD_NOINLINE bool centre_on_sample(const bd_regression_options *options, const bd_regression *state,
                                         const sample *given, double *numbers) {
    memset(numbers, 0, bd_regression_numbers(options) * sizeof *numbers);
    numbers[0] = given->origin;
    if (options->intercept) {
        memcpy(numbers, given->inputs, options->inputs * sizeof *numbers);
        numbers[options->inputs] = given->value;
    }
    if (state->kind != BD_NOISE_UNSETTLED && !recentre(options, state->numbers, numbers))
        return false;
    bd_regression_renew_guide(options, bd_noise_kind_of(given->var), given->origin, numbers);
    return true;
}

static inline void make_row(const bd_regression_options *options, const sample *given, const double *centre,
                            double *row) {
    options->basis->expand(options, given->inputs, centre, row);
    row[options->terms] = given->value - centre[options->inputs];
}

/* Adds the sample to the factor that starts at `at` among the numbers, and writes that part of `next`. */
static inline bd_rotation rotate(const bd_regression_options *options, const double *numbers, size_t at,
                                 const sample *given, double fade, double *next) {
    double row[BD_MAX_ROW];
    make_row(options, given, numbers, row);
    bd_factor factor = bd_regression_factor(options, numbers);
    factor.entries = numbers + at;
    return bd_factor_add(&factor, fade, row, given->weight, next + at);
}

/* A late reading is rotated in with less weight than it has, but is judged by its own variance. */
static BD_NOINLINE double precision_of_late(const bd_regression_options *options, const bd_regression *state,
                                            const sample *given) {
    double row[BD_MAX_ROW];
    make_row(options, given, state->numbers, row);
    bd_factor factor = bd_regression_factor(options, state->numbers);
    return 1 / ((given->var > 0 ? given->var : 1) + bd_factor_reduce(&factor, row));
}

/* Where there is no guide, the prior has to be joined in afresh. That costs as much as the estimate on the
 * feed, so it is done only for a listener. The readings alone give a score that is just as valid. */
static BD_NOINLINE double z_with_prior(const bd_regression_options *options, const bd_regression *state,
                                       const double *numbers, const sample *given, double fade) {
    double unit_var = given->var > 0 ? 1 : bd_spread_reading_var(bd_regression_spread(options, state, fade));
    double joined[BD_MAX_FACTOR], row[BD_MAX_ROW];
    bd_regression_join(options, numbers, given->origin, unit_var / fade, joined);
    bd_factor factor = bd_regression_factor(options, numbers);
    factor.entries = joined;
    make_row(options, given, numbers, row);
    double var = bd_factor_reduce(&factor, row) + (given->var > 0 ? given->var : unit_var);
    return isfinite(var) ? row[options->terms] / sqrt(var) : NAN;
}

/* Sets z and the score, from the state before the reading. */
static inline void judge(const bd_regression_options *options, const bd_regression *state,
                         const sample *given, bd_fading fading, bd_rotation rotation, bd_outcome *outcome) {
    double precision = fading.reading < 1 ? precision_of_late(options, state, given) : rotation.weight;
    double freedom = INFINITY;
    if (given->var == 0) {
        double squares = bd_regression_squares(options, state) * fading.past;
        freedom = state->count * fading.past - (double)rotation.rank;
        precision *= squares >= BD_LEAST_VAR ? (freedom - 2) / squares : 0;
    }
    if (precision > 0)
        bd_outcome_set(outcome, rotation.residual * sqrt(precision), freedom);
    /* Fading can take the evidence away again, and a prior alone is ok until the noise has to be learned. */
    if (precision <= 0 || rotation.rank < options->terms)
        outcome->effects |= BD_EFFECT_STATUS;
}

static inline void note(bd_regression *state, const sample *given, bd_fading fading, double time_s) {
    bool first = state->kind == BD_NOISE_UNSETTLED;
    state->least = first ? given->inputs[0] : bd_lesser(given->inputs[0], state->least);
    state->most = first ? given->inputs[0] : bd_greater(given->inputs[0], state->most);
    state->kind = bd_noise_kind_of(given->var);
    state->origin = given->origin;
    state->count = state->count * fading.past + fading.reading;
    state->clock_s = bd_greater(time_s, state->clock_s);
}

static bool refuse_overflow(bd_error *error) {
    return bd_fail(error, BD_BAD_READING,
                   "the reading is too large, or too precise, for the regression's sums");
}

bool bd_regression_observe(const void *parsed, void *stored, const bd_reading *reading, bd_outcome *outcome,
                           bd_error *error) {
    const bd_regression_options *options = parsed;
    bd_regression *state = stored;
    sample given = {.value = reading->value,
                    .var = bd_noise_var(&options->noise, reading),
                    .origin = bd_regression_origin(options, state, reading)};
    given.inputs = options->basis->inputs(options, reading, given.origin, error);
    if (!given.inputs || !bd_noise_admit(state->kind, given.var, error))
        return false;
    bd_fading fading = bd_fading_at(options->halvings_per_s, state->clock_s, reading->time_s);
    given.weight = given.var > 0 ? fading.reading / given.var : fading.reading;

    double next[MAX_NUMBERS];
    size_t factor_at = options->inputs + 1, end = bd_regression_guide_at(options);
    bool moves = state->kind == BD_NOISE_UNSETTLED ||
                 (options->intercept && given.weight > DOMINANCE * fading.past * state->numbers[factor_at]);
    if (moves && !centre_on_sample(options, state, &given, next))
        return refuse_overflow(error);
    const double *numbers = moves ? next : state->numbers;
    bool guided = bd_regression_guided(options, bd_noise_kind_of(given.var));
    bool joins = options->has_prior && !guided && outcome->heard;
    double joined_z = joins ? z_with_prior(options, state, numbers, &given, fading.past) : NAN;
    bd_rotation rotation = rotate(options, numbers, factor_at, &given, fading.past, next);
    if (rotation.finite && guided) {
        rotation = rotate(options, numbers, end, &given, 1, next);
        end = bd_regression_numbers(options);
    }
    if (!rotation.finite)
        return refuse_overflow(error);

    /* An exact fit has no spread: its rounding errors must not pass for noise. */
    if (given.var == 0 && bd_regression_squares(options, state) == 0)
        bd_factor_drop_rounding(options->terms, next + factor_at, numbers[options->inputs]);
    judge(options, state, &given, fading, rotation, outcome);
    if (joins)
        outcome->z = joined_z;
    note(state, &given, fading, reading->time_s);
    size_t start = moves ? 0 : factor_at;
    memcpy(state->numbers + start, next + start, (end - start) * sizeof *next);
    if (options->intercept && ++state->since_centring % CENTRING_PERIOD == 0)
        centre_on_mean(options, state, next);
    return true;
}
