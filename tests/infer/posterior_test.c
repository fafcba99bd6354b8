/* The sampling methods through the refit models, against numerical integration. */
#include "support/densities.h"
#include "support/families.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdio.h>

TestSuite(posterior, .timeout = 800);

enum { SAMPLES = 150 };
static const plain_family *const GEV = &PLAIN_FAMILIES[0], *const GPD = &PLAIN_FAMILIES[2];

typedef struct {
    double mean[MAX_LABELS], var[MAX_LABELS];
} moments;

static double log_weak_prior(const plain_parameter *parameter, double value) {
    if (parameter->weak_sd == 0)
        return 0;
    double offset =
        parameter->positive ? log(value / parameter->weak_centre) : value - parameter->weak_centre;
    return -pow(offset / parameter->weak_sd, 2) / 2;
}

/* Running sums for moments. A long double holds a likelihood of this size without scaling. */
typedef struct {
    long double mass, first[MAX_LABELS], second[MAX_LABELS];
} integral;

/* `log_volume` is the cell's, with positive parameters on the log scale. */
static void add_cell(integral *sums, const plain_family *family, const double *theta, double log_volume,
                     const double *values, size_t count) {
    double log_weight = log_volume + family->log_likelihood(theta, values, count);
    for (size_t i = 0; i < family->count; i++)
        log_weight += log_weak_prior(&family->parameters[i], theta[i]);
    long double weight = isfinite(log_weight) ? expl(log_weight) : 0;
    sums->mass += weight;
    for (size_t i = 0; i < family->count; i++) {
        sums->first[i] += weight * theta[i];
        sums->second[i] += weight * theta[i] * theta[i];
    }
}

static moments moments_of(const integral *sums) {
    moments exact;
    for (size_t i = 0; i < MAX_LABELS; i++) {
        exact.mean[i] = (double)(sums->first[i] / sums->mass);
        exact.var[i] = (double)(sums->second[i] / sums->mass) - exact.mean[i] * exact.mean[i];
    }
    return exact;
}

/* The midpoint rule, on a grid that is fine around `centre` and widens outwards. */
static moments integrate(const plain_family *family, const double *centre, const double *values,
                         size_t count) {
    size_t side = family->count == 3 ? 50 : 240;
    size_t cells = family->count == 3 ? side * side * side : side * side;
    integral sums = {0};
    for (size_t cell = 0; cell < cells; cell++) {
        double theta[MAX_LABELS] = {0};
        double log_volume = 0;
        for (size_t i = 0, rest = cell; i < family->count; i++, rest /= side) {
            double t = 9 * (((double)(rest % side) + 0.5) / (double)side - 0.5);
            double offset = 0.15 * sinh(t);
            theta[i] = family->parameters[i].positive ? centre[i] * exp(offset) : centre[i] + offset;
            log_volume += log(cosh(t));
        }
        add_cell(&sums, family, theta, log_volume, values, count);
    }
    return moments_of(&sums);
}

/* For a GPD whose shape is surely negative: over that, and the log of the gap from the largest excess to the
 * end of the support, in which the density is smooth. */
static moments integrate_bounded(const double *values, size_t count) {
    double largest = bd_largest(count, values);
    integral sums = {0};
    for (int i = 0; i < 200; i++) {
        for (int j = -300; j < 30; j++) {
            double shape = -0.005 * (i + 0.5); /* the model ends at -1 */
            double gap = exp(0.1 * j);
            add_cell(&sums, GPD, (double[MAX_LABELS]){-shape * (largest + gap), shape},
                     log(gap / (largest + gap)), values, count);
        }
    }
    return moments_of(&sums);
}

static moments estimate(const plain_family *family, const char *method, size_t seed, const double *values,
                        size_t count) {
    char options[64];
    snprintf(options, sizeof options, "\"method\": \"%s\", \"seed\": %zu", method, seed);
    model_rig rig = plain_fit(family, options, values, count);
    cr_expect_eq(status_of(&rig), BD_STATUS_OK, "%s by %s: status %d", family->model->name, method,
                 status_of(&rig));
    moments found = {0};
    rig.model->estimate(rig.options, rig.state, 0, found.mean, found.var);
    rig_close(&rig);
    return found;
}

