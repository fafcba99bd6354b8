#include "math/sobol.h"

#include <stddef.h>

/* A primitive polynomial over GF(2) for each axis; `taps` has bit k - 1 set where the recurrence takes the
 * direction k places back. The first axis, of degree 0, just halves. */
static const struct {
    size_t degree;
    unsigned taps;
    uint32_t first[3];
} POLYNOMIALS[BD_SOBOL_AXES] = {
    {0, 0, {0}}, {1, 1, {1}}, {2, 3, {1, 3}}, {3, 6, {1, 3, 1}}, {3, 5, {1, 1, 1}},
};

static uint32_t direction(const bd_sobol *sobol, size_t axis, size_t bit) {
    size_t degree = POLYNOMIALS[axis].degree;
    if (degree == 0)
        return 1U << (BD_SOBOL_BITS - 1 - bit);
    if (bit < degree)
        return POLYNOMIALS[axis].first[bit] << (BD_SOBOL_BITS - 1 - bit);
    uint32_t next = sobol->directions[bit - degree][axis] >> degree;
    for (size_t back = 1; back <= degree; back++)
        if (POLYNOMIALS[axis].taps >> (back - 1) & 1)
            next ^= sobol->directions[bit - back][axis];
    return next;
}

void bd_sobol_start(bd_sobol *sobol, bd_random *random) {
    sobol->index = 0;
    for (size_t axis = 0; axis < BD_SOBOL_AXES; axis++) {
        sobol->point[axis] = (uint32_t)bd_random_bits(random);
        for (size_t bit = 0; bit < BD_SOBOL_BITS; bit++)
            sobol->directions[bit][axis] = direction(sobol, axis, bit);
    }
}

/* In Gray code order (Antonov and Saleev), so that a point is one exclusive-or from the last. */
void bd_sobol_next(bd_sobol *sobol, double *cube) {
    const uint32_t *flips = sobol->directions[__builtin_ctz(++sobol->index)];
    for (size_t axis = 0; axis < BD_SOBOL_AXES; axis++) {
        cube[axis] = (sobol->point[axis] + 0.5) * 0x1p-32;
        sobol->point[axis] ^= flips[axis];
    }
}
