/* Finds the noise and the drift that explain a series best, by BFGS on its likelihood. */
#ifndef BD_MODELS_LEVEL_VARIANCES_H
#define BD_MODELS_LEVEL_VARIANCES_H

#include "models/level/series.h"

/* What is known of the variances. */
typedef struct {
    double noise;   /* the variance of a weight of 1; 1 where the noise is given */
    double drift;   /* variance gained a second */
    double freedom; /* of the Student's t that allows for their error; infinite where both are given */
    double doubt;   /* multiplies the level's variance, to allow for the error in their ratio */
} bd_variances;

/* Which variances are sought; at least one is. */
typedef struct {
    bool noise, drift;
    double least_noise; /* what the sensor's resolution allows */
} bd_unknowns;

/* Sets the unknown variances to a rough guess, which outliers do not sway if it is `resistant`. The series
 * must be measured. False where its values show no spread. */
bool bd_variances_guess(const bd_series *series, const bd_unknowns *unknowns, bool resistant,
                        bd_variances *variances);

/* From such a guess. Adds its passes over the series to `evaluations`. */
bd_variances bd_variances_search(const bd_series *series, const bd_unknowns *unknowns, bd_variances guess,
                                 uint32_t *evaluations);

/* How many readings' worth of information the level's variance rests on. */
double bd_variances_freedom(const bd_series *series, const bd_unknowns *unknowns);

#endif
