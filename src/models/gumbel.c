/* The Gumbel distribution, a GEV of shape 0: F = exp(-exp(-z)). */
#include "models/refit/kernel.h"
#include "models/refit/refit.h"

typedef struct {
    double loc, inverse_scale;
} gumbel;

BD_INLINE bd_loss term(const void *constants, double x) {
    const gumbel *at = constants;
    double z = (x - at->loc) * at->inverse_scale, decay = bd_exp(-z);
    return bd_locate((bd_standard_loss){.value = z + decay, .z = 1 - decay, .zz = decay}, z,
                     at->inverse_scale);
}

BD_KERNEL static bd_loss loss(const double *u, const bd_samples *samples, bd_derivatives order) {
    gumbel at = {u[0], exp(-u[1])};
    return bd_add_log_scale(bd_sum(term, &at, samples, order), u[1], samples);
}

static void start(const bd_statistics *statistics, double *u) {
    double scale = statistics->l_scale / M_LN2;
    u[0] = statistics->mean - BD_EULER * scale;
    u[1] = log(scale);
}

static double cdf(const double *u, double x) {
    return exp(-exp((u[0] - x) * exp(-u[1])));
}

static double quantile(const double *u, double p) {
    return u[0] - exp(u[1]) * log(-log(p));
}

static bd_moments moments(const double *u) {
    double scale = exp(u[1]);
    return (bd_moments){u[0] + BD_EULER * scale, M_PI / sqrt(6) * scale};
}

static const bd_family family = {
    .count = 2,
    .parameters = {{.label = "loc", .kind = BD_LOCATION}, {.label = "scale", .kind = BD_SCALE}},
    .sampling = BD_SAMPLE_MAXIMA,
    .loss = loss,
    .start = start,
    .cdf = cdf,
    .quantile = quantile,
    .moments = moments,
};

const bd_model bd_model_gumbel = BD_REFIT_MODEL("gumbel", &family);
