/* The `latest/` feed: rounds of summaries, at most ten a second, of what changed or was newly subscribed. */
#ifndef BD_ENGINE_LATEST_H
#define BD_ENGINE_LATEST_H

#include "engine/parameter.h"

#include <sys/queue.h>

typedef struct bd_snapshot bd_snapshot;

/* Start from zeros and bd_latest_init(); release with bd_latest_free(). */
typedef struct {
    bd_idset changed, sending;
    double next_round_s; /* steady */
    STAILQ_HEAD(, bd_snapshot) snapshots;
} bd_latest;

void bd_latest_init(bd_latest *latest);
bool bd_latest_reserve(bd_latest *latest, size_t id_bound);
void bd_latest_free(bd_latest *latest);

/* The parameter's summary has changed. */
void bd_latest_note(bd_engine *engine, bd_parameter *parameter);

/* Sends every summary whose topic, after "latest/", starts with the prefix. */
void bd_latest_snapshot(bd_engine *engine, bd_text prefix);

/* Returns the steady time when there is more to do. */
double bd_latest_work(bd_engine *engine, bd_now now);

#endif
