/* Weighted least squares, one row at a time, by Givens rotations without square roots (Gentleman 1973).
 *
 * A row holds `terms` regressors and then the value. The factor of all rows so far is R' D R, with R a unit
 * upper triangle. It is packed by rows, D on the diagonal; the last entry is the residual sum of squares.
 * A pivot of 0 is a direction that no row has reached yet. All zeros is the empty factor. */
#ifndef BD_MODELS_REGRESSION_FACTOR_H
#define BD_MODELS_REGRESSION_FACTOR_H

#include "models/model.h"

enum {
    BD_MAX_ROW = BD_MAX_COMPONENTS + 1,
    BD_MAX_FACTOR = BD_MAX_ROW * (BD_MAX_ROW + 1) / 2,
};

typedef struct {
    size_t terms;
    const double *entries;
    const double *centre; /* what was taken from columns 1 to `centred`: it tells their rounding error */
    size_t centred;
} bd_factor;

typedef struct {
    bool finite;     /* false: the row is too large for the factor, and nothing else here holds */
    double residual; /* the value less its prediction */
    double weight;   /* 1 / (the row's variance + the prediction's); 0 where there was no prediction */
    size_t rank;     /* afterwards */
} bd_rotation;

static inline size_t bd_factor_size(size_t terms) {
    return (terms + 1) * (terms + 2) / 2;
}

/* Where the pivot of a row lies; the entries of later columns follow it. */
static inline size_t bd_factor_pivot(size_t terms, size_t row) {
    return row * (2 * terms + 3 - row) / 2;
}

static inline double bd_factor_squares(const bd_factor *factor) {
    return factor->entries[bd_factor_size(factor->terms) - 1];
}

/* Zeroes a residual sum of squares that rounding alone explains. `centre` is what was taken from the values.
 */
void bd_factor_drop_rounding(size_t terms, double *entries, double centre);

size_t bd_factor_rank(const bd_factor *factor);

/* Whether every entry is finite, and no pivot negative. */
bool bd_factor_sound(const bd_factor *factor);

/* Writes to `result`, which may be the factor's own entries, the factor with its weights multiplied by
 * `fade` and the row added. Uses up the row. */
bd_rotation bd_factor_add(const bd_factor *factor, double fade, double *row, double weight, double *result);

/* Takes a row's regressors to coordinates that are independent, each with 1/pivot for its variance, and
 * takes their prediction from its value. Returns the prediction's variance, which is infinite where the
 * rows so far do not determine it. */
double bd_factor_reduce(const bd_factor *factor, double *row);

/* One row of R in full, with its zeros and its 1. */
void bd_factor_get_row(const bd_factor *factor, size_t index, double *row);

/* The reverse, with the row's pivot. */
void bd_factor_set_row(size_t terms, double *entries, size_t index, const double *row, double pivot);

#endif
