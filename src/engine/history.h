/* Recent readings and estimates for charts, in rings that share one fixed budget. They are not stored. */
#ifndef BD_ENGINE_HISTORY_H
#define BD_ENGINE_HISTORY_H

#include "engine/parameter.h"

typedef struct bd_ring bd_ring;

typedef struct {
    bd_ring *rings;
    bd_trace *points;
    size_t ring_count;
    bd_idset vacant;
} bd_history;

bool bd_history_init(bd_history *history, size_t budget_bytes);
void bd_history_free(bd_history *history);

/* Gives the parameter a ring, if one is vacant. */
void bd_history_offer(bd_history *history, bd_parameter *parameter);
void bd_history_forget(bd_history *history, bd_parameter *parameter);

/* For a reading just observed whose time has reached the parameter's trace_due_s. */
void bd_history_record(bd_history *history, bd_parameter *parameter, const bd_reading *reading);

/* Adds the columns to a reply. A parameter without a ring takes the one least recently asked for. */
void bd_history_put(bd_history *history, bd_parameter *parameter, bd_writer *reply, bd_now now);

#endif
