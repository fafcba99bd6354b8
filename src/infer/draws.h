/* Weighted points that stand for a posterior, and what is read off them. */
#ifndef BD_INFER_DRAWS_H
#define BD_INFER_DRAWS_H

#include "infer/gaussian.h"

/* The caller may map the points to other coordinates in place, before it summarises them. */
typedef struct {
    size_t dim, count;
    double (*points)[BD_MAX_DIM];
    double *weights; /* they sum to 1; a point of weight 0 may be anywhere, and is never read */
} bd_draws;

/* With equal weights. False: out of memory. Release with bd_draws_free(), which takes a zeroed one too. */
bool bd_draws_init(bd_draws *draws, size_t dim, size_t count);
void bd_draws_free(bd_draws *draws);

void bd_draws_weigh_equally(bd_draws *draws);

void bd_draws_moments(const bd_draws *draws, double *mean, bd_matrix *covariance);

/* How many equally weighted, independent draws the weights are worth (Kish). */
double bd_draws_effective_size(const bd_draws *draws);

/* Fills `count` indices of points, each chosen by its weight, in random order. */
void bd_draws_resample(const bd_draws *draws, bd_random *random, size_t count, size_t *indices);

/* Of a quantity with one of `values` for each point. */
double bd_draws_mean(const bd_draws *draws, const double *values);
double bd_draws_sd(const bd_draws *draws, const double *values);

/* The same quantity's quantiles at `count` rising probabilities; NaN where a value that has weight is NaN.
 * False: out of memory. */
bool bd_draws_quantiles(const bd_draws *draws, const double *values, size_t count,
                        const double *probabilities, double *quantiles);

#endif
