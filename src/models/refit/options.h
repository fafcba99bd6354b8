/* The spec of a refit model. */
#ifndef BD_MODELS_REFIT_OPTIONS_H
#define BD_MODELS_REFIT_OPTIONS_H

#include "models/refit/calendar.h"
#include "models/refit/family.h"

enum { BD_MAX_LEVELS = 32, BD_MAX_KEEP = 1000000 };

/* The values are part of the stored format. */
typedef enum { BD_MLE, BD_MAP, BD_LAPLACE, BD_SVI, BD_MCMC, BD_METHOD_COUNT } bd_method;

extern const char *const bd_method_names[];

typedef struct {
    const bd_family *family;
    bd_method method;
    uint64_t seed;
    double every_s;

    bool empirical;
    bd_normal_prior given[BD_MAX_PARAMETERS]; /* in the readings' unit and sign; an sd of 0 where none is */

    size_t keep, window; /* a window of 0 is none */
    double sign;         /* -1 for the lower tail: a sample is sign * (reading - threshold) */
    double threshold;
    double decluster_s; /* 0: every excess is a sample */
    bd_calendar blocks;

    bd_calendar period; /* of excesses; or else, */
    double per_period;  /* so many readings; or else 0 */
    size_t period_count, quantile_count;
    double periods[BD_MAX_LEVELS], quantiles[BD_MAX_LEVELS];
} bd_refit_options;

void bd_refit_parse(const bd_model *model, bd_fields *spec, void *parsed);

static inline bool bd_refit_has_blocks(const bd_refit_options *options) {
    return options->blocks.unit != BD_NO_BLOCKS;
}

/* Whether svi or mcmc is used: they take longer, and their answer must depend on the seed alone. */
static inline bool bd_refit_is_stochastic(const bd_refit_options *options) {
    return options->method == BD_SVI || options->method == BD_MCMC;
}

/* Whether return periods have a unit to be counted in. */
bool bd_refit_has_periods(const bd_refit_options *options);

/* Whether the fit uses a given prior for every parameter, and so has an answer from the first sample. */
bool bd_refit_is_informed(const bd_refit_options *options);

/* The fewest samples to fit. */
size_t bd_refit_least_samples(const bd_refit_options *options);

#endif
