/* A Gaussian approximation to a posterior. */
#ifndef BD_INFER_GAUSSIAN_H
#define BD_INFER_GAUSSIAN_H

#include "math/dense.h"
#include "math/random.h"

typedef struct {
    size_t dim;
    double mean[BD_MAX_DIM];
    bd_matrix factor; /* lower triangular; the covariance is factor * factor' */
} bd_gaussian;

/* False, with `gaussian` untouched, unless the covariance is positive definite. */
bool bd_gaussian_set(bd_gaussian *gaussian, size_t dim, const double *mean, const bd_matrix *covariance);

bd_matrix bd_gaussian_covariance(const bd_gaussian *gaussian);

/* x = mean + factor * z, and back. */
void bd_gaussian_place(const bd_gaussian *gaussian, const double *z, double *x);
void bd_gaussian_whiten(const bd_gaussian *gaussian, const double *x, double *z);

void bd_gaussian_draw(const bd_gaussian *gaussian, bd_random *random, double *x);

#endif
