/* Densities with known answers, for testing inference. */
#ifndef TESTS_SUPPORT_DENSITIES_H
#define TESTS_SUPPORT_DENSITIES_H

#include "infer/draws.h"
#include "infer/mode.h"

typedef struct {
    const char *name;
    bd_objective objective;
    double start[BD_MAX_DIM]; /* inside the support, away from the mode */
    double mode[BD_MAX_DIM], mean[BD_MAX_DIM], sd[BD_MAX_DIM];
    double log_mass; /* of exp(-cost) */
} known_density;

/* Four coordinates, correlated up to 0.99, whose sds run from 0.001 to 10. */
extern const known_density CORRELATED;
/* The log of a Gamma(2) variate, and a coordinate that follows it. */
extern const known_density SKEWED;
/* A standard normal, and a coordinate that follows its square. */
extern const known_density BANANA;
/* A Gamma(6) variate above a wall that the other coordinate moves. */
extern const known_density WALLED;
/* Two Gamma(0.7) variates: the density has no mode, and is infinite along both edges. */
extern const known_density POLE;

enum { REGULAR_DENSITIES = 4 };
extern const known_density *const REGULAR[REGULAR_DENSITIES];

/* A cancel flag that is set. */
extern const atomic_bool CANCELLED;

/* As bd_find_mode(); an objective without a Hessian gets one from differences of its gradients. */
bd_mode mode_of(const bd_objective *objective, const double *start, const bd_matrix *covariance);

/* The Gaussian at the mode. */
bd_gaussian laplace_of(const bd_objective *objective, const double *start);

/* Means to within `mean_error` of an sd, and sds to within the share `sd_error`. */
void expect_moments(const known_density *density, const bd_draws *draws, double mean_error, double sd_error);

/* A sample of maxima, with a likelihood in location, log scale and shape written the slow, plain way. */
enum { MAXIMA_BATCH = 250 };
typedef struct {
    size_t count;
    double *values;
    double shape_sd; /* of a normal prior at 0; infinite for none */
} maxima;

/* With location 0 and scale 1. Release with free(sample.values). */
maxima maxima_simulate(size_t count, double shape, bd_random *random);
bd_objective maxima_objective(maxima *sample);
/* Of the parameters `x`; `period` points to a double. */
double maxima_level(const void *period, const double *x);

/* The size of a study: `full` under BAYESD_LONG, else `usual`. */
size_t study_size(size_t usual, size_t full);

#endif
