#include "infer/draws.h"

#include <criterion/criterion.h>
#include <math.h>

TestSuite(draws, .timeout = 300);

static double points[][BD_MAX_DIM] = {{NAN, NAN}, {4, 0}, {0, 2}, {2, 4}, {INFINITY, NAN}};
static double weights[] = {0, 0.25, 0.5, 0.25, 0};
static const double FIRSTS[] = {NAN, 4, 0, 2, INFINITY};
static const bd_draws DRAWS = {.dim = 2, .count = 5, .points = points, .weights = weights};

Test(draws, moments_leave_out_what_has_no_weight) {
    double mean[2];
    bd_matrix covariance;
    bd_draws_moments(&DRAWS, mean, &covariance);
    cr_expect(mean[0] == 1.5 && mean[1] == 2);
    cr_expect(covariance.at[0][0] == 2.75 && covariance.at[0][1] == -1 && covariance.at[1][1] == 2);
    cr_expect_eq(bd_draws_sd(&DRAWS, FIRSTS), sqrt(2.75));
    cr_expect_float_eq(bd_draws_effective_size(&DRAWS), 8.0 / 3, 1e-15);
}

Test(draws, quantiles_join_the_middles_of_the_weights) {
    static const double PROBABILITIES[] = {0.01, 0.25, 0.4375, 0.75, 0.99};
    static const double EXPECTED[] = {0, 0, 1, 3, 4};
    double found[5];
    cr_assert(bd_draws_quantiles(&DRAWS, FIRSTS, 5, PROBABILITIES, found));
    cr_expect_arr_eq(found, EXPECTED, sizeof found);
}

Test(draws, infinite_and_unknown_values_stay_so) {
    double quantile;
    double endless[] = {0, INFINITY, 0, INFINITY, 0};
    cr_assert(bd_draws_quantiles(&DRAWS, endless, 1, &(double){0.8}, &quantile));
    cr_expect(quantile == INFINITY && bd_draws_sd(&DRAWS, endless) == INFINITY);
    cr_assert(bd_draws_quantiles(&DRAWS, (double[]){0, NAN, 0, 1, 0}, 1, &(double){0.1}, &quantile));
    cr_expect(isnan(quantile));
}

Test(draws, resampling_follows_the_weights_in_random_order) {
    enum { COUNT = 1000 };
    size_t indices[COUNT];
    bd_draws_resample(&DRAWS, &(bd_random){1}, COUNT, indices);
    int chosen[5] = {0};
    int repeats = 0;
    for (size_t i = 0; i < COUNT; i++) {
        chosen[indices[i]]++;
        repeats += i > 0 && indices[i] == indices[i - 1];
    }
    cr_expect_arr_eq(chosen, ((int[]){0, 250, 500, 250, 0}), sizeof chosen);
    cr_expect_float_eq(repeats, 375, 60);
}

Test(draws, a_gaussians_have_its_moments) {
    bd_matrix covariance = {{{4, -3}, {-3, 9}}};
    bd_gaussian gaussian;
    bd_draws draws;
    cr_assert(bd_gaussian_set(&gaussian, 2, (double[]){1, 2}, &covariance) &&
              bd_draws_init(&draws, 2, 40000));
    bd_random random = {2};
    for (size_t i = 0; i < draws.count; i++)
        bd_gaussian_draw(&gaussian, &random, draws.points[i]);
    double mean[2];
    bd_draws_moments(&draws, mean, &covariance);
    cr_expect_float_eq(mean[1], 2, 0.06);
    cr_expect_float_eq(covariance.at[0][1], -3, 0.14);
    cr_expect_float_eq(covariance.at[1][1], 9, 0.26);
    bd_draws_free(&draws);
}
