/* Algebra in a few dimensions, on the stack. Only the first `dim` entries, rows and columns count.
 * What a reading's own update uses is inline. */
#ifndef BD_MATH_DENSE_H
#define BD_MATH_DENSE_H

#include <stdbool.h>
#include <stddef.h>

enum { BD_MAX_DIM = 4 };

typedef struct {
    double at[BD_MAX_DIM][BD_MAX_DIM]; /* [row][column] */
} bd_matrix;

static inline double bd_dot(size_t dim, const double *a, const double *b) {
    double sum = 0;
    for (size_t i = 0; i < dim; i++)
        sum += a[i] * b[i];
    return sum;
}

/* The largest magnitude; NaN where any entry is. */
double bd_largest(size_t dim, const double *x);

/* sum = x + scale * step; `sum` may be either of them. */
static inline void bd_add_scaled(size_t dim, const double *x, double scale, const double *step, double *sum) {
    for (size_t i = 0; i < dim; i++)
        sum[i] = x[i] + scale * step[i];
}

bd_matrix bd_matrix_diagonal(size_t dim, double value);

/* product = matrix * x; `product` is not `x`. */
static inline void bd_matrix_apply(size_t dim, const bd_matrix *matrix, const double *x, double *product) {
    for (size_t i = 0; i < dim; i++)
        product[i] = bd_dot(dim, matrix->at[i], x);
}

/* x' * matrix * x */
double bd_matrix_quadratic(size_t dim, const bd_matrix *matrix, const double *x);

/* matrix += scale * other */
void bd_matrix_add_scaled(size_t dim, bd_matrix *matrix, double scale, const bd_matrix *other);

/* matrix += scale * a * b' */
static inline void bd_matrix_add_outer(size_t dim, bd_matrix *matrix, double scale, const double *a,
                                       const double *b) {
    for (size_t i = 0; i < dim; i++)
        bd_add_scaled(dim, matrix->at[i], scale * a[i], b, matrix->at[i]);
}

bd_matrix bd_matrix_product(size_t dim, const bd_matrix *a, const bd_matrix *b);
bd_matrix bd_matrix_transpose(size_t dim, const bd_matrix *matrix);

/* The lower triangle with factor * factor' = symmetric, of which only the lower triangle is read. False,
 * with `factor` untouched, unless that is finite and positive definite by more than rounding. */
bool bd_cholesky(size_t dim, const bd_matrix *symmetric, bd_matrix *factor);

/* Solves factor * solution = x for a lower triangle; `solution` may be `x`. */
void bd_solve_lower(size_t dim, const bd_matrix *factor, const double *x, double *solution);

/* Reads and fails as bd_cholesky() does; `inverse` may be `symmetric`. */
bool bd_matrix_invert(size_t dim, const bd_matrix *symmetric, bd_matrix *inverse);

#endif
