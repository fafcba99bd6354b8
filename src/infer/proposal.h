/* Where importance sampling and MCMC look for the posterior: a Gaussian, mixed with a share of Student's t
 * with 2 degrees of freedom along each of its axes. That share bounds the ratio of posterior to proposal far
 * out, where a Gaussian alone would leave a skewed tail unvisited without any sign of it. */
#ifndef BD_INFER_PROPOSAL_H
#define BD_INFER_PROPOSAL_H

#include "infer/draws.h"

typedef struct {
    bd_gaussian core;
    double wide_share;
} bd_proposal;

/* Maps a point of the unit cube, of dim + 1 coordinates, to a draw. */
void bd_proposal_place(const bd_proposal *proposal, const double *cube, double *x);

/* Up to a constant that depends on the core's factor. */
double bd_proposal_log_density(const bd_proposal *proposal, const double *x);

/* Moves the core to the moments of some draws, the less the fewer they are worth. */
void bd_proposal_match(bd_proposal *proposal, const bd_draws *draws);

#endif
