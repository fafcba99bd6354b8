/* Whether the refit models' posteriors mean what they say, over many simulated records. */
#include "math/special.h"
#include "support/daemon.h"
#include "support/densities.h"
#include "support/families.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdio.h>

TestSuite(calibration, .timeout = 800);

enum { SAMPLES = 20, DRAWS = 2000, THINNED = 39, BINS = 10 };

static void describe_prior(const plain_family *family, char *options, size_t size) {
    size_t used = (size_t)snprintf(options, size, "\"method\": \"mcmc\", \"prior\": {");
    for (size_t i = 0; i < family->count; i++) {
        const plain_parameter *parameter = &family->parameters[i];
        used += (size_t)snprintf(options + used, size - used, "\"%s\": {\"%s\": %g, \"%s\": %g}%s",
                                 parameter->label, parameter->positive ? "median" : "mean",
                                 parameter->typical, parameter->positive ? "log_sd" : "sd", parameter->spread,
                                 i + 1 < family->count ? "," : "}");
    }
}

/* Ranks the truth among the draws: in each parameter, and last in the likelihood, which a sampler that
 * ignored the data or the parameters' dependence would fail. */
static void rank_truth(const plain_family *family, const char *options, bd_random *random, size_t *ranks) {
    double truth[MAX_LABELS] = {0};
    for (size_t i = 0; i < family->count; i++)
        truth[i] =
            plain_offset(&family->parameters[i], family->parameters[i].spread * bd_random_normal(random));
    double values[SAMPLES];
    plain_simulate(family, truth, random, values, SAMPLES);
    model_rig rig = plain_fit(family, options, values, SAMPLES);
    static double draws[DRAWS * MAX_LABELS];
    draws_of(&rig, random, DRAWS, draws);
    rig_close(&rig);
    for (size_t k = 0; k < THINNED; k++) {
        const double *draw = draws + k * (DRAWS / THINNED) * family->count;
        for (size_t i = 0; i < family->count; i++)
            ranks[i] += draw[i] < truth[i];
        ranks[family->count] +=
            family->log_likelihood(draw, values, SAMPLES) < family->log_likelihood(truth, values, SAMPLES);
    }
}

/* Simulation-based calibration (Talts and others 2018): a truth from the prior has a uniform rank. */
static void check_ranks(const plain_family *family, size_t records) {
    char options[256];
    describe_prior(family, options, sizeof options);
    bd_random random = {1};
    double counts[MAX_LABELS + 1][BINS] = {{0}};
    for (size_t record = 0; record < records; record++) {
        size_t ranks[MAX_LABELS + 1] = {0};
        rank_truth(family, options, &random, ranks);
        for (size_t i = 0; i <= family->count; i++)
            counts[i][ranks[i] * BINS / (THINNED + 1)]++;
    }
    double expected = (double)records / BINS;
    for (size_t i = 0; i <= family->count; i++) {
        double chi_squared = 0;
        for (size_t bin = 0; bin < BINS; bin++)
            chi_squared += pow(counts[i][bin] - expected, 2) / expected;
        double p = 1 - bd_gamma_cdf(chi_squared / 2, (BINS - 1) / 2.0);
        cr_log_info("%s, statistic %zu: p = %.3f", family->model->name, i, p);
        cr_expect_gt(p, 0.0005, "%s, statistic %zu: p = %g", family->model->name, i, p); /* 1% over all 20 */
    }
}

Test(calibration, mcmc_ranks_the_truth_uniformly) {
    for (size_t i = 0; i < FAMILY_COUNT; i++)
        check_ranks(&PLAIN_FAMILIES[i], study_size(60, 1000));
}

/* A record without an interval counts as a miss. */
static bool level_is_covered(double shape, bd_random *random) {
    double truth[] = {20, 1.5, shape};
    double values[50];
    plain_simulate(&PLAIN_FAMILIES[0], truth, random, values, 50);
    model_rig rig = plain_fit(&PLAIN_FAMILIES[0], "", values, 50);
    json_t *report = rig_report(&rig);
    double level = maxima_level(&(double){100}, (double[]){truth[0], log(truth[1]), shape});
    bool covered = number_at(report, "return_levels.1.lower") < level &&
                   level < number_at(report, "return_levels.1.upper");
    json_decref(report);
    rig_close(&rig);
    return covered;
}

Test(calibration, the_default_interval_holds_the_100_block_level_of_50_maxima) {
    size_t records = study_size(400, 10000);
    /* 93% to 97%, or as near to 95% as so few records can tell. */
    double tolerance = fmax(0.02, 3.5 * sqrt(0.95 * 0.05 / (double)records));
    bd_random random = {2};
    for (int tenths = -2; tenths <= 2; tenths += 2) {
        double coverage = 0;
        for (size_t record = 0; record < records; record++)
            coverage += level_is_covered(tenths / 10.0, &random) / (double)records;
        cr_log_info("shape %g: coverage %.4f", tenths / 10.0, coverage);
        cr_expect_float_eq(coverage, 0.95, tolerance, "shape %g: coverage %g", tenths / 10.0, coverage);
    }
}
