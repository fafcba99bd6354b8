/* The Weibull distribution: F = 1 - exp(-(x / scale)^shape). */
#include "math/special.h"
#include "models/refit/kernel.h"
#include "models/refit/refit.h"

typedef struct {
    double shape, log_shape, log_scale;
} weibull;

BD_INLINE bd_loss term(const void *constants, double x) {
    const weibull *at = constants;
    double log_x = bd_vector_log(x), y = at->shape * (log_x - at->log_scale), hazard = bd_exp(y);
    double stretch = hazard - 1 + y * hazard;
    return (bd_loss){.value = hazard - y + log_x - at->log_shape,
                     .g0 = y * (hazard - 1) - 1,
                     .g1 = at->shape * (1 - hazard),
                     .h00 = y * stretch,
                     .h10 = -at->shape * stretch,
                     .h11 = at->shape * at->shape * hazard};
}

BD_KERNEL static bd_loss loss(const double *u, const bd_samples *samples, bd_derivatives order) {
    weibull at = {exp(u[0]), u[0], u[1]};
    return bd_sum(term, &at, samples, order);
}

/* Minus the log of a sample is Gumbel, with scale 1 / shape. */
static void start(const bd_statistics *statistics, double *u) {
    double shape = M_PI / sqrt(6) / statistics->log_sd;
    u[0] = log(shape);
    u[1] = statistics->log_mean + BD_EULER / shape;
}

static double cdf(const double *u, double x) {
    return -expm1(-exp(exp(u[0]) * (log(x) - u[1])));
}

static double quantile(const double *u, double p) {
    return exp(u[1] + log(-log1p(-p)) * exp(-u[0]));
}

/* For a large shape the gamma functions cancel, and the sd is that of the Gumbel limit. */
static bd_moments moments(const double *u) {
    double power = exp(-u[0]), first = bd_log_gamma(1 + power), mean = exp(u[1] + first);
    if (power < 1e-5)
        return (bd_moments){mean, mean * power * M_PI / sqrt(6)};
    return (bd_moments){mean, mean * sqrt(expm1(bd_log_gamma(1 + 2 * power) - 2 * first))};
}

static const bd_family family = {
    .count = 2,
    .parameters = {{.label = "shape", .kind = BD_POSITIVE_SHAPE}, {.label = "scale", .kind = BD_SCALE}},
    .sampling = BD_SAMPLE_POSITIVE,
    .loss = loss,
    .start = start,
    .cdf = cdf,
    .quantile = quantile,
    .moments = moments,
};

const bd_model bd_model_weibull = BD_REFIT_MODEL("weibull", &family);
