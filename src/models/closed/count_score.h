/* Turns a count into a score that is standard normal where the count follows its prediction.
 *
 * A count's own tail probability moves in jumps, and for a rare event is nearly always the same. Drawing it
 * uniformly from within the jump makes it exactly uniform (Dunn and Smyth 1996, "Randomized quantile
 * residuals"). */
#ifndef BD_MODELS_CLOSED_COUNT_SCORE_H
#define BD_MODELS_CLOSED_COUNT_SCORE_H

#include "math/special.h"
#include "models/closed/bounds.h"

#include <math.h>

typedef struct {
    double mean;
    double dispersion; /* the variance over the mean */
    double lean;       /* the third central moment over the variance */
} bd_count_forecast;

/* `jitter` is uniform between 0 and 1. */
double bd_count_score(bd_count_forecast forecast, double count, double jitter);

#endif
