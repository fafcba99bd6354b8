/* Dense BFGS that takes and returns its inverse Hessian. It allocates nothing. */
#ifndef BD_MATH_BFGS_H
#define BD_MATH_BFGS_H

#include "math/objective.h"

typedef enum {
    BD_STOP_CONVERGED,
    BD_STOP_BAD_START, /* the start is outside the support */
    BD_STOP_STALLED,   /* no step lowers the cost, though it slopes: the edge of the support, or a spike */
    BD_STOP_EXHAUSTED, /* still falling when the evaluations ran out */
    BD_STOP_LOST,      /* as the objective judges */
    BD_STOP_CANCELLED,
} bd_stop;

typedef struct {
    double x[BD_MAX_DIM]; /* the lowest point so far */
    double cost, gradient[BD_MAX_DIM];
    bd_matrix inverse_hessian; /* an approximation: no covariance */
    bool unscaled;             /* it is a blind guess, which the next step will scale */
    unsigned evaluations;
} bd_bfgs;

/* Evaluates the start. Without an inverse Hessian (NULL, or not positive definite) it takes the
 * objective's own where there is one, and else a cautious multiple of the identity. */
bd_bfgs bd_bfgs_start(const bd_objective *objective, const double *x, const bd_matrix *inverse_hessian);

/* Takes a real Hessian in. Where that is not positive definite it is made so, and the answer is false. */
bool bd_bfgs_set_hessian(bd_bfgs *search, size_t dim, const bd_matrix *hessian);

/* How far the minimum seems, in standard deviations: sqrt(gradient' * inverse_hessian * gradient). */
double bd_bfgs_distance(const bd_bfgs *search, size_t dim);

/* Whether a cost is finite and, but for rounding, no higher than the search's. */
bool bd_bfgs_no_worse(const bd_bfgs *search, double cost);

/* Steps until that distance is under `tolerance`, or `evaluations` has reached the limit. A cost or a
 * gradient that is not finite is a failed step. It may be called again to go on. */
bd_stop bd_bfgs_run(bd_bfgs *search, const bd_objective *objective, double tolerance,
                    unsigned max_evaluations);

#endif
