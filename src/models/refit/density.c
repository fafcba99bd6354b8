#include "models/refit/density.h"

#include "base/courtesy.h"
#include "models/refit/kernel.h"
#include "models/refit/statistics.h"

#include <stdlib.h>

enum { BATCH = 256 };

/* The likelihood climbs ever more steeply from here to the support's end at -1. */
#define EDGE_SHAPE (-0.999)
/* Beside a location, whose rounding is then a visible part of the scale. */
#define VANISHED_LOG_SCALE (-25)

/* A spread of the samples says nothing of a positive family's scale, so that one takes its own start. */
static bd_normal_prior empirical_prior(const bd_family *family, size_t i, const bd_statistics *all,
                                       const double *start) {
    bd_kind kind = family->parameters[i].kind;
    if (family->sampling == BD_SAMPLE_POSITIVE)
        return (bd_normal_prior){start[i], 0.25};
    if (kind == BD_LOCATION)
        return (bd_normal_prior){all->mean, all->sd};
    if (kind == BD_SCALE)
        return (bd_normal_prior){log(all->sd / 2), 0.25};
    return kind == BD_REAL_SHAPE ? (bd_normal_prior){start[i], 0.1} : family->parameters[i].weak;
}

static bool set_empirical_prior(bd_density *density) {
    size_t count = 0;
    bd_point *points = bd_dataset_sorted(density->data, &count);
    if (!points)
        return false;
    bd_statistics all = bd_statistics_of(points, count, density->family);
    free(points);
    double start[BD_MAX_PARAMETERS] = {0};
    density->family->start(&all, start);
    for (size_t i = 0; i < density->family->count; i++)
        density->prior[i] = empirical_prior(density->family, i, &all, start);
    return true;
}

bool bd_density_init(bd_density *density, const bd_refit_options *options, const bd_dataset *data,
                     bd_cancel *cancel) {
    const bd_family *family = options->family;
    *density = (bd_density){.family = family,
                            .data = data,
                            .samples = data->samples,
                            .over_listed = options->method == BD_MAP,
                            .dim = family->count,
                            .cancel = cancel};
    if (options->method == BD_MLE)
        return true;
    if (options->empirical)
        return set_empirical_prior(density);
    for (size_t i = 0; i < family->count; i++) {
        bd_normal_prior given = options->given[i];
        bd_line line = bd_frame_line(&data->frame, options, i);
        bd_normal_prior framed = {(given.mean - line.offset) / line.slope, given.sd / fabs(line.slope)};
        density->prior[i] = given.sd > 0 ? framed : family->parameters[i].weak;
    }
    return true;
}

/* Without its constant. It adds its derivatives to those that are given. */
static double add_prior(const bd_density *density, const double *u, double *gradient, bd_matrix *hessian) {
    double cost = 0;
    for (size_t i = 0; i < density->dim; i++) {
        bd_normal_prior prior = density->prior[i];
        double precision = prior.sd > 0 ? 1 / (prior.sd * prior.sd) : 0, gap = u[i] - prior.mean;
        double jacobian = density->over_listed && bd_kind_is_positive(density->family->parameters[i].kind);
        cost += precision * gap * gap / 2 + jacobian * u[i];
        if (gradient)
            gradient[i] += precision * gap + jacobian;
        if (hessian)
            hessian->at[i][i] += precision;
    }
    return cost;
}

double bd_density_prior_cost(const bd_density *density, const double *u) {
    return add_prior(density, u, NULL, NULL);
}

static bd_loss loss_of(const bd_density *density, const double *x, const bd_samples *samples,
                       bd_derivatives order) {
    double u[BD_MAX_PARAMETERS] = {0};
    bd_family_complete(density->family, density->dim, x, u);
    return density->family->loss(u, samples, order);
}

static double cost(void *context, const double *u, double *gradient, bd_matrix *hessian) {
    bd_density *density = context;
    bd_give_way();
    bd_derivatives order = gradient ? BD_GRADIENT : BD_VALUE;
    bd_loss loss = loss_of(density, u, &density->samples, hessian ? BD_HESSIAN : order);
    density->work += (double)density->samples.count;
    if (gradient)
        memcpy(gradient, (double[]){loss.g0, loss.g1, loss.g2}, density->dim * sizeof *gradient);
    if (hessian)
        *hessian = (bd_matrix){
            {{loss.h00, loss.h10, loss.h20}, {loss.h10, loss.h11, loss.h21}, {loss.h20, loss.h21, loss.h22}}};
    return loss.value + add_prior(density, u, gradient, hessian);
}

double bd_density_extremes_loss(const bd_density *density, const double *u) {
    const double x[] = {density->data->least, density->data->most}, weight[] = {1, 1};
    return loss_of(density, u, &(bd_samples){x, weight, 2, 2}, BD_VALUE).value;
}

/* Fills `x` and `weight` with every `stride`-th exact sample from `first`, weighted to stand for all. */
static bd_samples thin(const bd_density *density, size_t first, size_t stride, double *x, double *weight) {
    size_t count = 0;
    for (size_t i = first; i < density->data->exact; i += stride, count++) {
        x[count] = density->data->samples.x[i];
        weight[count] = (double)stride;
    }
    return (bd_samples){x, weight, count, (double)(count * stride)};
}

/* Folded samples differ too much in weight to be split evenly, and then there are no batches. */
static size_t batch_count(const bd_density *density) {
    return bd_dataset_is_exact(density->data) ? density->data->exact / BATCH : 0;
}

/* Batches interleave, so that sorted or drifting samples give each a fair share. */
static double batch_cost(void *context, const double *u, size_t batch, double *gradient) {
    bd_density *density = context;
    if (!isfinite(bd_density_extremes_loss(density, u)))
        return INFINITY;
    double x[2 * BATCH], weight[2 * BATCH];
    bd_density part = *density;
    part.samples = thin(density, batch, batch_count(density), x, weight);
    density->work += (double)part.samples.count;
    return cost(&part, u, gradient, NULL);
}

static bool is_lost(const void *context, const double *u) {
    const bd_density *density = context;
    const bd_parameter *parameters = density->family->parameters;
    for (size_t i = 0; i < density->dim; i++) {
        if (parameters[i].kind == BD_REAL_SHAPE && u[i] < EDGE_SHAPE)
            return true;
        if (parameters[i].kind == BD_SCALE && parameters[0].kind == BD_LOCATION &&
            density->prior[i].sd == 0 && u[i] < VANISHED_LOG_SCALE)
            return true;
    }
    return false;
}

bd_objective bd_density_objective(bd_density *density) {
    return (bd_objective){.dim = density->dim,
                          .context = density,
                          .cost = cost,
                          .has_hessian = true,
                          .is_lost = is_lost,
                          .batches = batch_count(density),
                          .batch_cost = batch_cost,
                          .cancel = density->cancel};
}
