/* The hot path: a decoded batch applied to its parameters, a slice at a time. */
#ifndef BD_ENGINE_INTAKE_H
#define BD_ENGINE_INTAKE_H

#include "engine/checks.h"
#include "engine/producers.h"
#include "wire/batch.h"

/* Start from {0}; release with bd_batch_free(). */
typedef struct {
    bd_batch batch;
    size_t applied;
    bd_now arrival;
    bd_tally tally;
    bd_checks *last_checks; /* within a slice: those that have yet to count last_score */
    double last_score;
    bd_writer *errors; /* optional: an open array that takes the first rejections */
} bd_intake;

/* Decodes a frame, which must last until the intake is done. A failure is counted as one rejection. */
bool bd_intake_start(bd_engine *engine, bd_intake *intake, bd_text frame, bd_now now, bd_error *error);

/* Applies the next slice, unless the feed is paused. */
void bd_intake_apply(bd_engine *engine, bd_intake *intake);

static inline bool bd_intake_done(const bd_intake *intake) {
    return intake->applied >= intake->batch.count;
}

#endif
