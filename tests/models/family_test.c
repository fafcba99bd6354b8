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
