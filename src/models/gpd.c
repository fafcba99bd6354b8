/* The generalised Pareto distribution of an excess: F = 1 - exp(-y), for the reduced variate y. */
#include "models/refit/extreme.h"
#include "models/refit/refit.h"

BD_INLINE bd_loss term(const void *constants, double x) {
    const bd_extreme *at = constants;
    double z = x * at->inverse_scale;
    bd_loss all = bd_locate(bd_extreme_loss(at, bd_reduce(at, z), 0), z, at->inverse_scale);
    return (bd_loss){all.value, .g0 = all.g1, .g1 = all.g2, .h00 = all.h11, .h10 = all.h21, .h11 = all.h22};
}

BD_KERNEL static bd_loss loss(const double *u, const bd_samples *samples, bd_derivatives order) {
    bd_extreme at = bd_extreme_at(0, u[0], u[1]);
    bd_loss sum = bd_sum(term, &at, samples, order);
    sum.value += samples->total * u[0];
    sum.g0 += samples->total;
    return sum;
}

/* By L-moments (Hosking and Wallis 1987). */
static void start(const bd_statistics *statistics, double *u) {
    u[1] = 2 - statistics->mean / statistics->l_scale;
    u[0] = log(statistics->mean * (1 - u[1]));
}

static double cdf(const double *u, double x) {
    return -expm1(-bd_reduced_variate(x * exp(-u[0]), u[1]));
}

static double quantile(const double *u, double p) {
    return exp(u[0]) * bd_unreduce(-log1p(-p), u[1]);
}

static bd_moments moments(const double *u) {
    double mean = u[1] < 0.5 ? exp(u[0]) / (1 - u[1]) : NAN;
    return (bd_moments){mean, mean / sqrt(1 - 2 * u[1])};
}

static bd_status judge(const double *u) {
    return bd_judge_tail(u[1]);
}

static const bd_family family = {
    .count = 2,
    .parameters = {{.label = "scale", .kind = BD_SCALE}, {BD_TAIL_SHAPE}},
    .sampling = BD_SAMPLE_EXCESSES,
    .loss = loss,
    .start = start,
    .cdf = cdf,
    .quantile = quantile,
    .moments = moments,
    .restart_count = 3,
    .restarts = {1, 0, -0.5},
    .judge = judge,
};

const bd_model bd_model_gpd = BD_REFIT_MODEL("gpd", &family);
