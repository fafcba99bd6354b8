#include "models/closed/count_score.h"

enum { MOST_SUMMED = 64 };

/* Sums the binomial, Poisson or negative binomial distribution that has the forecast's mean and variance,
 * by Panjer's recursion. */
static double score_by_sum(bd_count_forecast forecast, int count, double jitter) {
    double excess = forecast.dispersion - 1;
    double thinning =
        fabs(excess) < 0.03 ? 1 - excess * (0.5 - excess * (1.0 / 3)) : log(forecast.dispersion) / excess;
    double mass = expf((float)bd_greater(-forecast.mean * thinning, -80));
    double below = 0;
    for (int k = 0; k < count; k++) {
        below += mass;
        mass *= bd_greater(forecast.mean + k * excess, 0) / ((k + 1) * forecast.dispersion);
    }
    return bd_quick_normal_quantile(below + jitter * mass);
}

/* Solves the Cornish-Fisher expansion z = s + skew/6 (s^2 - 1) for s. */
static double score_by_moments(bd_count_forecast forecast, double count, double jitter) {
    double per_sd = 1 / sqrt(forecast.mean * forecast.dispersion + 1.0 / 12);
    double bend = forecast.lean * per_sd * (1.0 / 6);
    double shifted = (count - forecast.mean + (jitter - 0.5)) * per_sd + bend;
    return 2 * shifted / (1 + sqrt(bd_greater(1 + 4 * bend * shifted, 0)));
}

double bd_count_score(bd_count_forecast forecast, double count, double jitter) {
    double var = forecast.mean * forecast.dispersion;
    bool bell_shaped = var >= 2.4 && forecast.lean * forecast.lean <= 0.5 * var;
    if (bell_shaped || count > MOST_SUMMED)
        return score_by_moments(forecast, count, jitter);
    return score_by_sum(forecast, (int)count, jitter);
}
