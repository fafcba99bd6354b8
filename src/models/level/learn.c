#include "models/level/learn.h"

#include "base/clock.h"

enum { LEAST_READINGS = 6, LEAST_TIMES = 3, CLEANING_ROUNDS = 4 };

/* Measures the series, and guesses its variances. False where it cannot give them. */
static bool prepare(const bd_level_fit *fit, bd_series *series, bool resistant, bd_variances *guess) {
    if (series->count == 0)
        return false;
    bd_series_measure(series, fit->unknowns.noise);
    bool spans_time = series->count >= LEAST_TIMES && series->mean_gap_s > 0;
    if (bd_series_readings(series) < LEAST_READINGS || (fit->unknowns.drift && !spans_time))
        return false;
    *guess = fit->variances;
    return bd_variances_guess(series, &fit->unknowns, resistant, guess);
}

/* Alternates between finding the outliers and fitting the rest, from a guess that they have not swayed.
 * False where too little is left. */
static bool fit_inliers(bd_level_fit *fit, bd_series *series, bd_variances *variances) {
    bd_series_take_all(series, fit->entries, fit->count);
    if (!prepare(fit, series, true, variances))
        return false;
    size_t last_count = 0;
    for (int round = 0; round < CLEANING_ROUNDS; round++) {
        bd_series_take_inliers(series, fit->entries, fit->count, variances->noise, variances->drift);
        bd_variances guess;
        if (!prepare(fit, series, false, &guess))
            return false;
        if (series->count == last_count)
            break;
        last_count = series->count;
        *variances = bd_variances_search(series, &fit->unknowns, guess, &fit->diagnosis.evaluations);
    }
    return true;
}

static bool fit_all(bd_level_fit *fit, bd_series *series, bd_variances *variances) {
    bd_series_take_all(series, fit->entries, fit->count);
    bd_variances guess;
    if (!prepare(fit, series, false, &guess))
        return false;
    *variances = bd_variances_search(series, &fit->unknowns, guess, &fit->diagnosis.evaluations);
    return true;
}

void bd_level_learn(bd_level_fit *fit) {
    if (!fit->unknowns.noise && !fit->unknowns.drift)
        return;
    double start_s = bd_steady_seconds();
    bd_series series;
    bd_variances variances;
    fit->found = (fit->robust && fit_inliers(fit, &series, &variances)) || fit_all(fit, &series, &variances);
    if (!fit->found)
        return;
    fit->variances = variances;
    fit->variances.freedom = bd_variances_freedom(&series, &fit->unknowns);
    fit->diagnosis.readings = (uint64_t)bd_series_readings(&series);
    fit->diagnosis.nll = bd_series_nll(&series, variances.noise, variances.drift);
    fit->diagnosis.seconds = bd_steady_seconds() - start_s;
}
