#include "math/order.h"

#include <criterion/criterion.h>

TestSuite(order, .timeout = 60);

Test(order, sorts_with_ties) {
    double values[] = {3, -1, 3, 0, -7};
    const double sorted[] = {-7, -1, 0, 3, 3};
    bd_sort_few(values, 5);
    for (size_t i = 0; i < 5; i++)
        cr_assert_eq(values[i], sorted[i]);
}

Test(order, the_median_of_an_even_number_is_the_upper_middle) {
    cr_assert_eq(bd_median((double[]){5}, 1), 5);
    cr_assert_eq(bd_median((double[]){9, 1, 4}, 3), 4);
    cr_assert_eq(bd_median((double[]){9, 1, 4, 2}, 4), 4);
}
