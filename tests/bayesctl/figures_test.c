#include "bayesctl/figures.h"

#include <criterion/criterion.h>
#include <math.h>

TestSuite(figures, .timeout = 60);

Test(figures, an_estimate_keeps_the_digits_that_its_sd_supports) {
    const struct {
        double mean, sd;
        const char *text;
    } cases[] = {
        {71.1049, 0.2714, "71.10 ± 0.27"},
        {-18.26, 3.04, "-18.3 ± 3.0"},
        {15099.4, 1234, "15100 ± 1200"},
        {1.23456, 0.0999, "1.23 ± 0.10"},
        {-0.0001, 0.5, "0.00 ± 0.50"},
        {1e9 + 0.1234, 0.011, "1000000000.123 ± 0.011"},
        {1.23456e-9, 2.1e-12, "1.2346e-09 ± 2.1e-12"},
        {6.02214e23, 1.5e20, "6.0221e+23 ± 1.5e+20"},
        {1, 1e-100, "1.000000000000000 ± 1.0e-100"},
        {2.5, 0, "2.5 ± 0"},
        {71.23456789, INFINITY, "71.2346 ± ?"},
        {NAN, INFINITY, "-"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        ctl_figure figure = ctl_plus_minus(cases[i].mean, cases[i].sd);
        cr_expect_str_eq(figure.text, cases[i].text);
    }
}

Test(figures, an_interval_needs_no_finite_sd) {
    ctl_figure heavy = ctl_interval(68.459, 73.541, INFINITY), unknown = ctl_interval(NAN, NAN, INFINITY);
    cr_assert_str_eq(heavy.text, "68.5 to 73.5");
    cr_assert_str_eq(unknown.text, "-");
}

Test(figures, dates_reach_before_1970) {
    ctl_figure early = ctl_date(-0.5), unknown = ctl_date(NAN);
    cr_assert_str_eq(early.text, "1969-12-31 23:59:59");
    cr_assert_str_eq(unknown.text, "-");
}
