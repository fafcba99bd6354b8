/* BFGS with a weak Wolfe line search (Nocedal and Wright, chapters 3 and 6). The search backs off from a
 * cost that is not finite, so a support that moves with the parameters needs no constraint. */
#include "math/bfgs.h"

#include <math.h>
#include <string.h>

enum { MAX_TRIALS = 40 };
static const double SUFFICIENT_FALL = 1e-4; /* Armijo's share of the fall that the slope promises */
static const double STILL_STEEP = 0.9;      /* Wolfe's share of the first slope */
static const double ROUNDING = 1e-14;       /* of a cost, relative */

typedef struct {
    double x[BD_MAX_DIM], cost, gradient[BD_MAX_DIM];
} trial;

/* The next step goes down the gradient, by at most 1. */
static void forget_curvature(bd_bfgs *search, size_t dim) {
    search->inverse_hessian = bd_matrix_diagonal(dim, 1 / fmax(1, bd_largest(dim, search->gradient)));
    search->unscaled = true;
}

bool bd_bfgs_set_hessian(bd_bfgs *search, size_t dim, const bd_matrix *hessian) {
    search->unscaled = false;
    if (bd_matrix_invert(dim, hessian, &search->inverse_hessian))
        return true;
    /* Marquardt's damping: the diagonal grows until the matrix is safely definite. */
    for (int doublings = -6; doublings <= 6; doublings++) {
        bd_matrix damped = *hessian;
        for (size_t i = 0; i < dim; i++)
            damped.at[i][i] = fabs(damped.at[i][i]) * (1 + ldexp(1, doublings));
        if (bd_matrix_invert(dim, &damped, &search->inverse_hessian))
            return false;
    }
    forget_curvature(search, dim);
    return false;
}

bd_bfgs bd_bfgs_start(const bd_objective *objective, const double *x, const bd_matrix *inverse_hessian) {
    size_t dim = objective->dim;
    bd_bfgs search = {.evaluations = 1};
    memcpy(search.x, x, dim * sizeof *x);
    bd_matrix factor;
    bd_matrix hessian = {0};
    bool given = inverse_hessian && bd_cholesky(dim, inverse_hessian, &factor);
    bool measured = !given && objective->has_hessian;
    search.cost = objective->cost(objective->context, search.x, search.gradient, measured ? &hessian : NULL);
    if (!isfinite(search.cost) || !isfinite(bd_largest(dim, search.gradient)))
        search.cost = INFINITY;
    else if (given)
        search.inverse_hessian = *inverse_hessian;
    else if (measured)
        bd_bfgs_set_hessian(&search, dim, &hessian);
    else
        forget_curvature(&search, dim);
    return search;
}

double bd_bfgs_distance(const bd_bfgs *search, size_t dim) {
    return sqrt(bd_matrix_quadratic(dim, &search->inverse_hessian, search->gradient));
}

bool bd_bfgs_no_worse(const bd_bfgs *search, double cost) {
    return isfinite(cost) && cost <= search->cost + ROUNDING * fabs(search->cost);
}

/* Where the parabola through what is known has its minimum, kept from either end. */
static double shorten(double length, double slope, double rise) {
    double share = isfinite(rise) ? slope * length / (2 * (slope * length - rise)) : 0.4;
    return length * fmin(fmax(share, 0.1), 0.5);
}

/* Looks along minus `uphill`. False where no point there is lower. */
static bool search_line(bd_bfgs *search, const bd_objective *objective, const double *uphill, trial *best) {
    size_t dim = objective->dim;
    double slope = -bd_dot(dim, search->gradient, uphill);
    /* A leap could land in another basin, or where a likelihood is unbounded. */
    double longest = (1 + bd_largest(dim, search->x)) / bd_largest(dim, uphill);
    double length = fmin(1, longest);
    bool found = false;
    for (int trials = 0; trials < MAX_TRIALS && slope < 0 && !bd_cancelled(objective); trials++) {
        trial next = {0};
        bd_add_scaled(dim, search->x, -length, uphill, next.x);
        next.cost = objective->cost(objective->context, next.x, next.gradient, NULL);
        search->evaluations++;
        double next_slope = -bd_dot(dim, next.gradient, uphill);
        bool falls =
            isfinite(next_slope) && bd_bfgs_no_worse(search, next.cost - SUFFICIENT_FALL * length * slope);
        if (found && !(falls && next.cost < best->cost))
            break;
        if (!falls) {
            longest = length = shorten(length, slope, next.cost - search->cost);
            continue;
        }
        *best = next;
        found = true;
        if (next_slope > STILL_STEEP * slope || length >= longest)
            break;
        length = fmin(4 * length, longest);
    }
    return found;
}

/* Leaves the matrix as it was where the step met no upward curvature. */
static void learn_curvature(bd_bfgs *search, size_t dim, const double *step, const double *change) {
    double curvature = bd_dot(dim, step, change);
    if (!(curvature > 1e-10 * bd_largest(dim, step) * bd_largest(dim, change)))
        return;
    bd_matrix *inverse = &search->inverse_hessian;
    if (search->unscaled)
        *inverse = bd_matrix_diagonal(dim, curvature / bd_dot(dim, change, change));
    search->unscaled = false;
    double expected[BD_MAX_DIM];
    bd_matrix_apply(dim, inverse, change, expected);
    bd_matrix_add_outer(dim, inverse, (1 + bd_dot(dim, change, expected) / curvature) / curvature, step,
                        step);
    bd_matrix_add_outer(dim, inverse, -1 / curvature, expected, step);
    bd_matrix_add_outer(dim, inverse, -1 / curvature, step, expected);
}

static bool take_step(bd_bfgs *search, const bd_objective *objective) {
    size_t dim = objective->dim;
    double uphill[BD_MAX_DIM];
    bd_matrix_apply(dim, &search->inverse_hessian, search->gradient, uphill);
    trial next;
    if (!search_line(search, objective, uphill, &next))
        return false;
    double step[BD_MAX_DIM];
    double change[BD_MAX_DIM];
    bd_add_scaled(dim, next.x, -1, search->x, step);
    bd_add_scaled(dim, next.gradient, -1, search->gradient, change);
    /* A step that rounding has swallowed, in the cost and in the slope, is none. */
    if (next.cost >= search->cost &&
        bd_dot(dim, next.gradient, uphill) > STILL_STEEP * bd_dot(dim, search->gradient, uphill))
        return false;
    learn_curvature(search, dim, step, change);
    memcpy(search->x, next.x, sizeof next.x);
    memcpy(search->gradient, next.gradient, sizeof next.gradient);
    search->cost = next.cost;
    return true;
}

bd_stop bd_bfgs_run(bd_bfgs *search, const bd_objective *objective, double tolerance,
                    unsigned max_evaluations) {
    if (!isfinite(search->cost))
        return BD_STOP_BAD_START;
    for (;;) {
        if (bd_cancelled(objective))
            return BD_STOP_CANCELLED;
        if (bd_bfgs_distance(search, objective->dim) < tolerance)
            return BD_STOP_CONVERGED;
        if (objective->is_lost && objective->is_lost(objective->context, search->x))
            return BD_STOP_LOST;
        if (search->evaluations >= max_evaluations)
            return BD_STOP_EXHAUSTED;
        if (take_step(search, objective))
            continue;
        if (search->unscaled && !bd_cancelled(objective))
            return BD_STOP_STALLED;
        forget_curvature(search, objective->dim);
    }
}
