#include "models/refit/forecast.h"

#include "math/special.h"

enum { LEAST_TO_SCORE = 20 };

/* While this share of the samples is new, the estimate moves by about a tenth of its own sd. */
#define FORECAST_LIFE 0.01

/* The parameters' own uncertainty widens a prediction's variance by about a share of count / n. */
static bd_forecast forecast_of(const bd_posterior *posterior, const bd_family *family) {
    double samples = (double)posterior->facts.samples;
    return (bd_forecast){.moments = family->moments(posterior->at),
                         .shrink = sqrt(samples / (samples + (double)family->count)),
                         .expiry = posterior->steps + FORECAST_LIFE * samples};
}

/* The self-checks are to judge the model, so they wait for a fit of enough samples that is not far behind. */
static bool can_score(const bd_posterior *posterior) {
    return posterior->facts.samples >= LEAST_TO_SCORE && !bd_posterior_is_outgrown(posterior);
}

void bd_forecast_judge(bd_forecast *forecast, const bd_posterior *posterior, const bd_refit_options *options,
                       double sample, bd_outcome *outcome) {
    if (!bd_posterior_is_known(posterior) || isnan(sample))
        return;
    if (posterior->steps >= forecast->expiry)
        *forecast = forecast_of(posterior, options->family);
    double x = bd_frame_standardise(&posterior->frame, sample), factor = options->sign * forecast->shrink;
    if (!bd_record_settles_late(options))
        outcome->z = factor * (x - forecast->moments.mean) / forecast->moments.sd;
    double p = can_score(posterior) ? options->family->cdf(posterior->at, x) : NAN;
    if (!isnan(p))
        outcome->score = factor * bd_quick_normal_quantile(p);
}
