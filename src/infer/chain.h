/* One Markov chain, and two moves that each leave the posterior exactly as it is. */
#ifndef BD_INFER_CHAIN_H
#define BD_INFER_CHAIN_H

#include "infer/proposal.h"
#include "math/objective.h"

/* What the chains of one run share. */
typedef struct {
    const bd_objective *objective;
    bd_proposal proposal;
    bd_random *random;
    unsigned evaluations, divergences;
} bd_kernel;

typedef struct {
    double x[BD_MAX_DIM];
    double cost; /* infinite outside the support, where no move leads */
} bd_chain;

bd_chain bd_chain_at(bd_kernel *kernel, const double *x);

/* At a draw from the proposal, which may be outside the support. */
bd_chain bd_chain_proposed(bd_kernel *kernel);

/* Independence Metropolis-Hastings: one evaluation, and a fresh start if it is accepted. */
void bd_chain_jump(bd_chain *chain, bd_kernel *kernel);

/* Slice sampling (Neal 2003) along each axis of the proposal: about six evaluations an axis. It always
 * moves, finds its own step size, and minds neither edges nor skew. */
void bd_chain_slice(bd_chain *chain, bd_kernel *kernel);

#endif
