/* Each producer's last sequence number, and what came of it, so that a retry counts nothing twice. */
#ifndef BD_ENGINE_PRODUCERS_H
#define BD_ENGINE_PRODUCERS_H

#include "engine/engine.h"
#include "engine/table.h"

typedef struct {
    uint64_t accepted, missing, rejected;
} bd_tally;

typedef struct {
    bd_entry entry;
    int64_t seq; /* -1 before the first */
    bd_tally tally;
    double used_s; /* Unix time */
} bd_producer;

/* Finds the producer or adds it; at the limit, in place of one that has long been idle. NULL after a
 * failure. */
bd_producer *bd_producer_get(bd_engine *engine, bd_text name, bd_now now, bd_error *error);
void bd_producer_record(bd_engine *engine, bd_producer *producer, int64_t seq, bd_tally tally, bd_now now);

/* Forgets the producer, if it is known. */
void bd_producer_retire(bd_engine *engine, bd_text name);

void bd_producer_save(bd_entry *entry, bd_codec *saver);
bool bd_producer_restore(bd_engine *engine, const bd_record *record, bd_error *error);

#endif
