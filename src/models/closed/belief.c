#include "models/closed/belief.h"

#include "math/special.h"

static double scale_of(bd_belief belief) {
    return isfinite(belief.scale2) ? sqrt(belief.scale2) : NAN;
}

void bd_belief_interval(bd_belief belief, double *lower, double *upper) {
    double reach = scale_of(belief);
    if (!isnan(reach))
        reach *= bd_student_quantile(BD_UPPER_TAIL, belief.freedom);
    *lower = belief.mean - reach;
    *upper = belief.mean + reach;
}

double bd_belief_cdf(bd_belief belief, double limit) {
    double distance = (limit - belief.mean) / scale_of(belief);
    return isnan(distance) ? NAN : bd_student_cdf(distance, belief.freedom);
}

bd_prediction bd_belief_predict(bd_belief belief, double noise_var) {
    bd_prediction prediction = {.mean = belief.mean, .var = bd_belief_var(belief)};
    prediction.reading_var = prediction.var + noise_var;
    bd_belief_interval(belief, &prediction.lower, &prediction.upper);
    return prediction;
}

double bd_student_stretch(bd_random *random, double freedom) {
    return isinf(freedom) ? 1 : sqrt(freedom / 2 / bd_random_gamma(random, freedom / 2));
}

bool bd_fail_no_posterior(bd_error *error) {
    return bd_fail(error, BD_NO_POSTERIOR,
                   "the parameter is still warming, and has no posterior to draw from");
}

bool bd_belief_draw(bd_belief belief, bd_random *random, size_t count, double *draws, bd_error *error) {
    double scale = scale_of(belief);
    if (isnan(scale))
        return bd_fail_no_posterior(error);
    for (size_t i = 0; i < count; i++) {
        double stretch = bd_student_stretch(random, belief.freedom);
        draws[i] = belief.mean + scale * stretch * bd_random_normal(random);
    }
    return true;
}

/* The first two terms of the expansion in Hill (1970), Algorithm 395. */
double bd_student_score(double z, double freedom) {
    double half_less = freedom - 0.5;
    double ratio = z * z / (freedom - 2);
    double square = half_less * log(1 + (ratio > 1e100 ? 1e100 : ratio));
    return copysign(sqrt(square) * (1 + (square + 3) / (48 * half_less * half_less)), z);
}
