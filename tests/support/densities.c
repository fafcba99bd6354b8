#include "support/densities.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define LOG_ROOT_2PI 0.9189385332046727

static void give(double *gradient, double first, double second) {
    if (gradient) {
        gradient[0] = first;
        gradient[1] = second;
    }
}

/* Standardised, the coordinates are an AR(1) series. */
static double correlated_cost(void *context, const double *x, double *gradient, bd_matrix *hessian) {
    (void)context;
    static const double CORRELATIONS[] = {0, 0.99, -0.5, 0.8};
    bd_matrix curvature = {0};
    double offset[BD_MAX_DIM];
    bd_add_scaled(4, x, -1, CORRELATED.mean, offset);
    for (size_t i = 0; i < 4; i++) {
        double innovation[BD_MAX_DIM] = {0};
        innovation[i] = 1 / CORRELATED.sd[i];
        if (i > 0)
            innovation[i - 1] = -CORRELATIONS[i] / CORRELATED.sd[i - 1];
        bd_matrix_add_outer(4, &curvature, 1 / (1 - pow(CORRELATIONS[i], 2)), innovation, innovation);
    }
    if (gradient)
        bd_matrix_apply(4, &curvature, offset, gradient);
    if (hessian)
        *hessian = curvature;
    return bd_matrix_quadratic(4, &curvature, offset) / 2;
}

const known_density CORRELATED = {
    .name = "correlated",
    .objective = {.dim = 4, .cost = correlated_cost, .has_hessian = true},
    .mode = {1, -2, 0.5, 3},
    .mean = {1, -2, 0.5, 3},
    .sd = {1, 0.001, 10, 0.1},
    .log_mass = 4 * LOG_ROOT_2PI - 9.520939709, /* log(0.001) + log(0.0199 * 0.75 * 0.36) / 2 */
};

static double skewed_cost(void *context, const double *x, double *gradient, bd_matrix *hessian) {
    (void)context;
    double gap = x[1] - x[0];
    give(gradient, exp(x[0]) - 2 - gap, gap);
    if (hessian)
        *hessian = (bd_matrix){{{exp(x[0]) + 1}, {-1, 1}}};
    return exp(x[0]) - 2 * x[0] + gap * gap / 2;
}

const known_density SKEWED = {
    .name = "skewed",
    .objective = {.dim = 2, .cost = skewed_cost, .has_hessian = true},
    .start = {4, -3},
    .mode = {M_LN2, M_LN2},
    .mean = {0.422784335, 0.422784335}, /* digamma(2) */
    .sd = {0.803077871, 1.282549830},   /* from trigamma(2) */
    .log_mass = LOG_ROOT_2PI,
};

static double banana_cost(void *context, const double *x, double *gradient, bd_matrix *hessian) {
    (void)context, (void)hessian;
    double gap = (x[1] - x[0] * x[0]) / 0.5;
    give(gradient, x[0] - 4 * gap * x[0], 2 * gap);
    return (x[0] * x[0] + gap * gap) / 2;
}

const known_density BANANA = {
    .name = "banana",
    .objective = {.dim = 2, .cost = banana_cost},
    .start = {-3, 1},
    .mean = {0, 1},
    .sd = {1, 1.5},
    .log_mass = 2 * LOG_ROOT_2PI - M_LN2,
};

static double walled_cost(void *context, const double *x, double *gradient, bd_matrix *hessian) {
    (void)context, (void)hessian;
    double height = x[1] - 2 * x[0];
    give(gradient, x[0] - 2 * (1 - 5 / height), 1 - 5 / height);
    return x[0] * x[0] / 2 + height - 5 * log(height); /* NaN beyond the wall */
}

const known_density WALLED = {
    .name = "walled",
    .objective = {.dim = 2, .cost = walled_cost},
    .start = {-20, 30},
    .mode = {0, 5},
    .mean = {0, 6},
    .sd = {1, 3.162277660},
    .log_mass = LOG_ROOT_2PI + 4.787491743, /* log(5!) */
};

static double pole_cost(void *context, const double *x, double *gradient, bd_matrix *hessian) {
    (void)context, (void)hessian;
    if (x[0] <= 0 || x[1] <= 0)
        return INFINITY;
    give(gradient, 1 + 0.3 / x[0], 1 + 0.3 / x[1]);
    return x[0] + x[1] + 0.3 * log(x[0] * x[1]);
}

const known_density POLE = {
    .name = "pole",
    .objective = {.dim = 2, .cost = pole_cost},
    .start = {1, 2},
    .mean = {0.7, 0.7},
    .sd = {0.836660027, 0.836660027},
    .log_mass = 0.521734493, /* 2 lgamma(0.7) */
};

const known_density *const REGULAR[REGULAR_DENSITIES] = {&CORRELATED, &SKEWED, &BANANA, &WALLED};

const atomic_bool CANCELLED = true;

static double differenced_cost(void *context, const double *x, double *gradient, bd_matrix *hessian) {
    const double step = 1e-5;
    const bd_objective *plain = context;
    for (size_t i = 0; hessian && i < plain->dim; i++) {
        double gradients[2][BD_MAX_DIM] = {{0}};
        for (size_t side = 0; side < 2; side++) {
            double moved[BD_MAX_DIM];
            memcpy(moved, x, plain->dim * sizeof *x);
            moved[i] += side ? step : -step;
            plain->cost(plain->context, moved, gradients[side], NULL);
        }
        for (size_t j = 0; j < plain->dim; j++)
            hessian->at[i][j] = (gradients[1][j] - gradients[0][j]) / (2 * step);
    }
    return plain->cost(plain->context, x, gradient, NULL);
}

