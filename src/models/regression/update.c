/* Takes a reading into a regression. The new numbers are worked out beside the state, which is what lets a
 * reading that would overflow them be refused. */
#include "models/closed/fading.h"
#include "models/regression/regression.h"

enum {
    CENTRING_PERIOD = 64, /* readings */
    DOMINANCE = 1000,     /* a reading that outweighs all before it by this much becomes the centre */
    MAX_NUMBERS = BD_MAX_ROW + BD_MAX_FACTOR,
};

static void shift_row(const bd_regression_options *options, const double *move, double *row) {
    options->basis->shift(options, move, row);
    row[options->terms] -= move[options->inputs] * row[0];
}

double bd_regression_origin(const bd_regression_options *options, const bd_regression *state,
                            const bd_reading *reading) {
    bool open = state->kind == BD_NOISE_UNSETTLED && isnan(options->origin);
    return open && !(reading->given & BD_KEY_T) ? reading->time_s : state->origin;
}

void bd_regression_coefficient(const bd_regression_options *options, const double *centre, double origin,
                               size_t index, double *row) {
    memset(row, 0, (options->terms + 1) * sizeof *row);
    row[index] = 1;
    /* With one regressor for each input, only the intercept depends on the centre. */
    if (!options->intercept || (index > 0 && options->inputs + 1 == options->terms))
        return;
    double move[BD_MAX_ROW];
    memcpy(move, centre, (options->inputs + 1) * sizeof *move);
    move[0] -= origin;
    shift_row(options, move, row);
}

void bd_regression_prior(const bd_regression_options *options, const double *centre, double origin,
                         double *entries) {
    for (size_t i = 0; i < options->terms; i++) {
        double row[BD_MAX_ROW];
        bd_regression_coefficient(options, centre, origin, i, row);
        row[options->terms] += options->prior_mean[i];
        bd_factor_set_row(options->terms, entries, i, row, 1 / options->prior_var[i]);
    }
    entries[bd_factor_size(options->terms) - 1] = 0;
}

/* Writes the same fit about another centre, which `moved` holds already. False where that overflows. */
static bool recentre(const bd_regression_options *options, const double *numbers, double *moved) {
    double move[BD_MAX_ROW], row[BD_MAX_ROW];
    for (size_t i = 0; i <= options->inputs; i++)
        move[i] = moved[i] - numbers[i];
    bd_factor factor = bd_regression_factor(options, numbers);
    for (size_t i = 0; i <= options->terms; i++) {
        bd_factor_get_row(&factor, i, row);
        shift_row(options, move, row);
        double pivot = factor.entries[bd_factor_pivot(options->terms, i)];
        bd_factor_set_row(options->terms, moved + options->inputs + 1, i, row, pivot);
    }
    factor = bd_regression_factor(options, moved);
    return bd_factor_sound(&factor);
}

/* The factor's first row holds the weighted mean of each column. */
__attribute__((noinline)) static void centre_on_mean(const bd_regression_options *options,
                                                     bd_regression *state, double *scratch) {
    bd_factor factor = bd_regression_factor(options, state->numbers);
    for (size_t i = 0; i < options->inputs; i++)
        scratch[i] = state->numbers[i] + (i < factor.centred ? factor.entries[i + 1] : 0);
    scratch[options->inputs] = state->numbers[options->inputs] + factor.entries[options->terms];
    if (recentre(options, state->numbers, scratch))
        memcpy(state->numbers, scratch, bd_regression_numbers(options) * sizeof *scratch);
}

typedef struct {
    const double *inputs;
    double value, var, origin;
} sample;

/* Fills `numbers` with what the first reading, or a dominant one, is added to. False where that overflows. */
__attribute__((noinline)) static bool centre_on_sample(const bd_regression_options *options,
                                                       const bd_regression *state, const sample *given,
                                                       double *numbers) {
    memset(numbers, 0, bd_regression_numbers(options) * sizeof *numbers);
    numbers[0] = given->origin;
    if (options->intercept) {
        memcpy(numbers, given->inputs, options->inputs * sizeof *numbers);
        numbers[options->inputs] = given->value;
    }
    if (state->kind != BD_NOISE_UNSETTLED)
        return recentre(options, state->numbers, numbers);
    if (bd_regression_folds_prior(options, bd_noise_kind_of(given->var)))
        bd_regression_prior(options, numbers, given->origin, numbers + options->inputs + 1);
    return true;
}

static inline void make_row(const bd_regression_options *options, const sample *given, const double *centre,
                            double *row) {
    options->basis->expand(options, given->inputs, centre, row);
    row[options->terms] = given->value - centre[options->inputs];
}

/* A late reading is rotated in with less weight than it has, but is judged by its own variance. */
__attribute__((noinline)) static double precision_of_late(const bd_regression_options *options,
                                                          const bd_regression *state, const sample *given) {
    double row[BD_MAX_ROW];
    make_row(options, given, state->numbers, row);
    bd_factor factor = bd_regression_factor(options, state->numbers);
    return 1 / ((given->var > 0 ? given->var : 1) + bd_factor_reduce(&factor, row));
}

/* Sets z and the score, from the state before the reading. */
static inline void judge(const bd_regression_options *options, const bd_regression *state,
                         const sample *given, bd_fading fading, bd_rotation rotation, bd_outcome *outcome) {
    double precision = fading.reading < 1 ? precision_of_late(options, state, given) : rotation.weight;
    double freedom = INFINITY;
    if (given->var == 0) {
        bd_factor factor = bd_regression_factor(options, state->numbers);
        double squares = bd_factor_squares(&factor) * fading.past;
        freedom = state->count * fading.past - (double)rotation.rank;
        precision *= squares >= BD_LEAST_VAR ? (freedom - 2) / squares : 0;
    }
    if (precision > 0)
        bd_outcome_set(outcome, rotation.residual * sqrt(precision), freedom);
    if (fading.past < 1 && (precision <= 0 || rotation.rank < options->terms))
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
    double weight = given.var > 0 ? fading.reading / given.var : fading.reading;

    double next[MAX_NUMBERS], row[BD_MAX_ROW];
    const size_t centres = options->inputs + 1;
    bool moves = state->kind == BD_NOISE_UNSETTLED ||
                 (options->intercept && weight > DOMINANCE * fading.past * state->numbers[centres]);
    if (moves && !centre_on_sample(options, state, &given, next))
        return refuse_overflow(error);
    bd_factor factor = bd_regression_factor(options, moves ? next : state->numbers);
    make_row(options, &given, factor.centre, row);
    bd_rotation rotation = bd_factor_add(&factor, fading.past, row, weight, next + centres);
    if (!rotation.finite)
        return refuse_overflow(error);

    judge(options, state, &given, fading, rotation, outcome);
    note(state, &given, fading, reading->time_s);
    size_t unchanged = moves ? 0 : centres;
    memcpy(state->numbers + unchanged, next + unchanged,
           (bd_regression_numbers(options) - unchanged) * sizeof *next);
    if (options->intercept && ++state->since_centring % CENTRING_PERIOD == 0)
        centre_on_mean(options, state, next);
    return true;
}
