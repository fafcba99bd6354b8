/* One parameter of a refit model. */
#ifndef BD_MODELS_REFIT_STATE_H
#define BD_MODELS_REFIT_STATE_H

#include "models/refit/forecast.h"

typedef struct {
    bd_record record;
    bd_posterior posterior;
    bd_forecast forecast;

    /* Not stored: what has happened since a fit began. */
    bool fitting, outdated;
    bd_queue changes; /* the first few hundred bd_change */
} bd_refit_state;

#endif
