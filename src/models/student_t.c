/* Student's t with a location and a scale: the density goes as (1 + z^2 / df)^-((df + 1) / 2). */
#include "math/special.h"
#include "models/refit/kernel.h"
#include "models/refit/refit.h"

typedef struct {
    double loc, inverse_scale, df, inverse_df;
} student;

BD_INLINE bd_loss term(const void *constants, double x) {
    const student *at = constants;
    double z = (x - at->loc) * at->inverse_scale, ratio = z * z * at->inverse_df;
    double log_term = bd_log1p(ratio), core = 1 / (1 + ratio), tail = ratio * core;
    double power = (at->df + 1) / 2, pull = (1 + at->inverse_df) * core;
    bd_standard_loss f = {.value = power * log_term,
                          .z = pull * z,
                          .s = at->df / 2 * log_term - power * tail,
                          .zz = pull * (core - tail),
                          .zs = z * (pull * tail - core * at->inverse_df),
                          .ss = at->df / 2 * log_term - tail * (at->df - power * core)};
    return bd_locate(f, z, at->inverse_scale);
}

/* Minus the log of the density's constant factor. The gamma functions cancel for a large df. */
static bd_loss normaliser(double df, bd_derivatives order) {
    if (df > 500) {
        double first = 1 / (4 * df), third = 1 / (24 * df * df * df);
        return (bd_loss){BD_HALF_LOG_TWO_PI + first - third, .g2 = 3 * third - first,
                         .h22 = first - 9 * third};
    }
    double half = df / 2;
    bd_loss constant = {.value = bd_log_gamma(half) - bd_log_gamma(half + 0.5) + log(M_PI * df) / 2};
    if (order >= BD_GRADIENT)
        constant.g2 = half * (bd_digamma(half) - bd_digamma(half + 0.5)) + 0.5;
    if (order >= BD_HESSIAN)
        constant.h22 = constant.g2 - 0.5 + half * half * (bd_trigamma(half) - bd_trigamma(half + 0.5));
    return constant;
}

BD_KERNEL static bd_loss loss(const double *u, const bd_samples *samples, bd_derivatives order) {
    student at = {u[0], exp(-u[1]), exp(u[2]), exp(-u[2])};
    bd_loss sum = bd_sum(term, &at, samples, order), constant = normaliser(at.df, order);
    sum.value += samples->total * constant.value;
    sum.g2 += samples->total * constant.g2;
    sum.h22 += samples->total * constant.h22;
    return bd_add_log_scale(sum, u[1], samples);
}

/* From the quartiles, for there may be no moments. Those of t with 4 degrees lie 1.48 apart. */
static void start(const bd_statistics *statistics, double *u) {
    u[0] = statistics->median;
    u[1] = log(statistics->quartile_gap / 1.48);
    u[2] = log(4);
}

static double cdf(const double *u, double x) {
    return bd_student_cdf((x - u[0]) * exp(-u[1]), exp(u[2]));
}

static double quantile(const double *u, double p) {
    return u[0] + exp(u[1]) * bd_student_quantile(p, exp(u[2]));
}

static bd_moments moments(const double *u) {
    double df = exp(u[2]);
    return df > 2 ? (bd_moments){u[0], exp(u[1]) * sqrt(df / (df - 2))} : (bd_moments){NAN, NAN};
}

static bd_status judge(const double *u) {
    return u[2] > log(1e5) ? BD_STATUS_NORMAL_LIMIT : BD_STATUS_OK;
}

static const bd_family family = {
    .count = 3,
    .parameters = {{.label = "loc", .kind = BD_LOCATION},
                   {.label = "scale", .kind = BD_SCALE},
                   {"df", BD_POSITIVE_SHAPE, {3 * M_LN2, 1.2}}},
    .sampling = BD_SAMPLE_REAL,
    .loss = loss,
    .start = start,
    .cdf = cdf,
    .quantile = quantile,
    .moments = moments,
    .restart_count = 2,
    .restarts = {-0.3, 4},
    .takes_outliers = true,
    .judge = judge,
    .limit = 23, /* a df of 1e10: normal to ten digits, yet the slope by df is still above rounding */
};

const bd_model bd_model_student_t = BD_REFIT_MODEL("student_t", &family);