bd_mode mode_of(const bd_objective *objective, const double *start, const bd_matrix *covariance) {
    bd_objective plain = *objective;
    bd_objective differenced = {.dim = plain.dim,
                                .context = &plain,
                                .cost = differenced_cost,
                                .has_hessian = true,
                                .cancel = plain.cancel};
    return bd_find_mode(plain.has_hessian ? &plain : &differenced, start, covariance);
}

bd_gaussian laplace_of(const bd_objective *objective, const double *start) {
    bd_mode mode = mode_of(objective, start, NULL);
    bd_gaussian laplace;
    cr_assert(mode.regular && bd_gaussian_set(&laplace, objective->dim, mode.x, &mode.covariance));
    return laplace;
}

void expect_moments(const known_density *density, const bd_draws *draws, double mean_error, double sd_error) {
    double mean[BD_MAX_DIM];
    bd_matrix covariance;
    bd_draws_moments(draws, mean, &covariance);
    for (size_t i = 0; i < draws->dim; i++) {
        double off = (mean[i] - density->mean[i]) / density->sd[i];
        double ratio = sqrt(covariance.at[i][i]) / density->sd[i];
        cr_expect(fabs(off) < mean_error, "%s: mean %zu is %g sd off", density->name, i, off);
        cr_expect(fabs(ratio - 1) < sd_error, "%s: sd %zu is %g of the truth", density->name, i, ratio);
    }
}

/* (exp(shape * y) - 1) / shape */
static double stretch(double y, double shape) {
    return shape == 0 ? y : expm1(shape * y) / shape;
}

maxima maxima_simulate(size_t count, double shape, bd_random *random) {
    maxima sample = {.count = count, .values = calloc(count, sizeof(double)), .shape_sd = INFINITY};
    cr_assert_not_null(sample.values);
    for (size_t i = 0; i < count; i++)
        sample.values[i] = stretch(-log(-log(bd_random_uniform(random))), shape);
    return sample;
}

double maxima_level(const void *period, const double *x) {
    return x[0] + exp(x[1]) * stretch(-log(-log1p(-1 / *(const double *)period)), x[2]);
}

/* Of every `stride`-th value from `first`, scaled up to the whole sample. */
static double strided_cost(const maxima *sample, const double *x, size_t first, size_t stride,
                           double *gradient) {
    double scale = exp(x[1]);
    double shape = x[2];
    double weight = (double)stride;
    double cost = pow(shape / sample->shape_sd, 2) / 2;
    double sums[3] = {0, 0, shape / pow(sample->shape_sd, 2)};
    for (size_t i = first; i < sample->count && isfinite(cost); i += stride) {
        double z = (sample->values[i] - x[0]) / scale;
        double y = shape == 0 ? z : log1p(shape * z) / shape;
        double tail = exp(-y);
        cost += weight * (x[1] + (1 + shape) * y + tail);
        double by_y = 1 + shape - tail;
        double y_by_z = 1 / (1 + shape * z);
        double y_by_shape = fabs(shape) < 1e-7 ? -z * z / 2 : (z * y_by_z - y) / shape;
        double terms[3] = {-by_y * y_by_z / scale, 1 - by_y * y_by_z * z, y + by_y * y_by_shape};
        bd_add_scaled(3, sums, weight, terms, sums);
    }
    if (gradient)
        memcpy(gradient, sums, sizeof sums);
    return cost;
}

static double maxima_cost(void *sample, const double *x, double *gradient, bd_matrix *hessian) {
    for (size_t i = 0; hessian && i < 3; i++) { /* stands in for an analytic one */
        double moved[2][3] = {{x[0], x[1], x[2]}, {x[0], x[1], x[2]}};
        double slopes[2][3];
        for (size_t side = 0; side < 2; side++) {
            moved[side][i] += side ? 1e-5 : -1e-5;
            strided_cost(sample, moved[side], 0, 1, slopes[side]);
        }
        for (size_t j = 0; j < 3; j++)
            hessian->at[i][j] = (slopes[1][j] - slopes[0][j]) / 2e-5;
    }
    return strided_cost(sample, x, 0, 1, gradient);
}

static double maxima_batch_cost(void *context, const double *x, size_t batch, double *gradient) {
    const maxima *sample = context;
    for (size_t i = 0; i < sample->count; i++)
        if (x[2] * (sample->values[i] - x[0]) <= -exp(x[1]))
            return INFINITY;
    return strided_cost(sample, x, batch, sample->count / MAXIMA_BATCH, gradient);
}

bd_objective maxima_objective(maxima *sample) {
    return (bd_objective){.dim = 3,
                          .context = sample,
                          .cost = maxima_cost,
                          .has_hessian = true,
                          .batches = sample->count / MAXIMA_BATCH,
                          .batch_cost = maxima_batch_cost};
}

size_t study_size(size_t usual, size_t full) {
    return getenv("BAYESD_LONG") ? full : usual;
}
