/* One fit, from a record to a posterior, under any method. It runs on a worker, and owns all that it uses. */
#ifndef BD_MODELS_REFIT_FIT_H
#define BD_MODELS_REFIT_FIT_H

#include "infer/draws.h"
#include "models/refit/density.h"
#include "models/refit/posterior.h"

/* Under so many samples the posterior is too skewed for a Gaussian, and draws are weighted by importance. */
enum { BD_FEW_SAMPLES = 500 };

typedef struct {
    bd_refit_options options;
    bd_record record;
    bd_posterior previous;
    bd_random random;
    size_t wanted_draws; /* 0, or how many the caller will take from `draws` */

    bd_dataset data;
    bd_rates rates;
    bd_density density;
    bd_mode mode;
    bd_draws draws; /* none where the anchor itself is the answer */
    bd_posterior posterior;
} bd_fit;

/* Copies its arguments. Release with bd_fit_free(). NULL: out of memory. */
bd_fit *bd_fit_new(const bd_refit_options *options, const bd_record *record, const bd_posterior *previous);

/* Once. The posterior's verdict says how it went. */
void bd_fit_run(bd_fit *fit, bd_cancel *cancel);

void bd_fit_free(bd_fit *fit);

#endif
