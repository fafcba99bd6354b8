/* Draws from a Gaussian approximation, corrected towards the real density.
 *
 * It fills draws from bd_draws_init() with evenly spread (Sobol) points, which have far less
 * error than random ones but are not independent. Powers of two are the best counts. */
#ifndef BD_INFER_IMPORTANCE_H
#define BD_INFER_IMPORTANCE_H

#include "infer/draws.h"
#include "math/objective.h"

typedef struct {
    double effective_size; /* 0: cancelled, or no point was inside the support; the draws are then void */
    unsigned evaluations;
} bd_importance;

/* Weights points from a heavier-tailed version of `guess` by the density: one value-only evaluation each.
 * Where the first 256 weights are uneven it moves the proposal to their moments and starts again, a few
 * times at most. 1,024 points serve a 95% interval; distrust an effective size under about 100. */
bd_importance bd_importance_draws(const bd_objective *objective, const bd_gaussian *guess, bd_random *random,
                                  bd_draws *draws);

#endif
