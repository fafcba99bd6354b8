#include "infer/mcmc.h"

#include "infer/chain.h"
#include "math/special.h"
#include "support/densities.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdlib.h>

static bd_draws draws;

static void release(void) {
    bd_draws_free(&draws);
}

TestSuite(mcmc, .timeout = 600, .fini = release);

static bd_mcmc sample(const bd_objective *objective, const double *start, const bd_matrix *covariance,
                      size_t count) {
    release();
    bd_mcmc result;
    cr_assert(bd_draws_init(&draws, objective->dim, count));
    cr_assert(bd_mcmc_sample(objective, start, covariance, &(bd_random){1}, &draws, &result));
    return result;
}

static void expect_sampled(const known_density *density, const double *start, const bd_matrix *covariance) {
    bd_mcmc result = sample(&density->objective, start, covariance, 16000);
    cr_expect(result.converged && result.ess > 3000, "%s: ESS %g", density->name, result.ess);
    expect_moments(density, &draws, 4 / sqrt(result.ess), 7 / sqrt(result.ess)); /* these tails are long */
}

Test(mcmc, finds_known_moments_from_the_laplace_fit) {
    for (size_t k = 0; k < REGULAR_DENSITIES; k++) {
        bd_mode mode = mode_of(&REGULAR[k]->objective, REGULAR[k]->start, NULL);
        expect_sampled(REGULAR[k], mode.x, &mode.covariance);
    }
}

Test(mcmc, finds_them_without_a_mode_or_with_a_useless_covariance) {
    expect_sampled(&POLE, POLE.start, NULL);
    expect_sampled(&CORRELATED, CORRELATED.start, NULL);
    static const double VARIANCES[] = {1e-12, 1e12, NAN};
    for (size_t i = 0; i < 3; i++) {
        bd_matrix useless = bd_matrix_diagonal(2, VARIANCES[i]);
        expect_sampled(&WALLED, WALLED.start, &useless);
    }
}

/* Exact draws stay exact under a valid move, however bad its proposal: no mixing is needed to see that. */
static void expect_invariant(void (*move)(bd_chain *, bd_kernel *), double proposal_sd) {
    enum { TRIALS = 20000, BINS = 10 };
    bd_random random = {2};
    bd_kernel kernel = {.objective = &WALLED.objective,
                        .proposal = {{2, {0.5, 4}, bd_matrix_diagonal(2, proposal_sd)}, 0.3},
                        .random = &random};
    double counts[BINS] = {0};
    int moved = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        double x[] = {bd_random_normal(&random), bd_random_gamma(&random, 6)};
        x[1] += 2 * x[0];
        bd_chain chain = bd_chain_at(&kernel, x);
        for (int i = 0; i < 3; i++)
            move(&chain, &kernel);
        moved += chain.x[1] != x[1];
        counts[(size_t)(BINS * bd_gamma_cdf(chain.x[1] - 2 * chain.x[0], 6))]++;
    }
    double chi_squared = 0;
    for (size_t i = 0; i < BINS; i++)
        chi_squared += pow(counts[i] * BINS / TRIALS - 1, 2) * TRIALS / BINS;
    cr_expect_lt(chi_squared, 27.9); /* the 0.1% level */
    cr_expect_gt(moved, TRIALS / 3);
}

Test(mcmc, each_move_leaves_the_posterior_as_it_is) {
    expect_invariant(bd_chain_jump, 1.5);
    expect_invariant(bd_chain_slice, 1.5);
    expect_invariant(bd_chain_slice, 0.05); /* where stepping out reaches its limit */
}

Test(mcmc, an_effective_draw_takes_under_two_passes_over_a_thousand_maxima) {
    maxima record = maxima_simulate(1000, 0.1, &(bd_random){3});
    bd_objective objective = maxima_objective(&record);
    bd_mode mode = bd_find_mode(&objective, (double[]){0, 0, 0}, NULL);
    bd_mcmc result = sample(&objective, mode.x, &mode.covariance, 4000);
    cr_expect(result.converged && result.evaluations < 2 * result.ess, "%u for %g", result.evaluations,
              result.ess);
    free(record.values);
}

/* The context's multiple of log |x|: 0 is flat, and from 1 up the spike at 0 has infinite mass. */
static double improper(void *context, const double *x, double *gradient, bd_matrix *hessian) {
    (void)gradient, (void)hessian;
    return *(double *)context * log(fabs(x[0]));
}

Test(mcmc, gives_up_on_an_improper_density) {
    double powers[] = {0, 2};
    for (size_t i = 0; i < 2; i++) {
        bd_objective objective = {.dim = 1, .context = &powers[i], .cost = improper};
        bd_mcmc result = sample(&objective, &(double){1}, NULL, 4000);
        cr_expect_not(result.converged, "power %g", powers[i]);
        cr_expect_eq(result.divergences > 0, i == 1);
        cr_expect_lt(result.evaluations, 250 * draws.count);
    }
}

Test(mcmc, too_few_draws_do_not_converge) {
    cr_expect_not(sample(&SKEWED.objective, SKEWED.mode, NULL, 64).converged);
}

Test(mcmc, fails_outside_the_support_or_once_cancelled) {
    bd_objective objective = WALLED.objective;
    bd_mcmc result;
    cr_assert(bd_draws_init(&draws, 2, 4000));
    cr_expect_not(bd_mcmc_sample(&objective, (double[]){1, 0}, NULL, &(bd_random){1}, &draws, &result));
    objective.cancel = &CANCELLED;
    cr_expect_not(bd_mcmc_sample(&objective, WALLED.mode, NULL, &(bd_random){1}, &draws, &result));
    cr_expect(!result.converged && isnan(result.ess));
}
