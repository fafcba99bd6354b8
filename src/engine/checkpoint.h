/* Turns what changed into commits.
 *
 * A commit must be one cut between requests, yet copying a million records at once would stall ingest. So
 * the cut only notes which records are owed. They are copied in slices, and one that is about to change is
 * copied first. */
#ifndef BD_ENGINE_CHECKPOINT_H
#define BD_ENGINE_CHECKPOINT_H

#include "base/hints.h"
#include "engine/engine.h"
#include "engine/table.h"

/* The stored entries of one kind. */
typedef struct {
    bd_table table;
    bd_record_kind kind;
    void (*save)(bd_entry *entry, bd_codec *saver);
    bd_idset changed; /* since the last cut */
    bd_idset owed;    /* to the commit that is being copied */
    bd_segment *open_segment;
} bd_ledger;

typedef struct {
    enum { BD_CHECKPOINT_IDLE, BD_CHECKPOINT_COPYING, BD_CHECKPOINT_COMMITTING } phase;
    bd_segment *first, *last;
    uint64_t cuts, commits;
    double last_cut_s; /* steady */
    size_t crowd;      /* the requests that were waiting for the disk when the last commit ended */
    bool short_of_memory;
    bd_error failure; /* set while changes cannot reach the disk */
    bool failure_is_memory;
} bd_checkpoint;

void bd_ledger_first_change(bd_engine *engine, bd_ledger *ledger, uint32_t id);

/* Call before changing an entry. */
static inline void bd_ledger_touch(bd_engine *engine, bd_ledger *ledger, const bd_entry *entry) {
    if (BD_UNLIKELY(!bd_idset_has(&ledger->changed, entry->id)))
        bd_ledger_first_change(engine, ledger, entry->id);
}

/* Gives a new entry an id and adds it; with `stored`, it takes that record's id and counts as unchanged. */
bool bd_ledger_add(bd_engine *engine, bd_ledger *ledger, bd_entry *entry, const bd_record *stored,
                   bd_error *error);
void bd_ledger_remove(bd_engine *engine, bd_ledger *ledger, const bd_entry *entry);

/* The value that `commits` has once all that has changed so far is on disk. */
uint64_t bd_checkpoint_needed(const bd_engine *engine);

/* Returns the steady time when there is more to do. */
double bd_checkpoint_work(bd_engine *engine, bd_now now);

#endif
