/* Self-checks: running means of each reading's score, which is standard normal where the model is true. */
#ifndef BD_ENGINE_CHECKS_H
#define BD_ENGINE_CHECKS_H

#include <math.h>
#include <stdbool.h>

/* At this rate `bias` has sd 0.13 and `width` 0.17 under a true model, so the limits lie 4 and 5 sd out,
 * and a 3-sigma step crosses one within about six readings. */
#define BD_MISFIT_RATE (1.0F / 32)
#define BD_MISFIT_BIAS 0.5F
#define BD_MISFIT_WIDTH 1.9F
#define BD_COVERAGE_RATE (1.0F / 256)

typedef struct {
    float bias, width;    /* of the score and its square, clipped so that one outlier decides nothing */
    float inside, scored; /* their ratio is the coverage */
} bd_checks;

#define BD_FRESH_CHECKS ((bd_checks){.width = 1})

static inline void bd_checks_add(bd_checks *checks, double score) {
    const float clip = 3;
    const float tiny = 1e-20F; /* keeps a constant sensor's means from decaying into slow subnormals */
    float value = (float)score;
    value = value < clip ? value : clip;
    value = value > -clip ? value : -clip;
    float square = value * value;
    float inside = 0.5F + copysignf(0.5F, 1.959964F - fabsf(value)); /* a branch would miss one in 20 */
    checks->bias = checks->bias * (1 - BD_MISFIT_RATE) + (value * BD_MISFIT_RATE + tiny);
    checks->width = checks->width * (1 - BD_MISFIT_RATE) + (square * BD_MISFIT_RATE + tiny);
    checks->inside = checks->inside * (1 - BD_COVERAGE_RATE) + (inside * BD_COVERAGE_RATE + tiny);
    checks->scored = checks->scored * (1 - BD_COVERAGE_RATE) + (BD_COVERAGE_RATE + tiny);
}

/* A young estimate follows a step, and learns it as noise, so the scores show it only briefly. But
 * `bias` starts at 0 and is less noisy then, so over the first 70 scores a limit 3.3 sd out is lower. */
static inline float bd_checks_bias_limit(const bd_checks *checks) {
    float young = 0.29F + 0.85F * checks->scored;
    return young < BD_MISFIT_BIAS ? young : BD_MISFIT_BIAS;
}

static inline bool bd_checks_alarming(const bd_checks *checks) {
    return fabsf(checks->bias) > bd_checks_bias_limit(checks) || checks->width > BD_MISFIT_WIDTH;
}

/* Well inside the limits, so that the status does not flicker at them. */
static inline bool bd_checks_calm(const bd_checks *checks) {
    return fabsf(checks->bias) < 0.7F * bd_checks_bias_limit(checks) &&
           checks->width < 0.8F * BD_MISFIT_WIDTH;
}

/* NaN for the first ten readings, whose share would say little. */
static inline double bd_checks_coverage(const bd_checks *checks) {
    return checks->scored > 10 * BD_COVERAGE_RATE ? checks->inside / checks->scored : NAN;
}

#endif
