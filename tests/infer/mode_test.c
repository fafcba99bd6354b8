#include "infer/mode.h"

#include "support/densities.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdlib.h>

TestSuite(mode, .timeout = 300);

static void expect_found(const known_density *density, const bd_objective *objective,
                         const bd_matrix *guess) {
    bd_mode mode = mode_of(objective, density->start, guess);
    cr_assert(mode.regular && mode.stop == BD_STOP_CONVERGED, "%s", density->name);
    for (size_t i = 0; i < objective->dim; i++)
        cr_expect_float_eq(mode.x[i], density->mode[i], 1e-5 * density->sd[i], "%s", density->name);
    cr_expect_float_eq(mode.cost, objective->cost(NULL, density->mode, NULL, NULL), 1e-9);
}

Test(mode, is_found_without_a_guess_and_from_useless_ones) {
    bd_matrix guesses[] = {bd_matrix_diagonal(4, 1e-30), bd_matrix_diagonal(4, 1e30),
                           bd_matrix_diagonal(4, NAN)};
    for (size_t k = 0; k < REGULAR_DENSITIES; k++) {
        bd_objective objective = REGULAR[k]->objective;
        expect_found(REGULAR[k], &objective, NULL);
        for (size_t i = 0; i < 3; i++)
            expect_found(REGULAR[k], &objective, &guesses[i]);
    }
}

Test(mode, the_covariance_is_the_real_inverse_hessian) {
    bd_mode mode = bd_find_mode(&SKEWED.objective, SKEWED.start, NULL);
    cr_expect_float_eq(mode.covariance.at[0][0], 0.5, 5e-4);
    cr_expect_float_eq(mode.covariance.at[0][1], 0.5, 5e-4);
    cr_expect_float_eq(mode.covariance.at[1][1], 1.5, 5e-4);
}

static const double ORIGIN[BD_MAX_DIM] = {0};

Test(mode, a_warm_refit_takes_at_most_five_passes) {
    bd_random random = {1};
    for (int record = 0; record < 60; record++) {
        maxima sample = maxima_simulate(1000, 0.2 * (record % 3 - 1), &random);
        bd_objective objective = maxima_objective(&sample);
        bd_mode cold = bd_find_mode(&objective, ORIGIN, NULL);
        sample.count = 950;
        bd_mode last = bd_find_mode(&objective, ORIGIN, NULL);
        sample.count = 1000;
        bd_mode warm = bd_find_mode(&objective, last.x, &last.covariance);
        cr_expect(cold.regular && warm.regular, "record %d", record);
        cr_expect_leq(warm.evaluations, 5, "record %d", record);
        cr_expect_float_eq(warm.x[2], cold.x[2], 1e-6);
        free(sample.values);
    }
}

/* x^2 plus the context's multiple of y^2. */
static double trough(void *context, const double *x, double *gradient, bd_matrix *hessian) {
    (void)hessian;
    double curvature = *(double *)context;
    gradient[0] = 2 * x[0];
    gradient[1] = 2 * curvature * x[1];
    return x[0] * x[0] + curvature * x[1] * x[1];
}

Test(mode, a_saddle_or_a_flat_trough_is_not_regular) {
    double curvatures[] = {-1, 0};
    for (size_t i = 0; i < 2; i++) {
        bd_objective objective = {.dim = 2, .context = &curvatures[i], .cost = trough};
        bd_mode mode = mode_of(&objective, (double[]){1, 0}, NULL);
        cr_expect(mode.stop == BD_STOP_CONVERGED && !mode.regular && isnan(mode.covariance.at[0][0]));
    }
}

Test(mode, a_density_without_a_peak_does_not_converge) {
    bd_mode pole = mode_of(&POLE.objective, POLE.start, NULL);
    cr_expect(pole.stop != BD_STOP_CONVERGED && !pole.regular);
    maxima crowded = {6, (double[]){-3, 0.7, 0.9, 0.97, 0.99, 1}, INFINITY};
    bd_objective objective = maxima_objective(&crowded);
    bd_mode unbounded = bd_find_mode(&objective, ORIGIN, NULL);
    cr_expect(unbounded.stop != BD_STOP_CONVERGED && !unbounded.regular && unbounded.x[2] < -1);
}

Test(mode, reports_a_bad_start_and_a_cancellation) {
    bd_objective objective = WALLED.objective;
    cr_expect_eq(mode_of(&objective, (double[]){1, 0}, NULL).stop, BD_STOP_BAD_START);
    objective.cancel = &CANCELLED;
    cr_expect_eq(mode_of(&objective, WALLED.start, NULL).stop, BD_STOP_CANCELLED);
}
