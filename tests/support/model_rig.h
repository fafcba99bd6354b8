/* One parameter of one model, driven through its table with no engine around it. */
#ifndef TESTS_SUPPORT_MODEL_RIG_H
#define TESTS_SUPPORT_MODEL_RIG_H

#include "models/model.h"

#include <jansson.h>

typedef struct {
    const bd_model *model;
    void *options, *state; /* state is NULL where the spec was refused */
    bd_outcome outcome;    /* of the last reading */
    bd_error error;        /* of the spec, or of the last reading */
} model_rig;

/* The options are a JSON object, formatted as by printf. Release with rig_close(). */
model_rig rig_open(const bd_model *model, const char *format, ...) __attribute__((format(printf, 2, 3)));
void rig_close(model_rig *rig);

bool rig_observe(model_rig *rig, bd_reading reading);

/* Runs one whole fit on this thread. */
void rig_refit(model_rig *rig);

/* Replaces the state by what saving and loading it gives. */
void rig_reload(model_rig *rig);

/* What report() writes; the caller owns it. */
json_t *rig_report(const model_rig *rig);

#endif
