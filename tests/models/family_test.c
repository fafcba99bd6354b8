/* Each family's loss, derivatives, cdf and quantile against one another. */
#include "support/refit_rig.h"

#include <criterion/criterion.h>
#include <math.h>

TestSuite(family, .timeout = 300);

enum { COUNT = 37 }; /* whole vectors and a remainder */

/* Beside the ordinary cases: shapes at and around 0, and both sides of each switch to a series. */
static const refit_case corners[] = {
    {&bd_model_gev, "", {0, 0, 0}},          {&bd_model_gev, "", {1, -1, 1e-9}},
    {&bd_model_gev, "", {0, 0, -7e-4}},      {&bd_model_gev, "", {0, 0.5, -0.6}},
    {&bd_model_gev, "", {0, 0, 1.5}},        {&bd_model_gpd, "", {0, 0}},
    {&bd_model_gpd, "", {1, 6e-4}},          {&bd_model_gpd, "", {0, -0.7}},
    {&bd_model_student_t, "", {0, 0, -0.5}}, {&bd_model_student_t, "", {0, 0, 6.2}},
    {&bd_model_student_t, "", {0, 0, 6.3}},  {&bd_model_student_t, "", {0, 0, 20}},
    {&bd_model_gamma, "", {-1.5, 0}},        {&bd_model_gamma, "", {5.25, -5}},
    {&bd_model_gamma, "", {5.35, -5}},       {&bd_model_weibull, "", {-1, 0}},
    {&bd_model_weibull, "", {4, 0}},
};

static void for_every_case(void (*check)(const bd_family *family, const double *u)) {
    for (size_t i = 0; i < REFIT_CASES; i++)
        check(refit_cases[i].model->family, refit_cases[i].u);
    for (size_t i = 0; i < sizeof corners / sizeof *corners; i++)
        check(corners[i].model->family, corners[i].u);
}

static void check_derivatives(const bd_family *family, const double *u) {
    double x[COUNT], weight[COUNT];
    bd_samples samples = {x, weight, COUNT, 0};
    for (size_t i = 0; i < COUNT; i++) {
        x[i] = family->quantile(u, ((double)i + 0.5) / COUNT);
        samples.total += weight[i] = (double)(i % 4);
    }
    bd_loss at = family->loss(u, &samples, BD_HESSIAN);
    ASSERT_NEAR(family->loss(u, &samples, BD_VALUE).value, at.value, 1e-10);
    const double step = 1e-6, gradient[] = {at.g0, at.g1, at.g2};
    const double hessian[3][3] = {
        {at.h00, at.h10, at.h20}, {at.h10, at.h11, at.h21}, {at.h20, at.h21, at.h22}};
    for (size_t i = 0; i < family->count; i++) {
        double moved[] = {u[0], u[1], u[2]};
        moved[i] = u[i] + step;
        bd_loss above = family->loss(moved, &samples, BD_GRADIENT);
        moved[i] = u[i] - step;
        bd_loss below = family->loss(moved, &samples, BD_GRADIENT);
        ASSERT_NEAR(gradient[i], (above.value - below.value) / (2 * step), 1e-5 * (1 + fabs(gradient[i])));
        const double rises[] = {above.g0 - below.g0, above.g1 - below.g1, above.g2 - below.g2};
        for (size_t j = 0; j < family->count; j++)
            ASSERT_NEAR(hessian[i][j], rises[j] / (2 * step), 1e-5 * (1 + fabs(hessian[i][j])));
    }
}

Test(family, derivatives_match_finite_differences) {
    for_every_case(check_derivatives);
}

static void assert_same_loss(size_t dim, bd_derivatives order, bd_loss got, bd_loss want) {
    const struct {
        bd_derivatives order;
        size_t dim;
        double got, want;
    } parts[] = {
        {BD_VALUE, 1, got.value, want.value}, {BD_GRADIENT, 1, got.g0, want.g0},
        {BD_GRADIENT, 2, got.g1, want.g1},    {BD_GRADIENT, 3, got.g2, want.g2},
        {BD_HESSIAN, 1, got.h00, want.h00},   {BD_HESSIAN, 2, got.h10, want.h10},
        {BD_HESSIAN, 2, got.h11, want.h11},   {BD_HESSIAN, 3, got.h20, want.h20},
        {BD_HESSIAN, 3, got.h21, want.h21},   {BD_HESSIAN, 3, got.h22, want.h22},
    };
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        if (parts[i].order <= order && parts[i].dim <= dim)
            ASSERT_NEAR(parts[i].got, parts[i].want, 1e-8 * (1 + fabs(parts[i].want)));
}

