#include "models/refit/fit.h"

#include "base/clock.h"
#include "infer/importance.h"
#include "infer/mcmc.h"
#include "infer/svi.h"
#include "infer/tail.h"
#include "models/refit/forms.h"
#include "models/refit/kernel.h"
#include "models/refit/search.h"

#include <stdlib.h>

enum {
    WEIGHTED_DRAWS = 1024,
    LEAST_EFFECTIVE = 100, /* weighted draws must be worth so many */
    CHAIN_DRAWS = 4000,
    LONGER = 8, /* a second try at weighting takes so many times the draws */
};

#define VAGUE_LOG_SD 0.2

bd_fit *bd_fit_new(const bd_refit_options *options, const bd_record *record, const bd_posterior *previous) {
    bd_fit *fit = calloc(1, sizeof *fit);
    if (!fit)
        return NULL;
    fit->options = *options;
    fit->random = (bd_random){options->seed};
    fit->previous = *previous;
    fit->previous.levels = (bd_queue){0};
    if (bd_record_copy(record, &fit->record) && bd_queue_copy(&previous->levels, &fit->previous.levels))
        return fit;
    bd_fit_free(fit);
    return NULL;
}

void bd_fit_free(bd_fit *fit) {
    if (!fit)
        return;
    bd_record_free(&fit->record);
    bd_dataset_free(&fit->data);
    bd_draws_free(&fit->draws);
    bd_queue_free(&fit->previous.levels);
    bd_queue_free(&fit->posterior.levels);
    free(fit);
}

/* Methods that draw at random start cold, so that earlier fits leave no trace in their answer. */
static bd_search search(bd_fit *fit) {
    const bd_posterior *previous = &fit->previous;
    if (!bd_posterior_is_known(previous) || bd_refit_is_stochastic(&fit->options))
        return bd_search_cold(&fit->density);
    /* The samples are standardised afresh for each fit, so the last answer has to change frames. */
    size_t count = fit->options.family->count;
    double u[BD_MAX_DIM] = {0}, stretch[BD_MAX_DIM] = {0};
    for (size_t i = 0; i < count; i++) {
        bd_line from = bd_frame_line(&previous->frame, &fit->options, i);
        bd_line to = bd_frame_line(&fit->data.frame, &fit->options, i);
        stretch[i] = from.slope / to.slope;
        u[i] = (from.offset - to.offset) / to.slope + stretch[i] * previous->at[i];
    }
    bd_matrix covariance = previous->covariance;
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < count; j++)
            covariance.at[i][j] *= stretch[i] * stretch[j];
    return bd_search_warm(&fit->density, u, &covariance);
}

static bool renew_draws(bd_fit *fit, size_t count) {
    bd_draws_free(&fit->draws);
    return bd_draws_init(&fit->draws, fit->density.dim, count);
}

static bd_verdict weigh_draws(bd_fit *fit, const bd_gaussian *guess) {
    fit->density.over_listed = false;
    bd_objective objective = bd_density_objective(&fit->density);
    size_t count = WEIGHTED_DRAWS;
    while (count < 2 * fit->wanted_draws)
        count *= 2;
    for (int tries = 0; tries < 2; tries++, count *= LONGER) {
        if (!renew_draws(fit, count))
            return BD_FIT_OUT_OF_MEMORY;
        if (bd_importance_draws(&objective, guess, &fit->random, &fit->draws).effective_size >=
            LEAST_EFFECTIVE)
            return BD_FIT_OK;
    }
    return BD_FIT_UNEVEN_WEIGHTS;
}

/* What the objective leaves out of minus the log posterior in the readings' unit. */
static double omitted_cost(const bd_fit *fit) {
    double log_spread = log(fit->data.frame.spread), cost = fit->data.samples.total * log_spread;
    for (size_t i = 0; i < fit->density.dim; i++) {
        if (fit->density.prior[i].sd > 0)
            cost += log(fit->density.prior[i].sd) + BD_HALF_LOG_TWO_PI;
        else if (fit->options.family->parameters[i].kind == BD_LOCATION)
            cost -= log_spread;
    }
    return cost;
}

static bool improve_by_svi(bd_fit *fit, bd_gaussian *gaussian) {
    bd_objective objective = bd_density_objective(&fit->density);
    bd_svi svi = bd_svi_fit(&objective, gaussian, &fit->random);
    *gaussian = svi.gaussian;
    memcpy(fit->posterior.at, gaussian->mean, sizeof gaussian->mean);
    fit->posterior.covariance = bd_gaussian_covariance(gaussian);
    fit->posterior.facts.elbo = svi.elbo - omitted_cost(fit);
    return svi.converged;
}

/* However many the samples, a parameter near its limit stays vague, with a long tail. */
static bool is_skewed(const bd_fit *fit) {
    size_t last = fit->density.dim - 1;
    return fit->data.samples.total < BD_FEW_SAMPLES ||
           (fit->options.family->limit != 0 && sqrt(fit->mode.covariance.at[last][last]) > VAGUE_LOG_SD);
}

