#include "infer/proposal.h"

#include "math/special.h"

#include <math.h>

/* How many draws the old core counts for, beside new ones. */
static const double INERTIA = 2;

static double student2_quantile(double p) {
    return (2 * p - 1) / sqrt(2 * p * (1 - p));
}

void bd_proposal_place(const bd_proposal *proposal, const double *cube, double *x) {
    size_t dim = proposal->core.dim;
    bool wide = cube[dim] < proposal->wide_share;
    double z[BD_MAX_DIM] = {0};
    for (size_t i = 0; i < dim; i++)
        z[i] = wide ? student2_quantile(cube[i]) : bd_normal_quantile(cube[i]);
    bd_gaussian_place(&proposal->core, z, x);
}

double bd_proposal_log_density(const bd_proposal *proposal, const double *x) {
    size_t dim = proposal->core.dim;
    double z[BD_MAX_DIM];
    bd_gaussian_whiten(&proposal->core, x, z);
    double normal = exp(-bd_dot(dim, z, z) / 2);
    double spread = 1;
    for (size_t i = 0; i < dim; i++) {
        normal *= 1 / sqrt(2 * M_PI);
        spread *= 2 + z[i] * z[i];
    }
    return log((1 - proposal->wide_share) * normal + proposal->wide_share / (spread * sqrt(spread)));
}

void bd_proposal_match(bd_proposal *proposal, const bd_draws *draws) {
    size_t dim = draws->dim;
    double mean[BD_MAX_DIM];
    bd_matrix seen;
    bd_draws_moments(draws, mean, &seen);
    double worth = bd_draws_effective_size(draws);
    bd_matrix old = bd_gaussian_covariance(&proposal->core);
    bd_matrix blended = {0};
    bd_matrix_add_scaled(dim, &blended, worth / (worth + INERTIA), &seen);
    bd_matrix_add_scaled(dim, &blended, INERTIA / (worth + INERTIA), &old);
    bd_gaussian_set(&proposal->core, dim, mean, &blended); /* a failure keeps the old core */
}
