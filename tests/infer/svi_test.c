#include "infer/svi.h"

#include "support/densities.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdlib.h>

TestSuite(svi, .timeout = 300);

static bd_svi fit(const bd_objective *objective, bd_gaussian start) {
    bd_svi result = bd_svi_fit(objective, &start, &(bd_random){1});
    cr_assert(result.converged);
    return result;
}

/* In every direction, to within so many standard deviations. */
static void expect_close(const bd_gaussian *found, const bd_gaussian *expected, double tolerance) {
    size_t dim = expected->dim;
    double z[BD_MAX_DIM];
    bd_gaussian_whiten(expected, found->mean, z);
    cr_expect_lt(bd_largest(dim, z), tolerance, "the mean is %g off", bd_largest(dim, z));
    bd_matrix axes = bd_matrix_transpose(dim, &found->factor);
    for (size_t i = 0; i < dim; i++) {
        bd_solve_lower(dim, &expected->factor, axes.at[i], z);
        z[i] -= 1;
        cr_expect_lt(bd_largest(dim, z), tolerance, "axis %zu is %g off", i, bd_largest(dim, z));
    }
}

Test(svi, finds_a_gaussian_and_its_mass_from_a_poor_start) {
    bd_gaussian exact = laplace_of(&CORRELATED.objective, CORRELATED.start);
    bd_gaussian start = {.dim = 4, .mean = {0, -2, 0, 3}, .factor = bd_matrix_diagonal(4, 0.01)};
    bd_svi result = fit(&CORRELATED.objective, start);
    expect_close(&result.gaussian, &exact, 0.005);
    cr_expect_float_eq(result.elbo, CORRELATED.log_mass, 1e-3);
}

/* Setting the ELBO's derivatives to zero gives variance 1/2 and mean log 2 - 1/4 for the first coordinate,
 * and leaves the second its exact conditional. */
Test(svi, finds_the_best_gaussian_for_a_skewed_density) {
    bd_gaussian best = {2, {M_LN2 - 0.25, M_LN2 - 0.25}, {{{M_SQRT1_2}, {M_SQRT1_2, 1}}}};
    bd_svi result = fit(&SKEWED.objective, laplace_of(&SKEWED.objective, SKEWED.start));
    expect_close(&result.gaussian, &best, 0.04);
    cr_expect_float_eq(result.elbo, 1.5 * M_LN2 - 2 + log(2 * M_PI), 0.02);
}

Test(svi, copes_with_a_wall_that_moves_on_every_seed) {
    bd_gaussian laplace = laplace_of(&WALLED.objective, WALLED.start);
    for (uint64_t seed = 0; seed < 20; seed++) {
        bd_svi result = bd_svi_fit(&WALLED.objective, &laplace, &(bd_random){seed});
        cr_expect(result.converged);
        cr_expect_float_eq(result.gaussian.mean[1], WALLED.mean[1], 0.05 * WALLED.sd[1]);
        cr_expect(result.elbo < WALLED.log_mass && result.elbo > WALLED.log_mass - 0.15);
    }
}

static unsigned whole_passes;

static double counted_cost(void *sample, const double *x, double *gradient, bd_matrix *hessian) {
    whole_passes += gradient != NULL;
    return maxima_objective(sample).cost(sample, x, gradient, hessian);
}

Test(svi, minibatches_give_the_same_fit_from_a_few_whole_gradients) {
    maxima sample = maxima_simulate(20000, 0.1, &(bd_random){2});
    bd_objective objective = maxima_objective(&sample);
    bd_gaussian laplace = laplace_of(&objective, (double[]){0, 0, 0});
    bd_gaussian start = laplace;
    start.mean[2] += 0.01;
    objective.cost = counted_cost;
    bd_svi result = fit(&objective, start);
    expect_close(&result.gaussian, &laplace, 0.05);
    cr_expect_leq(whole_passes, 12);
    free(sample.values);
}

static double flat(void *context, const double *x, double *gradient, bd_matrix *hessian) {
    (void)context, (void)x, (void)hessian;
    if (gradient)
        gradient[0] = 0;
    return 0;
}

Test(svi, does_not_converge_on_an_improper_density_outside_the_support_or_once_cancelled) {
    bd_gaussian start = {.dim = 1, .factor = bd_matrix_diagonal(1, 1)};
    cr_expect_not(bd_svi_fit(&(bd_objective){.dim = 1, .cost = flat}, &start, &(bd_random){1}).converged);
    bd_objective objective = WALLED.objective;
    start = (bd_gaussian){.dim = 2, .mean = {0, -100}, .factor = bd_matrix_diagonal(2, 1)};
    cr_expect_not(bd_svi_fit(&objective, &start, &(bd_random){1}).converged);
    start = laplace_of(&objective, WALLED.start);
    objective.cancel = &CANCELLED;
    cr_expect_not(bd_svi_fit(&objective, &start, &(bd_random){1}).converged);
}
