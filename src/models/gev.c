/* The generalised extreme-value distribution: F = exp(-exp(-y)), for the reduced variate y. */
#include "math/special.h"
#include "models/refit/extreme.h"
#include "models/refit/refit.h"

BD_INLINE bd_loss term(const void *constants, double x) {
    const bd_extreme *at = constants;
    double z = (x - at->loc) * at->inverse_scale;
    bd_standard_loss y = bd_reduce(at, z);
    return bd_locate(bd_extreme_loss(at, y, bd_exp(-y.value)), z, at->inverse_scale);
}

BD_KERNEL static bd_loss loss(const double *u, const bd_samples *samples, bd_derivatives order) {
    bd_extreme at = bd_extreme_at(u[0], u[1], u[2]);
    return bd_add_log_scale(bd_sum(term, &at, samples, order), u[1], samples);
}

/* By L-moments (Hosking, Wallis and Wood 1985), whose k is minus the shape. */
static void start(const bd_statistics *statistics, double *u) {
    double c = 2 / (3 + statistics->l_skew) - M_LN2 / log(3);
    double k = c * (7.8590 + 2.9554 * c);
    k = fabs(k) < 1e-6 ? 1e-6 : k;
    double gamma = exp(bd_log_gamma(1 + k));
    double scale = statistics->l_scale * k / (-expm1(-k * M_LN2) * gamma);
    u[0] = statistics->mean - scale * (1 - gamma) / k;
    u[1] = log(scale);
    u[2] = -k;
}

static double cdf(const double *u, double x) {
    return exp(-exp(-bd_reduced_variate((x - u[0]) * exp(-u[1]), u[2])));
}

static double quantile(const double *u, double p) {
    return u[0] + exp(u[1]) * bd_unreduce(-log(-log(p)), u[2]);
}

/* Through the logs of gamma(1 - shape) and gamma(1 - 2 shape), which cancel too much at a shape of 0. */
static bd_moments moments(const double *u) {
    double shape = fabs(u[2]) < 1e-5 ? 1e-5 : u[2], scale = exp(u[1]);
    if (shape >= 0.5)
        return (bd_moments){NAN, NAN};
    double first = bd_log_gamma(1 - shape), second = bd_log_gamma(1 - 2 * shape);
    return (bd_moments){u[0] + scale * expm1(first) / shape,
                        scale * exp(first) * sqrt(expm1(second - 2 * first)) / fabs(shape)};
}

static bd_status judge(const double *u) {
    return bd_judge_tail(u[2]);
}

static const bd_family family = {
    .count = 3,
    .parameters = {{.label = "loc", .kind = BD_LOCATION},
                   {.label = "scale", .kind = BD_SCALE},
                   {BD_TAIL_SHAPE}},
    .sampling = BD_SAMPLE_MAXIMA,
    .loss = loss,
    .start = start,
    .cdf = cdf,
    .quantile = quantile,
    .moments = moments,
    .restart_count = 3,
    .restarts = {0.8, 0, -0.5},
    .judge = judge,
};

const bd_model bd_model_gev = BD_REFIT_MODEL("gev", &family);
