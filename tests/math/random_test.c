#include "math/random.h"

#include "math/ranked.h"
#include "math/sobol.h"
#include "math/special.h"

#include <criterion/criterion.h>
#include <math.h>

TestSuite(variates, .timeout = 300);

enum { COUNT = 20000 };
static bd_ranked entries[COUNT], scratch[COUNT];

/* Kolmogorov's test of the entries' values, at the 0.1% level. */
static bool uniform(void) {
    bd_sort_ranked(entries, scratch, COUNT);
    double widest = 0;
    for (size_t i = 0; i < COUNT; i++)
        widest = fmax(widest, fabs(entries[i].value - ((double)i + 0.5) / COUNT));
    return widest < 1.95 / sqrt(COUNT);
}

Test(variates, normal_ones_follow_their_distribution) {
    bd_random random = {1};
    for (size_t i = 0; i < COUNT; i++)
        entries[i].value = bd_normal_cdf(bd_random_normal(&random));
    cr_expect(uniform());
}

Test(variates, gamma_ones_follow_their_distribution) {
    static const double SHAPES[] = {0.05, 0.5, 1, 7, 1e12};
    bd_random random = {2};
    for (size_t k = 0; k < sizeof SHAPES / sizeof *SHAPES; k++) {
        for (size_t i = 0; i < COUNT; i++)
            entries[i].value = bd_gamma_cdf(bd_random_gamma(&random, SHAPES[k]), SHAPES[k]);
        cr_expect(uniform(), "shape %g", SHAPES[k]);
    }
    cr_expect(isnan(bd_random_gamma(&random, 0)));
}

Test(variates, sorting_orders_any_count_and_keeps_the_indices) {
    enum { MOST = 70 };
    bd_random random = {3};
    double values[MOST];
    for (size_t count = 0; count <= MOST; count++) {
        for (size_t i = 0; i < count; i++) {
            values[i] = (double)(bd_random_bits(&random) % 20);
            entries[i] = (bd_ranked){values[i], i};
        }
        bd_sort_ranked(entries, scratch, count);
        for (size_t i = 0; i < count; i++) {
            cr_assert_eq(entries[i].value, values[entries[i].index]);
            cr_assert(i == 0 || entries[i - 1].value < entries[i].value ||
                      (entries[i - 1].value == entries[i].value && entries[i - 1].index < entries[i].index));
        }
    }
}

Test(variates, sobol_points_fill_every_axis_and_every_pair_evenly) {
    enum { POINTS = 1024, CELLS = 8 };
    static int slots[BD_SOBOL_AXES][POINTS];
    static int squares[BD_SOBOL_AXES][BD_SOBOL_AXES][CELLS * CELLS];
    bd_sobol sobol;
    bd_sobol_start(&sobol, &(bd_random){4});
    for (size_t i = 0; i < POINTS; i++) {
        double cube[BD_SOBOL_AXES];
        bd_sobol_next(&sobol, cube);
        /* With as many points as room, none overfull means none short. */
        for (size_t a = 0; a < BD_SOBOL_AXES; a++) {
            cr_assert_eq(++slots[a][(size_t)(cube[a] * POINTS)], 1);
            for (size_t b = 0; b < a; b++) {
                size_t square = (size_t)(cube[a] * CELLS) * CELLS + (size_t)(cube[b] * CELLS);
                cr_assert_leq(++squares[a][b][square], POINTS / (CELLS * CELLS));
            }
        }
    }
}
