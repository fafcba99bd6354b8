#include "math/dense.h"

#include "math/random.h"

#include <criterion/criterion.h>
#include <math.h>

TestSuite(dense, .timeout = 300);

static bd_matrix random_definite(size_t dim, bd_random *random) {
    bd_matrix matrix = {0};
    for (size_t term = 0; term < dim + 2; term++) {
        double x[BD_MAX_DIM];
        for (size_t i = 0; i < dim; i++)
            x[i] = bd_random_normal(random);
        bd_matrix_add_outer(dim, &matrix, 1, x, x);
    }
    return matrix;
}

static void expect_same(size_t dim, bd_matrix found, bd_matrix expected) {
    for (size_t i = 0; i < dim; i++)
        for (size_t j = 0; j < dim; j++)
            cr_expect_float_eq(found.at[i][j], expected.at[i][j], 1e-11);
}

Test(dense, multiplies_rows_by_columns) {
    bd_matrix a = {{{1, 2}, {3, 4}}};
    bd_matrix b = {{{0, 1}, {5, 2}}};
    expect_same(2, bd_matrix_product(2, &a, &b), (bd_matrix){{{10, 5}, {20, 11}}});
    cr_expect_eq(bd_matrix_quadratic(2, &a, (double[]){1, -2}), 7);
}

Test(dense, factors_and_inverses_multiply_back) {
    bd_random random = {1};
    for (size_t dim = 1; dim <= BD_MAX_DIM; dim++) {
        bd_matrix matrix = random_definite(dim, &random);
        bd_matrix factor;
        bd_matrix inverse;
        cr_assert(bd_cholesky(dim, &matrix, &factor) && bd_matrix_invert(dim, &matrix, &inverse));
        bd_matrix upper = bd_matrix_transpose(dim, &factor);
        expect_same(dim, bd_matrix_product(dim, &factor, &upper), matrix);
        expect_same(dim, bd_matrix_product(dim, &inverse, &matrix), bd_matrix_diagonal(dim, 1));
    }
}

Test(dense, definiteness_does_not_depend_on_units) {
    bd_matrix matrix = {{{1e-100}, {0.5, 1e100}}};
    cr_assert(bd_matrix_invert(2, &matrix, &matrix));
    cr_expect_float_eq(matrix.at[0][1], -2.0 / 3, 1e-14);
}

Test(dense, refuses_what_is_not_positive_definite) {
    static const double CORNERS[] = {0.5, 1, 1 + 2e-16, -1, NAN, INFINITY};
    for (size_t i = 0; i < sizeof CORNERS / sizeof *CORNERS; i++) {
        bd_matrix matrix = {{{1, 1}, {1, CORNERS[i]}}};
        bd_matrix factor = bd_matrix_diagonal(2, 7);
        cr_expect_not(bd_cholesky(2, &matrix, &factor), "%g", CORNERS[i]);
        expect_same(2, factor, bd_matrix_diagonal(2, 7));
    }
}

Test(dense, the_largest_entry_keeps_a_nan) {
    cr_expect_eq(bd_largest(3, (double[]){1, -5, 2}), 5);
    cr_expect(isnan(bd_largest(3, (double[]){1, NAN, 2})));
}
