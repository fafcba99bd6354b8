/* What a family of distributions gives to the machinery that refits it.
 *
 * A family sees standardised samples, and its parameters `u` unconstrained: the log of each positive one.
 * It needs no notion of units, priors, methods or the lower tail. */
#ifndef BD_MODELS_REFIT_FAMILY_H
#define BD_MODELS_REFIT_FAMILY_H

#include "models/model.h"

enum { BD_MAX_PARAMETERS = 3 };

typedef enum {
    BD_LOCATION,       /* moves with the readings' offset and unit */
    BD_SCALE,          /* positive; moves with their unit */
    BD_REAL_SHAPE,     /* unit-free */
    BD_POSITIVE_SHAPE, /* unit-free */
} bd_kind;

/* A normal distribution over one entry of `u`. An sd of 0 stands for a flat one. */
typedef struct {
    double mean, sd;
} bd_normal_prior;

typedef struct {
    const char *label;
    bd_kind kind;
    bd_normal_prior weak; /* the default prior; only a shape may have one that is not flat */
} bd_parameter;

typedef enum {
    BD_SAMPLE_REAL,     /* each reading */
    BD_SAMPLE_POSITIVE, /* each reading, which must be above 0 */
    BD_SAMPLE_MAXIMA,   /* each reading, or each block's largest */
    BD_SAMPLE_EXCESSES, /* how far readings go beyond a threshold */
} bd_sampling;

typedef struct {
    const double *x, *weight;
    size_t count;
    double total; /* of the weights */
} bd_samples;

/* Minus a log density, with its derivatives by u: g1 by u[1], h21 by u[2] and u[1]. */
typedef struct {
    double value;
    double g0, g1, g2;
    double h00, h10, h11, h20, h21, h22;
} bd_loss;

/* How much of a loss is wanted; the rest may hold anything. */
typedef enum { BD_VALUE, BD_GRADIENT, BD_HESSIAN } bd_derivatives;

/* Of some of the samples. */
typedef struct {
    double mean, sd;
    double l_scale, l_skew; /* the second L-moment, and the third over the second */
    double median, quartile_gap;
    double log_mean, log_sd; /* of their logs; only under BD_SAMPLE_POSITIVE */
} bd_statistics;

/* Of a distribution. Where it has no finite variance, both are NaN. */
typedef struct {
    double mean, sd;
} bd_moments;

typedef struct {
    size_t count;
    bd_parameter parameters[BD_MAX_PARAMETERS];
    bd_sampling sampling;

    /* The weighted sum over the samples, constants included. Not finite outside the support. */
    bd_loss (*loss)(const double *u, const bd_samples *samples, bd_derivatives order);
    /* A rough estimate. It need not hold every sample in its support. */
    void (*start)(const bd_statistics *statistics, double *u);
    double (*cdf)(const double *u, double x);
    double (*quantile)(const double *u, double p);
    bd_moments (*moments)(const double *u);

    /* Optional: values of the last entry of u to start from as well, where there may be several optima. */
    size_t restart_count;
    double restarts[3];
    bool takes_outliers; /* its tails can hold a large minority; restarts[0] is then such a shape */
    /* Optional: what an optimum at u amounts to, BD_STATUS_OK, _NONREGULAR or _NORMAL_LIMIT. */
    bd_status (*judge)(const double *u);
    double limit; /* the last entry of u that stands for infinity under BD_STATUS_NORMAL_LIMIT */
} bd_family;

static inline bool bd_kind_is_positive(bd_kind kind) {
    return kind == BD_SCALE || kind == BD_POSITIVE_SHAPE;
}

static inline bool bd_family_is_positive(const bd_family *family) {
    return family->sampling == BD_SAMPLE_POSITIVE || family->sampling == BD_SAMPLE_EXCESSES;
}

static inline bd_status bd_family_judge(const bd_family *family, const double *u) {
    return family->judge ? family->judge(u) : BD_STATUS_OK;
}

/* Fills u from the `dim` entries that are free; one that is not stays at its limit. */
static inline void bd_family_complete(const bd_family *family, size_t dim, const double *x, double *u) {
    for (size_t i = 0; i < family->count; i++)
        u[i] = i < dim ? x[i] : family->limit;
}

static inline bd_loss bd_family_loss_at(const bd_family *family, const double *u, double x,
                                        bd_derivatives order) {
    const double weight = 1;
    return family->loss(u, &(bd_samples){&x, &weight, 1, 1}, order);
}

#endif
