/* The gamma distribution: the density goes as x^(shape - 1) exp(-x / scale).
 *
 * The loss is written in the ratio of x to the mean, shape * scale. In the usual form, terms of the size
 * of the shape cancel, and tightly clustered samples have shapes in the millions. */
#include "math/special.h"
#include "models/refit/kernel.h"
#include "models/refit/refit.h"

typedef struct {
    double shape, inverse_mean;
} gamma_constants;

BD_INLINE bd_loss term(const void *constants, double x) {
    const gamma_constants *at = constants;
    double ratio = x * at->inverse_mean, log_ratio = bd_vector_log(ratio);
    return (bd_loss){.value = at->shape * (ratio - 1 - log_ratio) + log_ratio,
                     .g0 = -at->shape * log_ratio,
                     .g1 = at->shape * (1 - ratio)};
}

/* log gamma(a) + a - a log a, with its derivatives by log a; for a large a, by Stirling's series. */
static bd_loss stirling_rest(double a, double log_a, bd_derivatives order) {
    if (a > 200) {
        double first = 1 / (12 * a), third = 1 / (360 * a * a * a);
        return (bd_loss){BD_HALF_LOG_TWO_PI - log_a / 2 + first - third, .g0 = 3 * third - first - 0.5,
                         .h00 = first - 9 * third};
    }
    bd_loss rest = {.value = bd_log_gamma(a) + a - a * log_a};
    if (order >= BD_GRADIENT)
        rest.g0 = a * (bd_digamma(a) - log_a);
    if (order >= BD_HESSIAN)
        rest.h00 = rest.g0 + a * (a * bd_trigamma(a) - 1);
    return rest;
}

BD_KERNEL static bd_loss loss(const double *u, const bd_samples *samples, bd_derivatives order) {
    gamma_constants at = {exp(u[0]), exp(-u[0] - u[1])};
    bd_loss sum = bd_sum(term, &at, samples, order), rest = stirling_rest(at.shape, u[0], order);
    sum.value += samples->total * (rest.value + u[0] + u[1]);
    sum.h10 = samples->total * at.shape;
    sum.h00 = sum.h10 + sum.g0 + samples->total * rest.h00;
    sum.h11 = sum.h10 - sum.g1;
    sum.g0 += samples->total * rest.g0;
    return sum;
}

/* Thom's (1958) approximation to the estimate, with a floor where the difference of logs has cancelled. */
static void start(const bd_statistics *statistics, double *u) {
    double gap = fmax(log(statistics->mean) - statistics->log_mean, 1e-16);
    u[0] = log((1 + sqrt(1 + 4 * gap / 3)) / (4 * gap));
    u[1] = log(statistics->mean) - u[0];
}

static double cdf(const double *u, double x) {
    return bd_gamma_cdf(x * exp(-u[1]), exp(u[0]));
}

static double quantile(const double *u, double p) {
    return exp(u[1]) * bd_gamma_quantile(p, exp(u[0]));
}

static bd_moments moments(const double *u) {
    return (bd_moments){exp(u[0] + u[1]), exp(u[0] / 2 + u[1])};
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

const bd_model bd_model_gamma = BD_REFIT_MODEL("gamma", &family);
