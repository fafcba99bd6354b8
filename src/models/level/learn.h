/* One fit of a level's noise and drift to a copy of its record. It runs on a worker. */
#ifndef BD_MODELS_LEVEL_LEARN_H
#define BD_MODELS_LEVEL_LEARN_H

#include "models/level/variances.h"

typedef struct {
    uint64_t readings;
    uint32_t evaluations;
    double nll, seconds;
} bd_level_diagnosis;

typedef struct {
    /* The task. */
    bd_unknowns unknowns;
    bool robust;
    size_t count;
    bd_level_entry entries[BD_LEVEL_RECORD];
    /* The answer, zeroed at first; but a variance that is not learned comes in here. */
    bd_variances variances;
    bd_level_diagnosis diagnosis;
    bool found; /* false with too few readings, or no spread in their values or times */
} bd_level_fit;

void bd_level_learn(bd_level_fit *fit);

#endif
