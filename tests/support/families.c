#include "support/families.h"

#include <criterion/criterion.h>
#include <math.h>

extern const bd_model bd_model_gev, bd_model_gumbel, bd_model_gpd, bd_model_student_t, bd_model_weibull,
    bd_model_gamma;

static double exponential(bd_random *random) {
    return -log(bd_random_uniform(random));
}

static double gev_likelihood(const double *theta, const double *values, size_t count) {
    double sum = -(double)count * log(theta[1]);
    for (size_t i = 0; i < count && isfinite(sum); i++) {
        double log_t = -log1p(theta[2] * (values[i] - theta[0]) / theta[1]) / theta[2];
        sum += (1 + theta[2]) * log_t - exp(log_t);
    }
    return sum;
}

static double gumbel_simulate(const double *theta, bd_random *random) {
    return theta[0] - theta[1] * log(exponential(random));
}

static double gev_simulate(const double *theta, bd_random *random) {
    if (theta[2] == 0)
        return gumbel_simulate(theta, random);
    return theta[0] + theta[1] * (pow(exponential(random), -theta[2]) - 1) / theta[2];
}

static double gumbel_likelihood(const double *theta, const double *values, size_t count) {
    return gev_likelihood((double[]){theta[0], theta[1], 1e-30}, values, count);
}

static double gpd_likelihood(const double *theta, const double *values, size_t count) {
    double logs = 0;
    for (size_t i = 0; i < count; i++)
        logs += log1p(theta[1] * values[i] / theta[0]);
    return -(double)count * log(theta[0]) - (1 + 1 / theta[1]) * logs;
}

static double gpd_simulate(const double *theta, bd_random *random) {
    return theta[0] * expm1(theta[1] * exponential(random)) / theta[1];
}

static double student_likelihood(const double *theta, const double *values, size_t count) {
    double df = theta[2];
    double sum = (double)count * (lgamma((df + 1) / 2) - lgamma(df / 2) - log(sqrt(M_PI * df) * theta[1]));
    for (size_t i = 0; i < count; i++) {
        double z = (values[i] - theta[0]) / theta[1];
        sum -= (df + 1) / 2 * log1p(z * z / df);
    }
    return sum;
}

static double student_simulate(const double *theta, bd_random *random) {
    double precision = bd_random_gamma(random, theta[2] / 2) / (theta[2] / 2);
    return theta[0] + theta[1] * bd_random_normal(random) / sqrt(precision);
}

static double weibull_likelihood(const double *theta, const double *values, size_t count) {
    double sum = (double)count * log(theta[0] / theta[1]);
    for (size_t i = 0; i < count; i++)
        sum += (theta[0] - 1) * log(values[i] / theta[1]) - pow(values[i] / theta[1], theta[0]);
    return sum;
}

static double weibull_simulate(const double *theta, bd_random *random) {
    return theta[1] * pow(exponential(random), 1 / theta[0]);
}

static double gamma_likelihood(const double *theta, const double *values, size_t count) {
    double sum = -(double)count * (lgamma(theta[0]) + theta[0] * log(theta[1]));
    for (size_t i = 0; i < count; i++)
        sum += (theta[0] - 1) * log(values[i]) - values[i] / theta[1];
    return sum;
}

static double gamma_simulate(const double *theta, bd_random *random) {
    return theta[1] * bd_random_gamma(random, theta[0]);
}

// clang-format off
#define LOC   {"loc",   false, 20,  1,   0, 0}
#define SCALE {"scale", true,  1.5, 0.5, 0, 0}
#define TAIL  {"shape", false, 0.1, 0.3, 0, 0.3}
#define POWER {"shape", true,  2,   0.5, 0, 0}
#define DF    {"df",    true,  4,   0.7, 8, 1.2}

const plain_family PLAIN_FAMILIES[FAMILY_COUNT] = {
    {&bd_model_gev,       "",                  3, {LOC, SCALE, TAIL}, gev_likelihood,     gev_simulate},
    {&bd_model_gumbel,    "",                  2, {LOC, SCALE},       gumbel_likelihood,  gumbel_simulate},
    {&bd_model_gpd,       "\"threshold\": 0,", 2, {SCALE, TAIL},      gpd_likelihood,     gpd_simulate},
    {&bd_model_student_t, "",                  3, {LOC, SCALE, DF},   student_likelihood, student_simulate},
    {&bd_model_weibull,   "",                  2, {POWER, SCALE},     weibull_likelihood, weibull_simulate},
    {&bd_model_gamma,     "",                  2, {POWER, SCALE},     gamma_likelihood,   gamma_simulate},
};
// clang-format on

double plain_offset(const plain_parameter *parameter, double offset) {
    return parameter->positive ? parameter->typical * exp(offset) : parameter->typical + offset;
}

void plain_simulate(const plain_family *family, const double *theta, bd_random *random, double *values,
                    size_t count) {
    for (size_t i = 0; i < count; i++)
        values[i] = family->simulate(theta, random);
}

model_rig plain_fit(const plain_family *family, const char *options, const double *values, size_t count) {
    model_rig rig = rig_open(family->model, "{%s %s}", family->needs, options);
    cr_assert_not_null(rig.state, "%s", rig.error.message);
    bool accepted = true; /* Criterion's assertions are too slow for one a reading */
    for (size_t i = 0; i < count && accepted; i++)
        accepted = rig_observe(&rig, (bd_reading){.value = values[i], .time_s = (double)i});
    cr_assert(accepted, "%s", rig.error.message);
    rig_refit(&rig);
    return rig;
}

bd_status status_of(const model_rig *rig) {
    const char *message = NULL;
    return rig->model->status(rig->options, rig->state, &message);
}

void draws_of(const model_rig *rig, bd_random *random, size_t count, double *draws) {
    atomic_bool cancel = false;
    bd_error error = {0};
    cr_assert(rig->model->draw(rig->options, rig->state, 0, random, count, draws, &cancel, &error), "%s",
              error.message);
}
