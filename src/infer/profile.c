/* Minimising the cost plus a spring that pulls the quantity towards an anchor gives an exact point of the
 * profile, whatever the spring's stiffness: no other point with that value of the quantity costs less. So
 * the bound is a root in one variable, the anchor, and needs no reparameterisation by the quantity.
 *
 * The spring acts on the quantity's `reach`: asinh of its distance from the estimate, in standard
 * deviations. A return level grows exponentially with the shape, and its reach about linearly. */
#include "infer/profile.h"

#include <math.h>
#include <string.h>

enum { MAX_ANCHORS = 60, MAX_EVALUATIONS = 200 /* for each anchor */ };
static const double STIFFNESS = 16;   /* beside the profile's own curvature, which is 1 at the mode */
static const double ENDLESS = 25;     /* a reach of 4e10 standard deviations */
static const double TOLERANCE = 1e-3; /* of each minimum, in standard deviations */
static const double NEAR = 5e-3;      /* in z; Newton's step from here leaves about the square of it */

typedef struct {
    const bd_objective *objective;
    const bd_quantity *quantity;
    const bd_mode *mode;
    double estimate, unit; /* a standard deviation, signed towards the bound */
    double anchor;
} spring;

/* A point of the profile. */
typedef struct {
    double anchor, reach;
    double z;     /* the root of twice the cost's rise; NaN where the search failed */
    double slope; /* of z by reach, as the spring's tension shows it */
    double x[BD_MAX_DIM];
    bd_matrix inverse_hessian;
} foothold;

static void quantity_gradient(const bd_quantity *quantity, size_t dim, const bd_mode *mode, const double *x,
                              double *gradient) {
    for (size_t i = 0; i < dim; i++) {
        double step = fmin(1e-3 * sqrt(mode->covariance.at[i][i]), 1e-5);
        double moved[BD_MAX_DIM] = {0};
        memcpy(moved, x, dim * sizeof *x);
        moved[i] = x[i] + step;
        double above = quantity->value(quantity->context, moved);
        moved[i] = x[i] - step;
        gradient[i] = (above - quantity->value(quantity->context, moved)) / (2 * step);
    }
}

double bd_quantity_sd(const bd_quantity *quantity, size_t dim, const bd_mode *mode) {
    double gradient[BD_MAX_DIM];
    quantity_gradient(quantity, dim, mode, mode->x, gradient);
    return sqrt(bd_matrix_quadratic(dim, &mode->covariance, gradient));
}

static double reach_at(const spring *self, const double *x) {
    return asinh((self->quantity->value(self->quantity->context, x) - self->estimate) / self->unit);
}

static double spring_energy(const spring *self, double reach) {
    return STIFFNESS * (reach - self->anchor) * (reach - self->anchor) / 2;
}

static double pulled_cost(void *context, const double *x, double *gradient, bd_matrix *hessian) {
    const spring *self = context;
    size_t dim = self->objective->dim;
    double cost = self->objective->cost(self->objective->context, x, gradient, hessian);
    if (!isfinite(cost))
        return cost;
    double reach = reach_at(self, x);
    double slope[BD_MAX_DIM];
    quantity_gradient(self->quantity, dim, self->mode, x, slope);
    double pull = STIFFNESS * (reach - self->anchor) / (self->unit * cosh(reach));
    bd_add_scaled(dim, gradient, pull, slope, gradient);
    return cost + spring_energy(self, reach);
}

/* The mode, with the curvature that the spring adds there (Sherman and Morrison). */
static foothold first_foothold(const spring *self) {
    size_t dim = self->objective->dim;
    foothold first = {.slope = 1, .inverse_hessian = self->mode->covariance};
    memcpy(first.x, self->mode->x, sizeof first.x);
    double slope[BD_MAX_DIM];
    double along[BD_MAX_DIM];
    quantity_gradient(self->quantity, dim, self->mode, first.x, slope);
    bd_matrix_apply(dim, &first.inverse_hessian, slope, along);
    double share = STIFFNESS / (1 + STIFFNESS) / (self->unit * self->unit);
    bd_matrix_add_outer(dim, &first.inverse_hessian, -share, along, along);
    return first;
}

static foothold climb(spring *self, const foothold *from, double anchor) {
    self->anchor = anchor;
    bd_objective pulled = {
        .dim = self->objective->dim, .context = self, .cost = pulled_cost, .cancel = self->objective->cancel};
    bd_bfgs search = bd_bfgs_start(&pulled, from->x, &from->inverse_hessian);
    bd_stop stop = bd_bfgs_run(&search, &pulled, TOLERANCE, MAX_EVALUATIONS);
    foothold next = {
        .anchor = anchor, .reach = reach_at(self, search.x), .inverse_hessian = search.inverse_hessian};
    memcpy(next.x, search.x, sizeof next.x);
    double rise = search.cost - spring_energy(self, next.reach) - self->mode->cost;
    next.z = stop == BD_STOP_CONVERGED ? sqrt(2 * fmax(rise, 0)) : NAN;
    next.slope = STIFFNESS * (anchor - next.reach) / next.z;
    return next;
}

static double predict_reach(const foothold *from, double z) {
    return from->reach + (z - from->z) / from->slope;
}

/* The anchor that should pull as far as z. */
static double aim(const foothold *from, double z) {
    return from->slope > 0 ? predict_reach(from, z) + z * from->slope / STIFFNESS : INFINITY;
}

/* The reach at which the profile crosses a positive z. */
static double find_reach(spring *self, double z) {
    foothold inside = first_foothold(self);
    foothold last = inside;
    double beyond = INFINITY; /* the least anchor that went too far, or failed */
    for (int anchors = 0; anchors < MAX_ANCHORS && !bd_cancelled(self->objective); anchors++) {
        double anchor = fmin(aim(&last, z), 2 * inside.anchor + 2);
        if (!(anchor > inside.anchor && anchor < beyond))
            anchor = isfinite(beyond) ? (inside.anchor + beyond) / 2 : inside.anchor + 1;
        last = climb(self, isnan(last.z) ? &inside : &last, anchor);
        if (fabs(last.z - z) < NEAR && last.slope > 0)
            return predict_reach(&last, z);
        if (last.z < z)
            inside = last;
        else
            beyond = anchor;
        if (inside.reach > ENDLESS)
            return INFINITY;
        if (beyond - inside.anchor < TOLERANCE / 10)
            break;
    }
    return NAN;
}

double bd_profile_bound(const bd_objective *objective, const bd_mode *mode, const bd_quantity *quantity,
                        double z) {
    spring self = {.objective = objective,
                   .quantity = quantity,
                   .mode = mode,
                   .estimate = quantity->value(quantity->context, mode->x),
                   .unit = copysign(bd_quantity_sd(quantity, objective->dim, mode), z)};
    if (!isfinite(self.unit))
        return NAN;
    if (self.unit == 0 || z == 0)
        return self.estimate;
    return self.estimate + self.unit * sinh(find_reach(&self, fabs(z)));
}
