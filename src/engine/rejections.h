/* Bad input, told on the feed and in the log at a bounded rate. What is held back is told later, by count. */
#ifndef BD_ENGINE_REJECTIONS_H
#define BD_ENGINE_REJECTIONS_H

#include "engine/engine.h"

typedef struct {
    double spent_until_s; /* steady: the allowance is used up to here */
    uint64_t untold;
} bd_allowance;

/* Start from {0}. */
typedef struct {
    bd_allowance events, log;
    bd_error cause; /* the latest, and its name where that is usable */
    bd_name_copy name;
} bd_rejections;

void bd_reject(bd_engine *engine, bd_text name, const bd_error *cause, bd_now now);

/* Returns the steady time when there is more to do. */
double bd_rejections_work(bd_engine *engine, bd_now now);

#endif
