/* Return levels as functions of the parameters. A quantile counts as one too, and both are "levels". */
#ifndef BD_MODELS_REFIT_RETURN_LEVEL_H
#define BD_MODELS_REFIT_RETURN_LEVEL_H

#include "models/refit/record.h"

/* A point of the samples' distribution. How often excesses come is uncertain too, so that is one more
 * coordinate after the parameters: the error of the log of their rate, in standard deviations. */
typedef struct {
    const bd_family *family;
    size_t dim;         /* as in bd_density */
    double beyond;      /* the share of samples that are larger; NaN or 1 up: there is no such level */
    double rate_log_sd; /* 0 unless samples are excesses */
} bd_return_level;

/* The return periods come first, then the quantiles. */
static inline size_t bd_return_level_count(const bd_refit_options *options) {
    return options->period_count + options->quantile_count;
}

bd_return_level bd_return_level_at(const bd_refit_options *options, const bd_rates *rates, size_t dim,
                                   size_t index);

/* Whether bd_return_level_value() gives the level's log. */
static inline bool bd_return_level_is_log(const bd_return_level *level) {
    return level->family->sampling == BD_SAMPLE_POSITIVE;
}

/* As a standardised sample, at `dim` + 1 coordinates. It serves as a bd_quantity. */
double bd_return_level_value(const void *context, const double *x);

#endif
