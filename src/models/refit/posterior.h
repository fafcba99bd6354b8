/* What a parameter publishes: the last fit, moved on by the samples since.
 *
 * A Gaussian in the family's coordinates is the anchor, and each sample moves it by one Newton step.
 * Everything else is stored relative to the anchor, as a form: so many of its standard deviations from its
 * own value. Means, intervals and return levels thus keep the skew that the fit found, follow every step
 * together, and need no draws to be kept. */
#ifndef BD_MODELS_REFIT_POSTERIOR_H
#define BD_MODELS_REFIT_POSTERIOR_H

#include "infer/mode.h"
#include "models/refit/frame.h"
#include "models/refit/return_level.h"

#define BD_Z_95 1.959963984540054

/* Each parameter's quantile is kept at these normal deviates, for its cdf. */
enum { BD_KNOTS = 9 };
extern const double bd_knot_deviates[BD_KNOTS];

/* How a fit ended. The values are part of the stored format. */
typedef enum {
    BD_FIT_AWAITED,
    BD_FIT_TOO_FEW,
    BD_FIT_NO_SPREAD,
    BD_FIT_NO_OPTIMUM,
    BD_FIT_SEARCH_FAILED,
    BD_FIT_UNEVEN_WEIGHTS,
    BD_FIT_SVI_FAILED,
    BD_FIT_CHAINS_FAILED,
    BD_FIT_OUT_OF_MEMORY,
    BD_FIT_OK, /* from here on there is an anchor */
    BD_FIT_NONREGULAR,
    BD_FIT_NORMAL_LIMIT,
} bd_verdict;

/* One quantity's posterior. As a form, the sd is a multiple of the anchor's, and the others are distances
 * from the anchor's value in its sds: on the log scale, for a positive quantity. */
typedef struct {
    double mean, median, lower, upper, sd;
} bd_marginal;

/* A quantity as the anchor has it. */
typedef struct {
    double at, sd;
    bool is_log;
    bd_line line; /* to the readings' unit, after any log is undone */
} bd_gauge;

/* What the summary tells of a fit. NaN where it does not apply. */
typedef struct {
    bd_method method;
    uint64_t samples, excluded, passes;
    double nll, seconds, elbo, ess, rhat;
    uint32_t divergences;
} bd_fit_facts;

/* Start from {0}; release with bd_queue_free(&levels). */
typedef struct {
    bd_verdict verdict;
    bd_fit_facts facts;
    double usual_members; /* of a block */
    bd_sample_frame frame;
    double at[BD_MAX_DIM];
    bd_matrix covariance;
    bd_marginal components[BD_MAX_PARAMETERS]; /* forms */
    double knots[BD_MAX_PARAMETERS][BD_KNOTS]; /* distances, as in a form */
    bd_matrix correlation;                     /* of the parameters as listed */
    bd_queue levels;                           /* forms, as bd_return_level_at() counts; or none */
    double steps;                              /* since the fit */
    double form_steps_left; /* for so many more steps the levels' forms may serve the next fit too */
    bd_rates form_rates;    /* at which they were measured; not stored, so 0 after a restart */
} bd_posterior;

static inline bool bd_posterior_is_known(const bd_posterior *posterior) {
    return posterior->verdict >= BD_FIT_OK;
}

/* Whether the samples since the fit outnumber those in it. */
static inline bool bd_posterior_is_outgrown(const bd_posterior *posterior) {
    return posterior->steps > (double)posterior->facts.samples;
}

/* How many of the parameters are free. */
static inline size_t bd_posterior_dim(const bd_posterior *posterior, const bd_refit_options *options) {
    return options->family->count - (posterior->verdict == BD_FIT_NORMAL_LIMIT);
}

/* The anchor with the coordinate that a level adds. */
bd_mode bd_posterior_anchor(const bd_posterior *posterior, size_t dim);

bd_gauge bd_posterior_gauge(const bd_posterior *posterior, const bd_refit_options *options, size_t component);
bd_gauge bd_posterior_level_gauge(const bd_posterior *posterior, const bd_refit_options *options,
                                  const bd_return_level *level);

/* The quantity in the readings' unit, at so many sds from the anchor's value. */
double bd_gauge_read(const bd_gauge *gauge, double distance);
bd_marginal bd_gauge_read_form(const bd_gauge *gauge, const bd_marginal *form);

/* In the readings' unit; what is unknown is NaN, or an infinite sd. */
bd_marginal bd_posterior_component(const bd_posterior *posterior, const bd_refit_options *options,
                                   size_t component);
bd_marginal bd_posterior_level(const bd_posterior *posterior, const bd_refit_options *options,
                               const bd_rates *rates, size_t index);

/* The cheap part of bd_posterior_component(), for every component. */
void bd_posterior_moments(const bd_posterior *posterior, const bd_refit_options *options, double *mean,
                          double *var);

double bd_posterior_cdf(const bd_posterior *posterior, const bd_refit_options *options, size_t component,
                        double limit);

#endif
