#include "infer/profile.h"

#include "support/densities.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdlib.h>

TestSuite(profile, .timeout = 300);

static const double Z = 1.959964;

static double first_coordinate(const void *context, const double *x) {
    (void)context;
    return x[0];
}

static double growth(const void *rate, const double *x) {
    return exp(*(const double *)rate * x[0]);
}

static double bound(const known_density *density, bd_quantity quantity, double z) {
    bd_mode mode = mode_of(&density->objective, density->start, NULL);
    return bd_profile_bound(&density->objective, &mode, &quantity, z);
}

Test(profile, a_gaussian_gives_its_quantiles_through_any_rising_map) {
    for (int side = -1; side <= 1; side += 2) {
        double expected = 1 + side * Z;
        cr_expect_float_eq(bound(&CORRELATED, (bd_quantity){NULL, first_coordinate}, side * Z), expected,
                           1e-4);
        cr_expect_float_eq(log(bound(&CORRELATED, (bd_quantity){&(double){1}, growth}, side * Z)), expected,
                           1e-3);
    }
    cr_expect_eq(bound(&CORRELATED, (bd_quantity){&(double){0}, growth}, Z), 1);
}

Test(profile, follows_the_skew) {
    for (int side = -1; side <= 1; side += 2) {
        double x = bound(&SKEWED, (bd_quantity){NULL, first_coordinate}, side * Z);
        cr_expect_float_eq(exp(x) - 2 * x - (2 - 2 * M_LN2), Z * Z / 2, 2e-4);
        cr_expect_gt(side * (x - M_LN2), 0);
    }
}

/* Rises by no more than 1. */
static double shallow(void *context, const double *x, double *gradient, bd_matrix *hessian) {
    (void)context, (void)hessian;
    gradient[0] = 2 * x[0] / pow(1 + x[0] * x[0], 2);
    return -1 / (1 + x[0] * x[0]);
}

Test(profile, is_infinite_where_the_cost_never_rises_enough_and_nan_if_cancelled) {
    bd_objective objective = {.dim = 1, .cost = shallow};
    bd_mode mode = mode_of(&objective, &(double){0.2}, NULL);
    bd_quantity quantity = {NULL, first_coordinate};
    cr_expect_float_eq(bd_profile_bound(&objective, &mode, &quantity, 1), 1, 1e-3);
    cr_expect_eq(bd_profile_bound(&objective, &mode, &quantity, Z), INFINITY);
    cr_expect_eq(bd_profile_bound(&objective, &mode, &quantity, -Z), -INFINITY);
    objective.cancel = &CANCELLED;
    cr_expect(isnan(bd_profile_bound(&objective, &mode, &quantity, 1)));
}

static const double PERIOD = 100;

/* The least cost with the level held, by ever finer grids over location and shape. */
static double profiled_cost(const bd_objective *objective, const bd_mode *mode, double level) {
    double best[] = {mode->x[0], mode->x[2]};
    double least = INFINITY;
    for (int round = 0; round < 24; round++) {
        double centre[] = {best[0], best[1]};
        double step = 0.2 * pow(0.7, round);
        for (int i = -4; i <= 4; i++) {
            for (int j = -4; j <= 4; j++) {
                double x[] = {centre[0] + i * step, 0, centre[1] + j * step};
                x[1] = log((level - x[0]) / (maxima_level(&PERIOD, x) - x[0]));
                double cost = objective->cost(objective->context, x, NULL, NULL);
                if (cost < least) {
                    least = cost;
                    best[0] = x[0];
                    best[1] = x[2];
                }
            }
        }
    }
    return least;
}

Test(profile, bounds_of_a_return_level_match_a_grid_search) {
    bd_random random = {1};
    for (size_t record = 0; record < study_size(30, 300); record++) {
        maxima sample = maxima_simulate(50, 0.2 * ((double)(record % 3) - 1), &random);
        bd_objective objective = maxima_objective(&sample);
        bd_mode mode = bd_find_mode(&objective, (double[]){0, 0, 0}, NULL);
        cr_assert(mode.regular, "record %zu", record);
        for (int side = -1; side <= 1; side += 2) {
            double level =
                bd_profile_bound(&objective, &mode, &(bd_quantity){&PERIOD, maxima_level}, side * Z);
            double rise = profiled_cost(&objective, &mode, level) - mode.cost;
            cr_expect_float_eq(rise, Z * Z / 2, 0.01, "record %zu: %g at %g", record, rise, level);
        }
        free(sample.values);
    }
}
