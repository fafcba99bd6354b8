/* Notices what happens through silence: staleness, expiry, and posteriors that widen. Each block of ids
 * knows when it next needs a look, so idle parameters cost nothing and a reading does not pay for this. */
#ifndef BD_ENGINE_SWEEP_H
#define BD_ENGINE_SWEEP_H

#include "engine/parameter.h"

/* Start from {0}; release with bd_sweep_free(). */
typedef struct {
    double *due_s; /* Unix time, for each block */
    size_t block_count;
    size_t cursor;
    size_t messages; /* caused since the last rest */
    double resume_s; /* steady: the end of that rest */
} bd_sweep;

bool bd_sweep_reserve(bd_sweep *sweep, size_t id_bound);
void bd_sweep_free(bd_sweep *sweep);

/* Call where the parameter may need a look sooner than it did. */
void bd_sweep_watch(bd_engine *engine, bd_parameter *parameter, bd_now now);

/* Returns the steady time when there is more to do. */
double bd_sweep_work(bd_engine *engine, bd_now now);

#endif