static bd_loss add_loss(bd_loss sum, double weight, bd_loss one) {
    return (bd_loss){sum.value + weight * one.value, sum.g0 + weight * one.g0,   sum.g1 + weight * one.g1,
                     sum.g2 + weight * one.g2,       sum.h00 + weight * one.h00, sum.h10 + weight * one.h10,
                     sum.h11 + weight * one.h11,     sum.h20 + weight * one.h20, sum.h21 + weight * one.h21,
                     sum.h22 + weight * one.h22};
}

/* One sample alone takes the scalar path. Every fourth has no weight, as padding has none. */
static void check_lengths(const bd_family *family, const double *u) {
    double x[COUNT], weight[COUNT];
    bd_samples samples = {x, weight, 0, 0};
    bd_loss want = {0};
    for (size_t i = 0; i < COUNT; i++) {
        x[i] = family->quantile(u, ((double)(i * 10 % COUNT) + 0.5) / COUNT);
        samples.total += weight[i] = (double)((i + 1) % 4);
        samples.count++;
        want = add_loss(want, weight[i], bd_family_loss_at(family, u, x[i], BD_HESSIAN));
        for (bd_derivatives order = BD_VALUE; order <= BD_HESSIAN; order++)
            assert_same_loss(family->count, order, family->loss(u, &samples, order), want);
    }
}

Test(family, vectors_of_any_length_sum_the_single_samples) {
    for_every_case(check_lengths);
}

Test(family, one_sample_outside_the_support_counts_in_any_lane) {
    const bd_family *gev = bd_model_gev.family, *gpd = bd_model_gpd.family;
    for (size_t stray = 0; stray < COUNT; stray++) {
        double x[COUNT], weight[COUNT];
        for (size_t i = 0; i < COUNT; i++) {
            x[i] = i == stray ? 2.1 : 1;
            weight[i] = 1;
        }
        const bd_samples samples = {x, weight, COUNT, COUNT};
        for (bd_derivatives order = BD_VALUE; order <= BD_HESSIAN; order++) {
            cr_assert(!isfinite(gev->loss((double[]){0, 0, -0.5}, &samples, order).value));
            cr_assert(!isfinite(gpd->loss((double[]){0, -0.5}, &samples, order).value));
        }
    }
}

static void check_distribution(const bd_family *family, const double *u) {
    const double probabilities[] = {0.01, 0.3, 0.5, 0.9, 0.999}, step = 1e-6;
    for (size_t i = 0; i < sizeof probabilities / sizeof *probabilities; i++) {
        double p = probabilities[i], x = family->quantile(u, p);
        ASSERT_NEAR(family->cdf(u, x), p, 1e-9);
        double density = 2 * step / (family->quantile(u, p + step) - family->quantile(u, p - step));
        ASSERT_NEAR(bd_family_loss_at(family, u, x, BD_VALUE).value, -log(density), 1e-5);
    }
}

Test(family, loss_cdf_and_quantile_are_one_distribution) {
    for_every_case(check_distribution);
}

/* By the trapezoidal rule over the quantile function, in the logit of p. */
static void check_moments(const bd_family *family, const double *u) {
    bd_moments moments = family->moments(u);
    const double step = 0.05;
    double first = 0, second = 0, farthest = 0;
    for (int i = -600; i <= 600; i++) {
        double p = 1 / (1 + exp(-step * i)), x = family->quantile(u, p);
        first += step * p * (1 - p) * x;
        second += step * p * (1 - p) * x * x;
        farthest = p * (1 - p) * x * x;
    }
    cr_assert_eq(isnan(moments.sd) != 0, farthest > 1, "a variance exists just where its integral settles");
    if (isnan(moments.sd))
        return;
    ASSERT_NEAR(moments.mean, first, 1e-4 * moments.sd);
    ASSERT_NEAR(moments.sd, sqrt(second - first * first), 1e-4 * moments.sd);
}

Test(family, moments_are_those_of_the_distribution) {
    for_every_case(check_moments);
}

Test(family, a_sample_outside_the_support_has_no_finite_loss) {
    const bd_family *gev = bd_model_gev.family, *gpd = bd_model_gpd.family;
    cr_assert(!isfinite(bd_family_loss_at(gev, (double[]){0, 0, -0.5}, 2.1, BD_VALUE).value));
    cr_assert(!isfinite(bd_family_loss_at(gev, (double[]){0, 0, 0.5}, -2.1, BD_VALUE).value));
    cr_assert(!isfinite(bd_family_loss_at(gpd, (double[]){0, -0.5}, 2.1, BD_VALUE).value));
    cr_assert(!isfinite(bd_family_loss_at(gpd, (double[]){0, -1.1}, 0.1, BD_VALUE).value));
    cr_assert_eq(gev->cdf((double[]){0, 0, -0.5}, 2.1), 1);
    cr_assert_eq(gev->cdf((double[]){0, 0, 0.5}, -2.1), 0);
}
