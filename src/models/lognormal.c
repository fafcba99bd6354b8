/* The lognormal distribution: the log of a sample is normal, around the log of the median. */
#include "math/special.h"
#include "models/refit/kernel.h"
#include "models/refit/refit.h"

typedef struct {
    double log_median, inverse_log_sd;
} lognormal;

BD_INLINE bd_loss term(const void *constants, double x) {
    const lognormal *at = constants;
    double log_x = bd_vector_log(x), z = (log_x - at->log_median) * at->inverse_log_sd;
    bd_standard_loss f = {.value = z * z / 2 + log_x + BD_HALF_LOG_TWO_PI, .z = z, .zz = 1};
    return bd_locate(f, z, at->inverse_log_sd);
}

BD_KERNEL static bd_loss loss(const double *u, const bd_samples *samples, bd_derivatives order) {
    lognormal at = {u[0], exp(-u[1])};
    return bd_add_log_scale(bd_sum(term, &at, samples, order), u[1], samples);
}

static void start(const bd_statistics *statistics, double *u) {
    u[0] = statistics->log_mean;
    u[1] = log(statistics->log_sd);
}

static double cdf(const double *u, double x) {
    return bd_normal_cdf((log(x) - u[0]) * exp(-u[1]));
}

static double quantile(const double *u, double p) {
    return exp(u[0] + exp(u[1]) * bd_normal_quantile(p));
}

static bd_moments moments(const double *u) {
    double log_variance = exp(2 * u[1]), mean = exp(u[0] + log_variance / 2);
    return (bd_moments){mean, mean * sqrt(expm1(log_variance))};
}

static const bd_family family = {
    .count = 2,
    .parameters = {{.label = "median", .kind = BD_SCALE}, {.label = "log_sd", .kind = BD_POSITIVE_SHAPE}},
    .sampling = BD_SAMPLE_POSITIVE,
    .loss = loss,
    .start = start,
    .cdf = cdf,
    .quantile = quantile,
    .moments = moments,
};

const bd_model bd_model_lognormal = BD_REFIT_MODEL("lognormal", &family);
