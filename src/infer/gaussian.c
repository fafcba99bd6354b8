#include "infer/gaussian.h"

#include <string.h>

bool bd_gaussian_set(bd_gaussian *gaussian, size_t dim, const double *mean, const bd_matrix *covariance) {
    bd_gaussian made = {.dim = dim};
    if (!bd_cholesky(dim, covariance, &made.factor))
        return false;
    memcpy(made.mean, mean, dim * sizeof *mean);
    *gaussian = made;
    return true;
}

bd_matrix bd_gaussian_covariance(const bd_gaussian *gaussian) {
    bd_matrix upper = bd_matrix_transpose(gaussian->dim, &gaussian->factor);
    return bd_matrix_product(gaussian->dim, &gaussian->factor, &upper);
}

void bd_gaussian_place(const bd_gaussian *gaussian, const double *z, double *x) {
    for (size_t i = 0; i < gaussian->dim; i++)
        x[i] = gaussian->mean[i] + bd_dot(i + 1, gaussian->factor.at[i], z);
}

void bd_gaussian_whiten(const bd_gaussian *gaussian, const double *x, double *z) {
    bd_add_scaled(gaussian->dim, x, -1, gaussian->mean, z);
    bd_solve_lower(gaussian->dim, &gaussian->factor, z, z);
}

void bd_gaussian_draw(const bd_gaussian *gaussian, bd_random *random, double *x) {
    double z[BD_MAX_DIM] = {0};
    for (size_t i = 0; i < gaussian->dim; i++)
        z[i] = bd_random_normal(random);
    bd_gaussian_place(gaussian, z, x);
}
