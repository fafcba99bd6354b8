/* Profile-likelihood bounds of a quantity derived from the parameters. */
#ifndef BD_INFER_PROFILE_H
#define BD_INFER_PROFILE_H

#include "infer/mode.h"

/* Smooth and cheap. It is differenced, so leave any large offset out of it. */
typedef struct {
    const void *context;
    double (*value)(const void *context, const double *x);
} bd_quantity;

/* By the delta method, at a regular mode. */
double bd_quantity_sd(const bd_quantity *quantity, size_t dim, const bd_mode *mode);

/* The quantity's value where the profiled cost has risen z^2 / 2 from a regular mode: below the estimate
 * for a negative z, so -1.96 and 1.96 give a 95% interval. Infinite where the cost never rises that far;
 * NaN where the search fails or is cancelled. It takes some tens of evaluations. */
double bd_profile_bound(const bd_objective *objective, const bd_mode *mode, const bd_quantity *quantity,
                        double z);

#endif
