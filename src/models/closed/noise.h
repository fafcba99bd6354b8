/* Where a Gaussian model's noise comes from: the reading, the spec, or the spread of the readings. */
#ifndef BD_MODELS_CLOSED_NOISE_H
#define BD_MODELS_CLOSED_NOISE_H

#include "models/closed/bounds.h"
#include "wire/reading.h"
#include "wire/writer.h"

#include <math.h>

/* The first reading settles it. The values are part of the stored format. */
typedef enum { BD_NOISE_UNSETTLED, BD_NOISE_GIVEN, BD_NOISE_LEARNED } bd_noise_kind;

typedef struct {
    double var;       /* the spec's noise_var; 0 where it has none */
    double least_var; /* what rounding to the sensor's resolution adds */
} bd_noise;

/* What residuals say of a learned noise. */
typedef struct {
    double var; /* their mean square; infinite where they say nothing yet */
    double freedom;
} bd_spread;

bd_noise bd_noise_parse(bd_fields *spec, bool takes_resolution);

/* The reading's variance; 0 where it has to be learned. */
static inline double bd_noise_var(const bd_noise *noise, const bd_reading *reading) {
    return reading->given & BD_KEY_VAR ? reading->var : noise->var;
}

static inline bd_noise_kind bd_noise_kind_of(double var) {
    return var > 0 ? BD_NOISE_GIVEN : BD_NOISE_LEARNED;
}

bool bd_noise_refuse(bd_noise_kind settled, bd_error *error) __attribute__((cold));

/* Fails, with the remedy, where a reading of this variance is of the other kind. */
static inline bool bd_noise_admit(bd_noise_kind settled, double var, bd_error *error) {
    return settled == bd_noise_kind_of(var) || settled == BD_NOISE_UNSETTLED ||
           bd_noise_refuse(settled, error);
}

/* The sum of squared residuals, no smaller than the resolution allows. */
static inline double bd_noise_squares(const bd_noise *noise, double squares, double freedom) {
    return bd_greater(squares, noise->least_var * freedom);
}

static inline bd_spread bd_noise_spread(const bd_noise *noise, double squares, double freedom) {
    squares = bd_noise_squares(noise, squares, freedom);
    return (bd_spread){freedom >= 1 && squares >= BD_LEAST_VAR ? squares / freedom : INFINITY, freedom};
}

/* The learned noise_var as a summary shows it: 0 with no spread, and infinite with no residuals. */
static inline double bd_spread_mean_square(const bd_noise *noise, double squares, double freedom) {
    return freedom > 0 ? bd_noise_squares(noise, squares, freedom) / freedom : INFINITY;
}

/* The variance of a new reading's error, which is Student's t. */
static inline double bd_spread_reading_var(bd_spread spread) {
    return spread.freedom > 2 ? spread.var * spread.freedom / (spread.freedom - 2) : INFINITY;
}

/* Why the spread gives no finite variance yet, or NULL where it does. */
const char *bd_spread_lack(bd_spread spread);

/* The variance to expect of a reading that is not learned: its own or the spec's, else infinite. */
static inline double bd_noise_expected(const bd_noise *noise, const bd_reading *where) {
    double var = bd_noise_var(noise, where);
    return var > 0 ? var : INFINITY;
}

/* "noise_var" where readings were weighted under the old option in a way that the new one contradicts. */
const char *bd_noise_conflict(const bd_noise *old, const bd_noise *noise, bd_noise_kind kind);

/* Adds noise_var to a summary, unless each reading brings its own. */
void bd_noise_report(const bd_noise *noise, bd_noise_kind kind, double learned_var, bd_writer *summary);

void bd_noise_transfer(bd_codec *codec, bd_noise_kind *kind);

#endif
