/* Markov chain Monte Carlo in a few dimensions. It needs no gradient. */
#ifndef BD_INFER_MCMC_H
#define BD_INFER_MCMC_H

#include "infer/draws.h"
#include "math/objective.h"

enum { BD_MCMC_CHAINS = 4 };

typedef struct {
    double ess, rhat;     /* the worst over the coordinates; NaN where nothing was sampled */
    unsigned divergences; /* moves abandoned at a spike of the density, too narrow to sample */
    bool converged;       /* R-hat is at most 1.01, ESS at least 400, and nothing diverged */
    unsigned evaluations;
} bd_mcmc;

/* Fills draws from bd_draws_init(), one chain after another; their count is a multiple of
 * 2 * BD_MCMC_CHAINS, and 4,000 is usual. `start` lies inside the support: best the mode, with its
 * `covariance`; where that is irregular, any plausible point, with NULL.
 * False, with void draws: out of memory, cancelled, or a start outside the support. */
bool bd_mcmc_sample(const bd_objective *objective, const double *start, const bd_matrix *covariance,
                    bd_random *random, bd_draws *draws, bd_mcmc *result);

#endif
