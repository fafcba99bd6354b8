/* The peak of a density, and its curvature there. */
#ifndef BD_INFER_MODE_H
#define BD_INFER_MODE_H

#include "math/bfgs.h"

typedef struct {
    bd_stop stop;
    bool regular;         /* it converged, and the real Hessian there is positive definite */
    double x[BD_MAX_DIM]; /* the lowest point found, whatever the stop */
    double cost;
    bd_matrix covariance; /* the inverse of that Hessian where `regular`; else NaN */
    unsigned evaluations; /* calls of cost(), the Hessian's included */
} bd_mode;

/* BFGS, checked and finished with the real Hessian, which the objective must have.
 * `covariance` is a guess, such as the last fit's, or NULL.
 *
 * Where the cost levels off towards infinity, this converges far out, with a huge variance. */
bd_mode bd_find_mode(const bd_objective *objective, const double *start, const bd_matrix *covariance);

#endif
