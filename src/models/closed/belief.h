/* What is believed of one number: Student's t, which infinite degrees of freedom make a Gaussian. */
#ifndef BD_MODELS_CLOSED_BELIEF_H
#define BD_MODELS_CLOSED_BELIEF_H

#include "models/model.h"

#include <math.h>

#define BD_LOWER_TAIL 0.025
#define BD_UPPER_TAIL 0.975

typedef struct {
    double mean;
    double scale2; /* the square of the scale; infinite where unknown */
    double freedom;
} bd_belief;

#define BD_NO_BELIEF ((bd_belief){NAN, INFINITY, INFINITY})

static inline bd_belief bd_belief_from_var(double mean, double var, double freedom) {
    return (bd_belief){mean, isinf(freedom) ? var : var * (1 - 2 / freedom), freedom};
}

static inline double bd_belief_var(bd_belief belief) {
    if (isinf(belief.freedom))
        return belief.scale2;
    return belief.freedom > 2 ? belief.scale2 * (belief.freedom / (belief.freedom - 2)) : INFINITY;
}

/* These give NaN where the scale is unknown. */
void bd_belief_interval(bd_belief belief, double *lower, double *upper);
double bd_belief_cdf(bd_belief belief, double limit);

bd_prediction bd_belief_predict(bd_belief belief, double noise_var);

/* What a Gaussian draw is multiplied by to make it Student's. */
double bd_student_stretch(bd_random *random, double freedom);

/* The error of a request for draws from a posterior that is still unknown. Returns false. */
bool bd_fail_no_posterior(bd_error *error);

bool bd_belief_draw(bd_belief belief, bd_random *random, size_t count, double *draws, bd_error *error);

#define BD_NO_READINGS "no readings yet"

/* The status of a posterior that lacks something, or nothing (NULL). */
static inline bd_status bd_warming_if(const char *lack, const char **message) {
    if (!lack)
        return BD_STATUS_OK;
    *message = lack;
    return BD_STATUS_WARMING;
}

/* From here on a t variate of unit variance is within 0.5% of its normal score at the 95% bounds. */
enum { BD_NEARLY_NORMAL_FREEDOM = 48 };

/* The standard normal variate with the same tail as z, a t variate of unit variance. */
double bd_student_score(double z, double freedom);

static inline void bd_outcome_set(bd_outcome *outcome, double z, double freedom) {
    outcome->z = z;
    outcome->score = freedom >= BD_NEARLY_NORMAL_FREEDOM ? z : bd_student_score(z, freedom);
}

#endif
