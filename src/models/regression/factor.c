#include "models/regression/factor.h"

#include "models/closed/bounds.h"

#include <float.h>
#include <math.h>

#define LEAST_PIVOT 1e-250
#define ROTATION_ERROR 1e-11 /* of a column's length: room for the rounding of many rotations */
#define INPUT_ERROR 4e-15    /* of an input's size: room for its own rounding */
#define RESIDUAL_ERROR 1e-14 /* of the values' spread; tight, so that a precise sensor keeps its noise */

size_t bd_factor_rank(const bd_factor *factor) {
    size_t rank = 0;
    for (size_t i = 0; i < factor->terms; i++)
        rank += factor->entries[bd_factor_pivot(factor->terms, i)] > 0;
    return rank;
}

bool bd_factor_sound(const bd_factor *factor) {
    bool sound = true;
    for (size_t i = 0; i < bd_factor_size(factor->terms); i++)
        sound &= isfinite(factor->entries[i]) != 0;
    for (size_t i = 0; i <= factor->terms; i++)
        sound &= factor->entries[bd_factor_pivot(factor->terms, i)] >= 0;
    return sound;
}

/* The weighted square that rounding alone can leave of a column, once those before it have explained it.
 * Taking such a remainder for information would make collinear features look identified. */
static BD_NOINLINE double rounding_in(const bd_factor *factor, const double *entries, size_t column) {
    double input_error =
        column >= 1 && column <= factor->centred ? INPUT_ERROR * factor->centre[column - 1] : 0;
    double square = input_error * input_error * entries[0];
    for (size_t i = 0; i < column; i++) {
        const double *line = entries + bd_factor_pivot(factor->terms, i);
        double error = ROTATION_ERROR * line[column - i];
        square += line[0] * error * error;
    }
    return square;
}

void bd_factor_drop_rounding(size_t terms, double *entries, double centre) {
    double rounding = entries[0] * (DBL_EPSILON * centre) * (DBL_EPSILON * centre);
    for (size_t i = 0; i < terms; i++) {
        const double *line = entries + bd_factor_pivot(terms, i);
        double error = RESIDUAL_ERROR * line[terms - i];
        rounding += line[0] * error * error;
    }
    double *squares = &entries[bd_factor_size(terms) - 1];
    if (*squares <= rounding)
        *squares = 0;
}

bd_rotation bd_factor_add(const bd_factor *factor, double fade, double *row, double weight, double *result) {
    const size_t terms = factor->terms;
    const double *from = factor->entries;
    double *to = result;
    bd_rotation rotation = {.rank = terms};
    for (size_t i = 0; i < terms; i++) {
        const size_t length = terms + 1 - i;
        double *rest = row + i;
        double lead = rest[0], pull = weight * lead;
        double pivot = from[0] * fade, grown = pivot + pull * lead;
        if (!(grown <= BD_LARGEST_SUM))
            return rotation;
        if (BD_UNLIKELY(pivot < LEAST_PIVOT) && grown <= LEAST_PIVOT + rounding_in(factor, result, i)) {
            memset(to, 0, length * sizeof *to);
            rotation.rank--;
        } else {
            double share = 1 / grown, kept = pivot * share, gain = pull * share;
            weight *= kept;
            to[0] = grown;
#pragma omp simd
            for (size_t k = 1; k < length; k++) {
                double old = from[k], given = rest[k];
                to[k] = kept * old + gain * given;
                rest[k] = given - lead * old;
            }
        }
        from += length;
        to += length;
    }
    rotation.residual = row[terms];
    rotation.weight = weight;
    to[0] = from[0] * fade + weight * row[terms] * row[terms];
    rotation.finite = to[0] <= BD_LARGEST_SUM;
    return rotation;
}

double bd_factor_reduce(const bd_factor *factor, double *row) {
    const size_t terms = factor->terms;
    size_t first = 0;
    while (first < terms && row[first] == 0)
        first++;
    const double *line = factor->entries + bd_factor_pivot(terms, first);
    double var = 0;
    for (size_t i = first; i < terms; line += terms + 1 - i, i++) {
        double *rest = row + i;
        double lead = rest[0];
        if (line[0] > 0)
            var += lead * (lead / line[0]);
        else if (lead * lead > var * rounding_in(factor, factor->entries, i))
            return INFINITY;
#pragma omp simd
        for (size_t k = 1; k < terms + 1 - i; k++)
            rest[k] -= lead * line[k];
    }
    return var;
}

void bd_factor_get_row(const bd_factor *factor, size_t index, double *row) {
    memset(row, 0, index * sizeof *row);
    memcpy(row + index, factor->entries + bd_factor_pivot(factor->terms, index),
           (factor->terms + 1 - index) * sizeof *row);
    row[index] = 1;
}

void bd_factor_set_row(size_t terms, double *entries, size_t index, const double *row, double pivot) {
    double *line = entries + bd_factor_pivot(terms, index);
    memcpy(line, row + index, (terms + 1 - index) * sizeof *row);
    line[0] = pivot;
}
