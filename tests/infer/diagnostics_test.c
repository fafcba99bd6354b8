#include "infer/diagnostics.h"

#include <criterion/criterion.h>
#include <math.h>

enum { CHAINS = 4, LENGTH = 10000, COUNT = CHAINS * LENGTH, RUNS = 8 };
static double points[COUNT][BD_MAX_DIM];

TestSuite(diagnostics, .timeout = 300);

/* The first coordinate is independent, and the second an AR(1) series. Both have variance 1. */
static void simulate(double correlation) {
    static bd_random random = {1};
    double state = 0;
    for (size_t i = 0; i < COUNT; i++) {
        state = correlation * state + sqrt(1 - correlation * correlation) * bd_random_normal(&random);
        points[i][0] = bd_random_normal(&random);
        points[i][1] = state;
    }
}

static bd_mixing diagnose(void) {
    bd_mixing mixing;
    cr_assert(bd_diagnose(&(bd_draws){.dim = 2, .count = COUNT, .points = points}, CHAINS, &mixing));
    return mixing;
}

Test(diagnostics, the_ess_of_an_autoregression_is_as_in_theory) {
    static const double CORRELATIONS[] = {0, 0.3, 0.6, 0.9};
    for (size_t i = 0; i < 4; i++) {
        double correlation = CORRELATIONS[i];
        double ratio = 0;
        for (int run = 0; run < RUNS; run++) {
            simulate(correlation);
            bd_mixing mixing = diagnose();
            ratio += mixing.ess / (COUNT * (1 - correlation) / (1 + correlation)) / RUNS;
            cr_expect_float_eq(mixing.rhat, 1, 0.01);
        }
        cr_expect_float_eq(ratio, 1, 0.05, "%g at %g", ratio, correlation);
    }
}

Test(diagnostics, so_is_that_of_a_chain_that_refuses_half_its_moves) {
    simulate(0);
    for (size_t i = 1; i < COUNT; i++)
        if (points[i][0] > 0)
            points[i][1] = points[i - 1][1];
    cr_expect_float_eq(diagnose().ess / COUNT, 1.0 / 3, 0.03);
}

Test(diagnostics, only_ranks_count) {
    simulate(0.6);
    bd_mixing plain = diagnose();
    for (size_t i = 0; i < COUNT; i++)
        points[i][1] = exp(20 * points[i][1]);
    cr_expect_eq(diagnose().ess, plain.ess);
}

static bd_mixing with_first_chain(double shift, double scale, double trend) {
    simulate(0);
    for (size_t i = 0; i < LENGTH; i++)
        points[i][1] = shift + scale * points[i][1] + trend * ((double)i / LENGTH - 0.5);
    return diagnose();
}

Test(diagnostics, rhat_sees_a_chain_that_is_elsewhere_narrower_or_drifting) {
    bd_mixing elsewhere = with_first_chain(1, 1, 0);
    cr_expect_float_eq(elsewhere.rhat, sqrt(1 + 1.5 / 7), 0.01); /* 2 of 8 halves are 1 sd off */
    cr_expect_lt(elsewhere.ess, 100);
    cr_expect_gt(with_first_chain(0, 0.5, 0).rhat, 1.03);
    cr_expect_gt(with_first_chain(0, 1, 2).rhat, 1.02);
}

Test(diagnostics, a_coordinate_that_never_moves_has_not_mixed) {
    simulate(1);
    bd_mixing mixing = diagnose();
    cr_expect(mixing.ess == 0 && mixing.rhat == INFINITY);
}
