/* Sorting values while remembering where each came from. */
#ifndef BD_MATH_RANKED_H
#define BD_MATH_RANKED_H

#include <stddef.h>

typedef struct {
    double value; /* never NaN */
    size_t index;
} bd_ranked;

/* By rising value. `scratch` has room for `count` entries too. */
void bd_sort_ranked(bd_ranked *entries, bd_ranked *scratch, size_t count);

#endif
