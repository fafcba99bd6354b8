/* `bayesctl fit` reaches every kind of model, and agrees with formulas worked here. */
#include "support/daemon.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

TestSuite(fit, .timeout = 300);

static json_t *fit(const char *input, const char *const *arguments) {
    run_result run = run_program(input, join_words(ARGS(BAYESCTL, "fit", "--json"), arguments));
    cr_assert_eq(run.status, 0, "%s", run.err);
    return parse_json(run.out);
}

Test(fit, weighs_readings_by_their_noise) {
    json_t *summary = fit("value,sd\n1,1\n6,2\n", ARGS("-"));
    cr_expect_float_eq(number_at(summary, "mean"), 2, 1e-12);
    cr_expect_float_eq(number_at(summary, "var"), 0.8, 1e-12);
    cr_expect_float_eq(number_at(fit("a,b\n1,1\n6,4\n", ARGS("-", "--value", "a", "--var", "b")), "mean"), 2,
                       1e-12);
    cr_expect_float_eq(number_at(fit("a\n1\n6\n", ARGS("-", "--sd", "2")), "var"), 2, 1e-12);
}

Test(fit, takes_counts) {
    const char *table = "bad,of\n3,100\n1,99\n";
    cr_expect_float_eq(number_at(fit(table, ARGS("-", "bernoulli", "--trials", "of")), "mean"), 4.5 / 200,
                       1e-12);
    cr_expect_float_eq(number_at(fit(table, ARGS("-", "poisson", "--exposure", "of")), "mean"), 4.5 / 199,
                       1e-12);
    cr_expect_float_eq(number_at(fit("up\ntrue\nFALSE\non\n", ARGS("-", "bernoulli")), "mean"), 2.5 / 4,
                       1e-12);
}

static void expect_one_two_three(const json_t *summary) {
    for (int i = 0; i < 3; i++)
        cr_expect_float_eq(number_at(summary, text_of("mean.%d", i)), i + 1, 1e-9, "%s", json_text(summary));
}

Test(fit, takes_regressions) {
    const char *table = "u,uu,y\n0,0,1\n1,1,6\n2,4,17\n3,9,34\n";
    expect_one_two_three(fit(table, ARGS("-", "--x", "u,uu", "--noise-var", "1")));
    expect_one_two_three(
        fit(table, ARGS("-", "polynomial", "degree=2", "--t", "u", "--value", "y", "--sd", "1")));
    expect_one_two_three(fit("{\"value\": 1, \"x\": [0, 0]}\n{\"value\": 3, \"x\": [1, 0]}\n"
                             "{\"value\": 4, \"x\": [0, 1]}\n",
                             ARGS("-", "noise_var=1")));
}

Test(fit, uses_every_sample_exactly) {
    enum { SAMPLES = 20000 };
    static double samples[SAMPLES];
    unsigned short seed[3] = {7, 8, 9};
    FILE *file = fopen(scratch_path("maxima.csv"), "w");
    for (int i = 0; i < SAMPLES; i++)
        fprintf(file, "%.17g\n", samples[i] = 50 - 8 * log(-log(erand48(seed))));
    fclose(file);
    json_t *summary = fit(NULL, ARGS(scratch_path("maxima.csv"), "--model", "gumbel", "--method", "mle",
                                     "--return-periods", "2,50"));
    double loc = number_at(summary, "mean.0");
    double scale = number_at(summary, "mean.1");
    double nll = 0;
    for (int i = 0; i < SAMPLES; i++)
        nll += log(scale) + (samples[i] - loc) / scale + exp((loc - samples[i]) / scale);
    cr_expect_str_eq(string_at(summary, "status"), "ok");
    cr_expect_geq(number_at(summary, "spec.keep"), SAMPLES);
    cr_expect_float_eq(number_at(summary, "fit.nll"), nll, 1e-6);
    cr_expect_float_eq(loc, 50, 4 * sqrt(number_at(summary, "var.0")));
    cr_expect_float_eq(number_at(summary, "return_levels.1.value"), loc - scale * log(-log(0.98)), 1e-6);
}

Test(fit, reports_a_moving_value_as_of_its_last_reading) {
    json_t *summary = fit("time,value\n0,1\n10,4\n", ARGS("-", "level", "noise_var=1", "drift=0.1"));
    cr_expect_float_eq(number_at(summary, "mean"), 3, 1e-12);
    cr_expect_float_eq(number_at(summary, "var"), 2.0 / 3, 1e-12);
    cr_expect_str_eq(string_at(summary, "status"), "ok");
}

Test(fit, reports_each_parameter) {
    run_result run = run_program("year,north,south\n2001,1,10\n2002,3,30\n",
                                 join_words(ARGS(BAYESCTL, "fit"), ARGS("-", "--sd", "1")));
    cr_expect_eq(run.status, 0, "%s", run.err);
    cr_expect(strstr(run.out, "value from north, south; time from year"), "%s", run.out);
    cr_expect(strstr(run.out, " 2.00 ± 0.71") && strstr(run.out, "20.00 ± 0.71"), "%s", run.out);
}

Test(fit, names_a_misspelt_option) {
    run_result run = run_program("1\n2\n", join_words(ARGS(BAYESCTL, "fit"), ARGS("-", "gev", "metod=mle")));
    cr_expect_neq(run.status, 0);
    cr_expect(strstr(run.err, "metod"), "%s", run.err);
}
