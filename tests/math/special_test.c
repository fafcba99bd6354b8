#include "math/special.h"

#include <criterion/criterion.h>
#include <math.h>

TestSuite(special, .timeout = 300);

Test(special, distributions_match_their_closed_forms) {
    cr_expect_float_eq(bd_normal_cdf(1.3), erfc(-1.3 / M_SQRT2) / 2, 1e-15);
    cr_expect_float_eq(bd_student_cdf(2, 1), 0.5 + atan(2) / M_PI, 1e-15);
    cr_expect_float_eq(bd_student_cdf(2, INFINITY), bd_normal_cdf(2), 1e-15);
    cr_expect_float_eq(bd_beta_cdf(0.3, 2, 1), 0.09, 1e-15);
    cr_expect_float_eq(bd_gamma_cdf(3, 2), 1 - 4 * exp(-3), 1e-15);
}

Test(special, quantiles_invert_them_at_huge_shapes_too) {
    static const double SHAPES[] = {0.5, 30, 1e6};
    cr_expect_float_eq(bd_normal_cdf(bd_normal_quantile(0.025)), 0.025, 1e-15);
    for (size_t i = 0; i < sizeof SHAPES / sizeof *SHAPES; i++) {
        double shape = SHAPES[i];
        cr_expect_float_eq(bd_student_cdf(bd_student_quantile(0.025, shape), shape), 0.025, 1e-9);
        cr_expect_float_eq(bd_beta_cdf(bd_beta_quantile(0.975, shape, 1000), shape, 1000), 0.975, 1e-9);
        cr_expect_float_eq(bd_gamma_cdf(bd_gamma_quantile(0.025, shape), shape), 0.025, 1e-9);
    }
}

Test(special, polygammas_are_derivatives_of_log_gamma) {
    cr_expect_float_eq(bd_log_gamma(5), log(24), 1e-14);
    cr_expect_float_eq(bd_digamma(2.5), (bd_log_gamma(2.50001) - bd_log_gamma(2.49999)) / 2e-5, 1e-9);
    cr_expect_float_eq(bd_trigamma(1), M_PI * M_PI / 6, 1e-14);
}
