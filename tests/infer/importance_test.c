#include "infer/importance.h"

#include "infer/tail.h"
#include "support/densities.h"

#include <criterion/criterion.h>
#include <math.h>

static bd_draws draws;

static void release(void) {
    bd_draws_free(&draws);
}

TestSuite(importance, .timeout = 300, .fini = release);

static bd_importance weigh(const bd_objective *objective, bd_gaussian guess, uint64_t seed) {
    release();
    cr_assert(bd_draws_init(&draws, objective->dim, 1024));
    return bd_importance_draws(objective, &guess, &(bd_random){seed}, &draws);
}

Test(importance, corrects_the_laplace_fit_for_skew_and_walls) {
    const known_density *densities[] = {&CORRELATED, &SKEWED, &WALLED};
    for (uint64_t seed = 0; seed < 30; seed++) {
        const known_density *density = densities[seed % 3];
        bd_importance fit = weigh(&density->objective, laplace_of(&density->objective, density->start), seed);
        cr_expect_gt(fit.effective_size, 700);
        expect_moments(density, &draws, 0.03, 0.04);
    }
}

Test(importance, recovers_from_a_guess_of_the_wrong_size_or_place) {
    static const double WIDENINGS[] = {0.1, 30, 1};
    for (size_t i = 0; i < 3; i++) {
        bd_gaussian guess = laplace_of(&SKEWED.objective, SKEWED.start);
        bd_matrix_add_scaled(2, &guess.factor, WIDENINGS[i] - 1, &guess.factor);
        guess.mean[0] -= i == 2 ? 6 : 0;
        cr_expect_gt(weigh(&SKEWED.objective, guess, i).effective_size, 500, "guess %zu", i);
        expect_moments(&SKEWED, &draws, 0.05, 0.05);
    }
}

Test(importance, is_worth_nothing_outside_the_support_or_once_cancelled) {
    bd_objective objective = WALLED.objective;
    bd_gaussian lost = {.dim = 2, .mean = {0, -1e9}, .factor = bd_matrix_diagonal(2, 1)};
    cr_expect_eq(weigh(&objective, lost, 1).effective_size, 0);
    bd_gaussian laplace = laplace_of(&objective, WALLED.start);
    objective.cancel = &CANCELLED;
    bd_importance cancelled = weigh(&objective, laplace, 1);
    cr_expect(cancelled.effective_size == 0 && cancelled.evaluations == 0);
}

/* One part in a thousand of the mass lies far out, and holds nearly all the variance of exp(x). */
static double two_lognormals(void *context, const double *x, double *gradient, bd_matrix *hessian) {
    (void)context, (void)gradient, (void)hessian;
    return -log(0.999 * exp(-x[0] * x[0] / 0.18) / 0.3 + 0.001 * exp(-pow(x[0] - 2, 2) / 2));
}

Test(importance, refining_the_tail_finds_the_variance_that_few_draws_reach) {
    bd_objective objective = {.dim = 1, .cost = two_lognormals};
    for (uint64_t seed = 0; seed < 10; seed++) {
        weigh(&objective, (bd_gaussian){.dim = 1, .factor = bd_matrix_diagonal(1, 0.3)}, seed);
        cr_assert(bd_refine_tail(&objective, 0, &(bd_random){seed}, &draws));
        double square = 0;
        for (size_t i = 0; i < draws.count; i++)
            square += draws.weights[i] > 0 ? draws.weights[i] * exp(2 * draws.points[i][0]) : 0;
        cr_expect_float_eq(square, 0.999 * exp(0.18) + 0.001 * exp(6), 0.04, "%g", square);
    }
}
