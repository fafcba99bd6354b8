/* Finds a density's mode: from where, how often, and what it means where there is none. */
#ifndef BD_MODELS_REFIT_SEARCH_H
#define BD_MODELS_REFIT_SEARCH_H

#include "infer/mode.h"
#include "models/refit/density.h"

typedef struct {
    /* OK, NONREGULAR or NORMAL_LIMIT with a regular mode; else NO_OPTIMUM or UNCONVERGED, and mode.x is
     * a plausible point inside the support. */
    bd_status status;
    bd_mode mode;
    bool collapses; /* onto tied samples, with a scale that no prior keeps from 0: there is no posterior */
} bd_search;

static inline bool bd_search_found(const bd_search *search) {
    return search->status != BD_STATUS_NO_OPTIMUM && search->status != BD_STATUS_UNCONVERGED;
}

/* Both lower the density's `dim` where the status is NORMAL_LIMIT. */
bd_search bd_search_cold(bd_density *density);

/* From near the mode; it starts afresh where that fails. */
bd_search bd_search_warm(bd_density *density, const double *u, const bd_matrix *covariance);

#endif
