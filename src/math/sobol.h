/* Sobol's evenly spread points in the unit cube, with a random digital shift: each point alone is uniform,
 * and the first 2^k of them put one into each 2^k-th of every axis. */
#ifndef BD_MATH_SOBOL_H
#define BD_MATH_SOBOL_H

#include "math/random.h"

enum { BD_SOBOL_AXES = 5, BD_SOBOL_BITS = 32 };

typedef struct {
    uint32_t index, point[BD_SOBOL_AXES];
    uint32_t directions[BD_SOBOL_BITS][BD_SOBOL_AXES];
} bd_sobol;

void bd_sobol_start(bd_sobol *sobol, bd_random *random);

/* Fills BD_SOBOL_AXES coordinates, each strictly between 0 and 1. It serves 2^32 - 1 points. */
void bd_sobol_next(bd_sobol *sobol, double *cube);

#endif
