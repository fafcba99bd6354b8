/* The coefficients as the user sees them, and their prior, in terms of the centred fit. */
#include "models/regression/regression.h"

void bd_regression_shift(const bd_regression_options *options, const double *move, double *row) {
    options->basis->shift(options, move, row);
    row[options->terms] -= move[options->inputs] * row[0];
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
    bd_regression_shift(options, move, row);
}

static void fill_with_prior(const bd_regression_options *options, const double *centre, double origin,
                            double *entries) {
    for (size_t i = 0; i < options->terms; i++) {
        double row[BD_MAX_ROW];
        bd_regression_coefficient(options, centre, origin, i, row);
        row[options->terms] += options->prior_mean[i];
        bd_factor_set_row(options->terms, entries, i, row, 1 / options->prior_var[i]);
    }
    entries[bd_factor_size(options->terms) - 1] = 0;
}

void bd_regression_join(const bd_regression_options *options, const double *numbers, double origin,
                        double noise_var, double *joined) {
    bd_factor readings = bd_regression_factor(options, numbers), both = readings;
    both.entries = joined;
    fill_with_prior(options, numbers, origin, joined);
    bool finite = bd_factor_sound(&both);
    for (size_t i = 0; i < both.terms && finite; i++) {
        double row[BD_MAX_ROW];
        bd_factor_get_row(&readings, i, row);
        double weight = readings.entries[bd_factor_pivot(both.terms, i)] / noise_var;
        finite = weight == 0 || bd_factor_add(&both, 1, row, weight, joined).finite;
    }
    if (finite)
        return;
    /* Only readings that outweigh any prior overflow beside it. */
    memcpy(joined, readings.entries, bd_factor_size(both.terms) * sizeof *joined);
    for (size_t i = 0; i < both.terms; i++) {
        double *pivot = &joined[bd_factor_pivot(both.terms, i)];
        *pivot = bd_lesser(*pivot / noise_var, BD_LARGEST_SUM);
    }
}

void bd_regression_renew_guide(const bd_regression_options *options, bd_noise_kind kind, double origin,
                               double *numbers) {
    if (bd_regression_guided(options, kind))
        bd_regression_join(options, numbers, origin, 1, numbers + bd_regression_guide_at(options));
}
