#include "infer/tail.h"

#include "infer/importance.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { TAIL_POINTS = 2048, LEAST_EFFECTIVE = 100 };
static const double BULK_SHARE = 0.8;
static const double TILT = 1.5; /* between what suits the mean, 1, and the variance, 2 */

/* The posterior above the cut, times a power of the parameter. */
typedef struct {
    const bd_objective *objective;
    size_t coordinate;
    double cut;
} tail;

static double tilted_cost(void *context, const double *x, double *gradient, bd_matrix *hessian) {
    const tail *self = context;
    double height = x[self->coordinate] - self->cut;
    if (!(height > 0))
        return INFINITY;
    return self->objective->cost(self->objective->context, x, gradient, hessian) - TILT * height;
}

static bool find_cut(tail *self, const bd_draws *draws) {
    double *values = malloc(draws->count * sizeof *values);
    if (!values)
        return false;
    for (size_t i = 0; i < draws->count; i++)
        values[i] = draws->points[i][self->coordinate];
    bool found = bd_draws_quantiles(draws, values, 1, &BULK_SHARE, &self->cut);
    free(values);
    return found;
}

/* Wide along the coordinate, for the draws cannot show how far the tail goes. */
static bool guess_tail(const tail *self, const bd_draws *draws, bd_gaussian *guess) {
    size_t along = self->coordinate;
    double mean[BD_MAX_DIM];
    bd_matrix covariance;
    bd_draws_moments(draws, mean, &covariance);
    double sd = sqrt(covariance.at[along][along]);
    bd_add_scaled(draws->dim, mean, 2 / sd, covariance.at[along], mean);
    covariance.at[along][along] *= 9;
    return bd_gaussian_set(guess, draws->dim, mean, &covariance);
}

/* Undoes the tilt, and gives the new draws the weight of the old ones above the cut. */
static void join(const tail *self, bd_draws *bulk, bd_draws *far) {
    double replaced = 0;
    for (size_t i = 0; i < bulk->count; i++) {
        if (bulk->points[i][self->coordinate] > self->cut) {
            replaced += bulk->weights[i];
            bulk->weights[i] = 0;
        }
    }
    double total = 0;
    for (size_t i = 0; i < far->count; i++)
        if (far->weights[i] > 0)
            total += far->weights[i] *= exp(-TILT * (far->points[i][self->coordinate] - self->cut));
    for (size_t i = 0; i < far->count; i++)
        far->weights[i] *= replaced / total;
}

bool bd_refine_tail(const bd_objective *objective, size_t coordinate, bd_random *random, bd_draws *draws) {
    tail self = {.objective = objective, .coordinate = coordinate};
    bd_draws all;
    if (!find_cut(&self, draws) || !bd_draws_init(&all, draws->dim, draws->count + TAIL_POINTS))
        return false;
    bd_objective tilted = {
        .dim = draws->dim, .context = &self, .cost = tilted_cost, .cancel = objective->cancel};
    bd_draws far = {draws->dim, TAIL_POINTS, all.points + draws->count, all.weights + draws->count};
    bd_gaussian guess;
    if (!guess_tail(&self, draws, &guess) ||
        bd_importance_draws(&tilted, &guess, random, &far).effective_size < LEAST_EFFECTIVE) {
        bd_draws_free(&all);
        return true;
    }
    join(&self, draws, &far);
    memcpy(all.points, draws->points, draws->count * sizeof *all.points);
    memcpy(all.weights, draws->weights, draws->count * sizeof *all.weights);
    bd_draws_free(draws);
    *draws = all;
    return true;
}
