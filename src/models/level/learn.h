/* Learns a level's noise and drift from its record, by BFGS on the marginal likelihood. */
#ifndef BD_MODELS_LEVEL_LEARN_H
#define BD_MODELS_LEVEL_LEARN_H

#include "models/level/record.h"

enum { BD_LEVEL_LEAST_READINGS = 6 };

#define BD_LEAST_DRIFT 1e-220

/* What is known of the variances. */
typedef struct {
    double noise;   /* the variance of a weight of 1; 1 where the noise is given */
    double drift;   /* variance gained a second */
    double freedom; /* of the Student's t that allows for their error; infinite where both are given */
    double doubt;   /* multiplies the level's variance, to allow for the error in their ratio */
} bd_variances;

typedef struct {
    uint64_t readings;
    uint32_t evaluations;
    double nll, seconds;
} bd_level_diagnosis;

typedef struct {
    /* The task. */
    bool learns_noise, learns_drift, robust;
    double least_noise;
    size_t count;
    bd_entry entries[BD_LEVEL_RECORD];
    /* The answer; what is not learned comes in here too. */
    bd_variances variances;
    bd_level_diagnosis diagnosis;
    bool found; /* false with too few readings, or no spread in their values or times */
} bd_level_fit;

void bd_level_learn(bd_level_fit *fit);

#endif
