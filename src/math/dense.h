/* Algebra in a few dimensions, on the stack. Only the first `dim` entries, rows and columns count. */
#ifndef BD_MATH_DENSE_H
#define BD_MATH_DENSE_H

#include <stdbool.h>
#include <stddef.h>

enum { BD_MAX_DIM = 4 };

typedef struct {
    double at[BD_MAX_DIM][BD_MAX_DIM]; /* [row][column] */
} bd_matrix;

double bd_dot(size_t dim, const double *a, const double *b);

/* The largest magnitude; NaN where any entry is. */
double bd_largest(size_t dim, const double *x);

/* sum = x + scale * step; `sum` may be either of them. */
void bd_add_scaled(size_t dim, const double *x, double scale, const double *step, double *sum);

bd_matrix bd_matrix_diagonal(size_t dim, double value);

/* product = matrix * x; `product` is not `x`. */
void bd_matrix_apply(size_t dim, const bd_matrix *matrix, const double *x, double *product);

/* x' * matrix * x */
double bd_matrix_quadratic(size_t dim, const bd_matrix *matrix, const double *x);

/* matrix += scale * other */
void bd_matrix_add_scaled(size_t dim, bd_matrix *matrix, double scale, const bd_matrix *other);

/* matrix += scale * a * b' */
void bd_matrix_add_outer(size_t dim, bd_matrix *matrix, double scale, const double *a, const double *b);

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
