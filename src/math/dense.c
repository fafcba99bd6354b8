#include "math/dense.h"

#include <math.h>

/* A pivot under this share of its diagonal entry is what rounding leaves of a singular matrix. */
static const double SINGULAR = 1e-14;

double bd_largest(size_t dim, const double *x) {
    double largest = 0;
    for (size_t i = 0; i < dim; i++)
        if (fabs(x[i]) > largest || isnan(x[i]))
            largest = fabs(x[i]);
    return largest;
}

bd_matrix bd_matrix_diagonal(size_t dim, double value) {
    bd_matrix matrix = {0};
    for (size_t i = 0; i < dim; i++)
        matrix.at[i][i] = value;
    return matrix;
}

double bd_matrix_quadratic(size_t dim, const bd_matrix *matrix, const double *x) {
    double sum = 0;
    for (size_t i = 0; i < dim; i++)
        sum += x[i] * bd_dot(dim, matrix->at[i], x);
    return sum;
}

void bd_matrix_add_scaled(size_t dim, bd_matrix *matrix, double scale, const bd_matrix *other) {
    for (size_t i = 0; i < dim; i++)
        bd_add_scaled(dim, matrix->at[i], scale, other->at[i], matrix->at[i]);
}

bd_matrix bd_matrix_product(size_t dim, const bd_matrix *a, const bd_matrix *b) {
    bd_matrix product = {0};
    for (size_t i = 0; i < dim; i++)
        for (size_t k = 0; k < dim; k++)
            bd_add_scaled(dim, product.at[i], a->at[i][k], b->at[k], product.at[i]);
    return product;
}

bd_matrix bd_matrix_transpose(size_t dim, const bd_matrix *matrix) {
    bd_matrix transposed = {0};
    for (size_t i = 0; i < dim; i++)
        for (size_t j = 0; j < dim; j++)
            transposed.at[j][i] = matrix->at[i][j];
    return transposed;
}

bool bd_cholesky(size_t dim, const bd_matrix *symmetric, bd_matrix *factor) {
    bd_matrix lower = {0};
    for (size_t i = 0; i < dim; i++) {
        for (size_t j = 0; j < i; j++)
            lower.at[i][j] = (symmetric->at[i][j] - bd_dot(j, lower.at[i], lower.at[j])) / lower.at[j][j];
        double pivot = symmetric->at[i][i] - bd_dot(i, lower.at[i], lower.at[i]);
        if (!(isfinite(pivot) && pivot > SINGULAR * symmetric->at[i][i]))
            return false;
        lower.at[i][i] = sqrt(pivot);
    }
    *factor = lower;
    return true;
}

void bd_solve_lower(size_t dim, const bd_matrix *factor, const double *x, double *solution) {
    for (size_t i = 0; i < dim; i++)
        solution[i] = (x[i] - bd_dot(i, factor->at[i], solution)) / factor->at[i][i];
}

bool bd_matrix_invert(size_t dim, const bd_matrix *symmetric, bd_matrix *inverse) {
    bd_matrix factor;
    if (!bd_cholesky(dim, symmetric, &factor))
        return false;
    bd_matrix columns = bd_matrix_diagonal(dim, 1); /* of the factor's inverse, one to a row */
    for (size_t i = 0; i < dim; i++)
        bd_solve_lower(dim, &factor, columns.at[i], columns.at[i]);
    bd_matrix rows = bd_matrix_transpose(dim, &columns);
    *inverse = bd_matrix_product(dim, &columns, &rows);
    return true;
}
