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

/* The standard normal quantile to within 0.002, by a rational fit to all but the tails. Always finite. */
static inline double bd_quick_normal_quantile(double p) {
    double q = p - 0.5, r = q * q;
    if (__builtin_expect(r > 0.485 * 0.485, 0))
        return bd_normal_quantile(bd_lesser(bd_greater(p, 1e-15), 1 - 1e-15));
    return q * (2.504418 + r * (-11.654099 + r * 9.483727)) / (1 + r * (-5.701328 + r * 7.327843));
}

/* `jitter` is uniform between 0 and 1. */
double bd_count_score(bd_count_forecast forecast, double count, double jitter);

#endif
