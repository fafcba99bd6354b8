/* Full-rank stochastic variational inference. */
#ifndef BD_INFER_SVI_H
#define BD_INFER_SVI_H

#include "infer/gaussian.h"
#include "math/objective.h"

typedef struct {
    bd_gaussian gaussian; /* the approximation is the part of this that lies inside the support */
    double elbo;          /* a lower bound on the log of the integral of exp(-cost) */
    bool converged;       /* false also where it was cancelled */
    unsigned evaluations; /* of cost() or of a minibatch */
} bd_svi;

/* `start` is the Laplace fit. Where samples are few, follow it with bd_importance_draws(): no Gaussian has a
 * small sample's skew. */
bd_svi bd_svi_fit(const bd_objective *objective, const bd_gaussian *start, bd_random *random);

#endif