/* Every method but mcmc, from a regular mode. `map` draws only for its levels' bounds. */
static bd_verdict approximate(bd_fit *fit) {
    bd_method method = fit->options.method;
    if (method == BD_MLE || (method == BD_MAP && bd_return_level_count(&fit->options) == 0))
        return BD_FIT_OK;
    bd_gaussian gaussian;
    if (!bd_gaussian_set(&gaussian, fit->density.dim, fit->mode.x, &fit->mode.covariance))
        return BD_FIT_SEARCH_FAILED;
    if (method == BD_SVI && !improve_by_svi(fit, &gaussian))
        return BD_FIT_SVI_FAILED;
    return is_skewed(fit) ? weigh_draws(fit, &gaussian) : BD_FIT_OK;
}

static bd_verdict run_chains(bd_fit *fit, bool regular) {
    const size_t unit = 2 * (size_t)BD_MCMC_CHAINS;
    bd_objective objective = bd_density_objective(&fit->density);
    size_t count =
        fit->wanted_draws > CHAIN_DRAWS ? (fit->wanted_draws + unit - 1) / unit * unit : CHAIN_DRAWS;
    if (!renew_draws(fit, count))
        return BD_FIT_OUT_OF_MEMORY;
    const bd_matrix *covariance = regular ? &fit->mode.covariance : NULL;
    bd_mcmc chains;
    if (!bd_mcmc_sample(&objective, fit->mode.x, covariance, &fit->random, &fit->draws, &chains))
        return BD_FIT_CHAINS_FAILED;
    fit->posterior.facts.ess = chains.ess;
    fit->posterior.facts.rhat = chains.rhat;
    fit->posterior.facts.divergences = chains.divergences;
    if (!regular)
        bd_draws_moments(&fit->draws, fit->posterior.at, &fit->posterior.covariance);
    return chains.converged ? BD_FIT_OK : BD_FIT_CHAINS_FAILED;
}

static bd_verdict infer(bd_fit *fit) {
    bd_search found = search(fit);
    fit->mode = found.mode;
    memcpy(fit->posterior.at, found.mode.x, sizeof found.mode.x);
    fit->posterior.covariance = found.mode.covariance;
    if (bd_search_found(&found))
        fit->posterior.facts.nll = found.mode.cost - bd_density_prior_cost(&fit->density, found.mode.x) +
                                   fit->data.samples.total * log(fit->data.frame.spread);
    if (fit->options.method == BD_MCMC && !found.collapses)
        return run_chains(fit, found.status == BD_STATUS_OK);
    switch (found.status) {
    case BD_STATUS_OK:
        return approximate(fit);
    case BD_STATUS_NONREGULAR:
        return BD_FIT_NONREGULAR;
    case BD_STATUS_NORMAL_LIMIT:
        return BD_FIT_NORMAL_LIMIT;
    case BD_STATUS_NO_OPTIMUM:
        return BD_FIT_NO_OPTIMUM;
    default:
        return BD_FIT_SEARCH_FAILED;
    }
}

static bd_verdict decide(bd_fit *fit, bd_cancel *cancel) {
    fit->rates = bd_record_rates(&fit->record, &fit->options);
    if (!bd_dataset_build(&fit->data, &fit->record, &fit->options))
        return BD_FIT_OUT_OF_MEMORY;
    if (fit->data.samples.total < (double)bd_refit_least_samples(&fit->options))
        return BD_FIT_TOO_FEW;
    if (fit->data.frame.spread == 0)
        return BD_FIT_NO_SPREAD;
    return bd_density_init(&fit->density, &fit->options, &fit->data, cancel) ? infer(fit)
                                                                             : BD_FIT_OUT_OF_MEMORY;
}

/* A parameter that can run to a limit has a long tail. Draws that were asked for stay as they came. */
static bool refine_tail(bd_fit *fit) {
    if (fit->options.family->limit == 0 || fit->draws.count == 0 || fit->wanted_draws > 0)
        return true;
    bd_objective objective = bd_density_objective(&fit->density);
    return bd_refine_tail(&objective, objective.dim - 1, &fit->random, &fit->draws);
}

void bd_fit_run(bd_fit *fit, bd_cancel *cancel) {
    double started_s = bd_steady_seconds(); /* only ever reported */
    bd_posterior *posterior = &fit->posterior;
    posterior->facts =
        (bd_fit_facts){.method = fit->options.method, .nll = NAN, .elbo = NAN, .ess = NAN, .rhat = NAN};
    posterior->verdict = decide(fit, cancel);
    posterior->frame = fit->data.frame;
    posterior->usual_members = fit->data.usual_members;
    if (bd_posterior_is_known(posterior) && !(refine_tail(fit) && bd_measure_forms(fit)))
        posterior->verdict = BD_FIT_OUT_OF_MEMORY;
    posterior->facts.samples = (uint64_t)fit->data.samples.total;
    posterior->facts.excluded = fit->data.excluded;
    if (fit->density.work > 0)
        posterior->facts.passes = (uint64_t)ceil(fit->density.work / (double)fit->data.samples.count);
    posterior->facts.seconds = bd_steady_seconds() - started_s;
}