static void expect_close(const plain_family *family, const char *method, moments found, moments exact,
                         double sd_error) {
    for (size_t i = 0; i < family->count; i++) {
        double off = (found.mean[i] - exact.mean[i]) / sqrt(exact.var[i]);
        double ratio = sqrt(found.var[i] / exact.var[i]);
        cr_expect(fabs(off) < 0.1 && fabs(ratio - 1) < sd_error,
                  "%s %s by %s: %.3f sd off, with %.3f of the sd", family->model->name,
                  family->parameters[i].label, method, off, ratio);
    }
}

static void check_record(const plain_family *family, const double *truth, size_t seed) {
    double values[SAMPLES];
    plain_simulate(family, truth, &(bd_random){seed}, values, SAMPLES);
    moments exact = integrate(family, truth, values, SAMPLES);
    expect_close(family, "laplace", estimate(family, "laplace", seed, values, SAMPLES), exact, 0.1);
    expect_close(family, "svi", estimate(family, "svi", seed, values, SAMPLES), exact, 0.1);
    expect_close(family, "mcmc", estimate(family, "mcmc", seed, values, SAMPLES), exact, 0.07);
}

Test(posterior, every_family_matches_numerical_integration) {
    for (const plain_family *family = PLAIN_FAMILIES; family < PLAIN_FAMILIES + FAMILY_COUNT; family++) {
        double truth[MAX_LABELS] = {0};
        for (size_t i = 0; i < family->count; i++)
            truth[i] = family->parameters[i].typical;
        for (size_t seed = 0; seed < study_size(2, 30); seed++)
            check_record(family, truth, seed);
    }
}

Test(posterior, so_do_bounded_tails) {
    for (size_t seed = 0; seed < study_size(2, 30); seed++) {
        check_record(GEV, (double[]){20, 1.5, -0.25}, seed);
        check_record(GPD, (double[]){1.5, -0.25}, seed);
    }
}

/* Excesses that crowd against their upper end: the density is highest on the edge of the support. */
Test(posterior, mcmc_has_an_answer_where_there_is_no_regular_mode) {
    double values[60];
    size_t count = sizeof values / sizeof *values;
    plain_simulate(GPD, (double[]){1.5, -1.6}, &(bd_random){1}, values, count);
    model_rig peak = plain_fit(GPD, "\"method\": \"map\"", values, count);
    cr_expect_neq(status_of(&peak), BD_STATUS_OK);
    rig_close(&peak);
    expect_close(GPD, "mcmc", estimate(GPD, "mcmc", 1, values, count), integrate_bounded(values, count),
                 0.07);
}

Test(posterior, mcmc_does_not_call_an_improper_posterior_ok) {
    double values[30];
    for (size_t i = 0; i < 30; i++) /* with so many ties, a scale of 0 has infinite mass */
        values[i] = i < 27 ? 5 : (double)i;
    model_rig rig = plain_fit(&PLAIN_FAMILIES[3], "\"method\": \"mcmc\"", values, 30);
    cr_expect_neq(status_of(&rig), BD_STATUS_OK);
    rig_close(&rig);
}

Test(posterior, the_same_seed_gives_the_same_answer_and_another_does_not) {
    double values[40];
    plain_simulate(GEV, (double[]){20, 1.5, 0.1}, &(bd_random){1}, values, 40);
    static const char *const METHODS[] = {"svi", "mcmc"};
    for (size_t i = 0; i < 2; i++) {
        moments first = estimate(GEV, METHODS[i], 7, values, 40);
        moments again = estimate(GEV, METHODS[i], 7, values, 40);
        cr_expect_arr_eq(&first, &again, sizeof first, "%s", METHODS[i]);
        cr_expect_neq(first.mean[2], estimate(GEV, METHODS[i], 8, values, 40).mean[2], "%s", METHODS[i]);
    }
}

Test(posterior, svi_on_minibatches_agrees_with_the_mode_of_a_large_sample) {
    enum { MANY = 40000 };
    static double values[MANY];
    plain_simulate(GEV, (double[]){20, 1.5, 0.1}, &(bd_random){1}, values, MANY);
    moments found[2];
    static const char *const OPTIONS[] = {"\"method\": \"map\", \"keep\": 40000",
                                          "\"method\": \"svi\", \"keep\": 40000"};
    for (size_t i = 0; i < 2; i++) {
        model_rig rig = plain_fit(GEV, OPTIONS[i], values, MANY);
        cr_expect_eq(status_of(&rig), BD_STATUS_OK);
        rig.model->estimate(rig.options, rig.state, 0, found[i].mean, found[i].var);
        rig_close(&rig);
    }
    expect_close(GEV, "svi", found[1], found[0], 0.1);
}
