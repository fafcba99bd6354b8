/* BFGS only estimates how far the minimum is, so the real Hessian has the last word. It comes with the pass
 * that takes a step, so the last steps are Newton's. The final one is tiny, and taken on trust. */
#include "infer/mode.h"

#include <math.h>
#include <string.h>

enum { MAX_EVALUATIONS = 500, MAX_SETBACKS = 3 };

/* Distances from the minimum, in standard deviations. */
static const double WITHIN_A_STEP = 0.5; /* where BFGS hands over to the Hessian */
static const double ARRIVED = 1e-3;      /* Newton's step from here leaves about the square of it */
static const double TIGHT = 1e-5;        /* where BFGS hands over after a setback */

static const double TRUSTED_STEP = 0.01; /* in the coordinates; longer only where the cost levels off */

static void predict_minimum(const bd_bfgs *search, size_t dim, double *x) {
    double uphill[BD_MAX_DIM];
    bd_matrix_apply(dim, &search->inverse_hessian, search->gradient, uphill);
    bd_add_scaled(dim, search->x, -1, uphill, x);
}

static double separation(size_t dim, const double *a, const double *b) {
    double difference[BD_MAX_DIM];
    bd_add_scaled(dim, a, -1, b, difference);
    return bd_largest(dim, difference);
}

/* Moves to the predicted minimum, if it is near and no worse, with the Hessian there. */
static bool step_with_hessian(bd_bfgs *search, const bd_objective *objective, bd_matrix *hessian) {
    bd_bfgs moved = *search;
    predict_minimum(search, objective->dim, moved.x);
    if (!(separation(objective->dim, moved.x, search->x) < 2))
        return false;
    moved.cost = objective->cost(objective->context, moved.x, moved.gradient, hessian);
    moved.evaluations = ++search->evaluations;
    if (!bd_bfgs_no_worse(search, moved.cost) || !isfinite(bd_largest(objective->dim, moved.gradient)))
        return false;
    *search = moved;
    return true;
}

static void measure_hessian(bd_bfgs *search, const bd_objective *objective, bd_matrix *hessian) {
    objective->cost(objective->context, search->x, search->gradient, hessian);
    search->evaluations++;
}

static bd_mode irregular_mode(const bd_bfgs *search, size_t dim, bd_stop stop) {
    bd_mode mode = {.stop = stop, .cost = search->cost, .evaluations = search->evaluations};
    memcpy(mode.x, search->x, sizeof mode.x);
    for (size_t i = 0; i < dim; i++)
        for (size_t j = 0; j < dim; j++)
            mode.covariance.at[i][j] = NAN;
    return mode;
}

static bd_mode regular_mode(const bd_bfgs *search, size_t dim) {
    bd_mode mode = {.stop = BD_STOP_CONVERGED,
                    .regular = true,
                    .cost = search->cost,
                    .covariance = search->inverse_hessian,
                    .evaluations = search->evaluations};
    predict_minimum(search, dim, mode.x);
    if (separation(dim, mode.x, search->x) < TRUSTED_STEP)
        mode.cost -= bd_matrix_quadratic(dim, &mode.covariance, search->gradient) / 2;
    else
        memcpy(mode.x, search->x, sizeof mode.x);
    return mode;
}

bd_mode bd_find_mode(const bd_objective *objective, const double *start, const bd_matrix *covariance) {
    size_t dim = objective->dim;
    bd_bfgs search = bd_bfgs_start(objective, start, covariance);
    for (int setbacks = 0;;) {
        bool eager = setbacks == 0;
        bd_stop stop = bd_bfgs_run(&search, objective, eager ? WITHIN_A_STEP : TIGHT, MAX_EVALUATIONS);
        if (stop == BD_STOP_BAD_START || stop == BD_STOP_LOST || stop == BD_STOP_CANCELLED)
            return irregular_mode(&search, dim, stop);

        bd_matrix hessian = {0};
        bool stepped = eager && stop == BD_STOP_CONVERGED && step_with_hessian(&search, objective, &hessian);
        if (!stepped)
            measure_hessian(&search, objective, &hessian);
        bool definite = bd_bfgs_set_hessian(&search, dim, &hessian);
        if (definite && bd_bfgs_distance(&search, dim) < ARRIVED)
            return regular_mode(&search, dim);

        if (search.evaluations >= MAX_EVALUATIONS)
            return irregular_mode(&search, dim, BD_STOP_EXHAUSTED);
        if (!(stepped && definite) && ++setbacks > MAX_SETBACKS)
            return irregular_mode(&search, dim, definite ? BD_STOP_STALLED : stop);
    }
}
