/* A level's options and state, as level.c and its refitter share them. */
#ifndef BD_MODELS_LEVEL_LEVEL_H
#define BD_MODELS_LEVEL_LEVEL_H

#include "models/closed/noise.h"
#include "models/level/gate.h"
#include "models/level/learn.h"
#include "models/model.h"

typedef struct {
    bd_filter prior;
    bd_noise noise;
    double drift; /* unless it is learned */
    bool learns_drift, robust;
} bd_level_options;

typedef struct {
    bd_filter filter;
    bd_noise_kind kind;
    bool fitted;
    uint16_t fresh; /* readings since a refit was last called for */
    bd_variances learned;
    bd_level_record record; /* empty where nothing is learned */
    bd_gate gate;
    bd_level_diagnosis diagnosis;
} bd_level;

static inline bool bd_level_learns(const bd_level_options *options, bd_noise_kind kind) {
    return options->learns_drift || kind == BD_NOISE_LEARNED;
}

static inline double bd_level_drift(const bd_level_options *options, const bd_level *level) {
    return options->learns_drift ? level->learned.drift : options->drift;
}

extern const bd_refitter bd_level_refitter;

#endif
