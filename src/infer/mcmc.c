/* In a few dimensions a proposal fitted to the posterior is accepted most of the time, so independence
 * Metropolis-Hastings gives an effective draw for under two value-only evaluations, where a Hamiltonian
 * trajectory takes several gradients. Where no such proposal fits, slice moves join in, and more of them go
 * between kept draws until the chains mix.
 *
 * All adaptation happens between runs. The draws that are kept come from one run of one fixed kernel. */
#include "infer/mcmc.h"

#include "infer/chain.h"
#include "infer/diagnostics.h"
#include "infer/importance.h"

#include <math.h>
#include <string.h>

enum {
    PILOT_POINTS = 256,
    BURN_IN = 32, /* a chain forgets its start at the first accepted jump */
    START_TRIES = 16,
    WARM_UP_WINDOWS = 6,
    BUDGET = 100, /* evaluations for a kept draw, past which no further run begins */
};
static const double WIDE_SHARE = 0.1;
static const double BLIND_VARIANCE = 0.01;
static const double MAX_RHAT = 1.01;
static const double MIN_ESS = 100 * BD_MCMC_CHAINS;
/* Effective sizes, as shares of the points. */
static const double PROPOSAL_FITS = 0.5;
static const double MIXES_WELL = 0.25;

typedef struct {
    bd_kernel kernel;
    bd_chain chains[BD_MCMC_CHAINS];
} sampler;

/* The first so many draws, as room for a short run. */
static bd_draws head(const bd_draws *draws, size_t count) {
    bd_draws part = *draws;
    part.count = count < draws->count ? count : draws->count;
    return part;
}

static void advance(sampler *self, bd_chain *chain, unsigned sweeps) {
    bd_chain_jump(chain, &self->kernel);
    for (unsigned i = 0; i < sweeps; i++) {
        bd_chain_slice(chain, &self->kernel);
        bd_chain_jump(chain, &self->kernel);
    }
}

/* False: cancelled. */
static bool run(sampler *self, unsigned sweeps, bd_draws *draws) {
    size_t length = draws->count / BD_MCMC_CHAINS;
    self->kernel.divergences = 0;
    for (size_t i = 0; i < draws->count; i++) {
        if (bd_cancelled(self->kernel.objective))
            return false;
        bd_chain *chain = &self->chains[i / length];
        advance(self, chain, sweeps);
        memcpy(draws->points[i], chain->x, sizeof chain->x);
    }
    bd_draws_weigh_equally(draws);
    return true;
}

/* Adapts the proposal by importance sampling, and says whether jumps alone will do. If not, it is left. */
static bool fit_proposal(sampler *self, const bd_draws *room) {
    bd_kernel *kernel = &self->kernel;
    bd_draws pilot = head(room, PILOT_POINTS);
    bd_importance fit =
        bd_importance_draws(kernel->objective, &kernel->proposal.core, kernel->random, &pilot);
    kernel->evaluations += fit.evaluations;
    if (fit.effective_size < PROPOSAL_FITS * (double)pilot.count)
        return false;
    bd_proposal_match(&kernel->proposal, &pilot);
    return true;
}

/* R-hat means most where the chains start further apart than the posterior is wide. */
static void scatter(sampler *self, const bd_chain *fallback) {
    double wide_share = self->kernel.proposal.wide_share;
    self->kernel.proposal.wide_share = 1;
    for (size_t i = 0; i < BD_MCMC_CHAINS; i++) {
        self->chains[i] = *fallback;
        for (int tries = 0; tries < START_TRIES; tries++) {
            bd_chain start = bd_chain_proposed(&self->kernel);
            if (start.cost < fallback->cost + 20) { /* not absurdly far out */
                self->chains[i] = start;
                break;
            }
        }
    }
    self->kernel.proposal.wide_share = wide_share;
}

/* Learns the posterior's place and shape from the chains themselves, in windows that double. */
static bool warm_up(sampler *self, const bd_draws *room) {
    for (size_t window = 0; window < WARM_UP_WINDOWS; window++) {
        bd_draws seen = head(room, (size_t)(8 * BD_MCMC_CHAINS) << window);
        if (!run(self, 1, &seen))
            return false;
        bd_proposal_match(&self->kernel.proposal, &seen);
    }
    return true;
}

static bool run_and_judge(sampler *self, unsigned sweeps, bd_draws *draws, bd_mcmc *result) {
    bd_draws discarded = head(draws, (size_t)BURN_IN * BD_MCMC_CHAINS);
    bd_mixing mixing;
    if (!run(self, sweeps, &discarded) || !run(self, sweeps, draws) ||
        !bd_diagnose(draws, BD_MCMC_CHAINS, &mixing))
        return false;
    unsigned divergences = self->kernel.divergences;
    *result = (bd_mcmc){.ess = mixing.ess,
                        .rhat = mixing.rhat,
                        .divergences = divergences,
                        .converged = mixing.rhat <= MAX_RHAT && mixing.ess >= MIN_ESS && divergences == 0,
                        .evaluations = self->kernel.evaluations};
    return true;
}

/* Each run makes twice the moves of the last, so chains that are half way there get one run more. */
static bool is_over_budget(const bd_mcmc *result, size_t count) {
    bool nearly_mixed = !result->converged && result->ess >= MIN_ESS / 2;
    return result->evaluations > BUDGET * count * (nearly_mixed ? 2 : 1);
}

/* More effort cannot help where there are too few draws to converge at all, or at a spike. */
static bool is_final(const bd_mcmc *result, size_t count) {
    bool enough_draws = MIXES_WELL * (double)count >= MIN_ESS;
    return result->divergences > 0 || is_over_budget(result, count) ||
           (result->ess >= MIXES_WELL * (double)count && (result->converged || !enough_draws));
}

bool bd_mcmc_sample(const bd_objective *objective, const double *start, const bd_matrix *covariance,
                    bd_random *random, bd_draws *draws, bd_mcmc *result) {
    *result = (bd_mcmc){.ess = NAN, .rhat = NAN};
    sampler self = {.kernel = {.objective = objective, .proposal.wide_share = WIDE_SHARE, .random = random}};
    bd_chain origin = bd_chain_at(&self.kernel, start);
    if (!isfinite(origin.cost))
        return false;
    bd_gaussian *core = &self.kernel.proposal.core;
    if (!covariance || !bd_gaussian_set(core, objective->dim, start, covariance)) {
        bd_matrix blind = bd_matrix_diagonal(objective->dim, BLIND_VARIANCE);
        bd_gaussian_set(core, objective->dim, start, &blind);
    }

    unsigned sweeps = fit_proposal(&self, draws) ? 0 : 1;
    scatter(&self, &origin);
    if (sweeps > 0 && !warm_up(&self, draws))
        return false;
    while (run_and_judge(&self, sweeps, draws, result)) {
        if (is_final(result, draws->count))
            return true;
        bd_proposal_match(&self.kernel.proposal, draws);
        sweeps = sweeps ? 2 * sweeps : 1;
    }
    return false;
}
