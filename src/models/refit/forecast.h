/* Sets each new sample against what the posterior predicted for it. */
#ifndef BD_MODELS_REFIT_FORECAST_H
#define BD_MODELS_REFIT_FORECAST_H

#include "models/refit/posterior.h"

/* What is costly to derive from a posterior, and changes slowly. It is not stored, and {0} is out of date. */
typedef struct {
    bd_moments moments; /* of a standardised sample */
    double shrink;      /* of a distance, for the parameters' own uncertainty */
    double expiry;      /* it serves until the posterior has taken so many steps */
} bd_forecast;

/* Sets the outcome's z and score, where there are any. A sample of NaN is none. */
void bd_forecast_judge(bd_forecast *forecast, const bd_posterior *posterior, const bd_refit_options *options,
                       double sample, bd_outcome *outcome);

#endif
