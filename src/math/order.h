/* Putting plain numbers in order. None of them may be NaN. */
#ifndef BD_MATH_ORDER_H
#define BD_MATH_ORDER_H

#include <stddef.h>

/* Ascending, and quick for up to about 64 values. */
void bd_sort_few(double *values, size_t count);

/* Of at least one value; of an even number, the upper middle one. It reorders them. */
double bd_median(double *values, size_t count);

#endif
