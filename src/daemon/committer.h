/* Writes the engine's commits on a thread of their own, and tries a failed one again until it succeeds. */
#ifndef BD_DAEMON_COMMITTER_H
#define BD_DAEMON_COMMITTER_H

#include "daemon/workers.h"
#include "engine/engine.h"
#include "store/store.h"

/* Start from {0}. */
typedef struct {
    bd_job job; /* while it is out, the thread owns the next three */
    bd_store *store;
    bd_segment *segments;
    bd_error failure;
    bd_workers *thread;
    bool failed;    /* the last attempt did, and the next has not begun */
    double retry_s; /* steady */
} bd_committer;

/* Opens the store and restores it into the engine. `wake` is as for the workers. */
bool bd_committer_start(bd_committer *committer, const char *folder, bd_engine *engine, int wake,
                        bd_error *error);
void bd_committer_stop(bd_committer *committer);

void bd_committer_submit(bd_committer *committer, bd_segment *segments);

/* Tells the engine of a commit that has ended. Call it when woken. */
void bd_committer_collect(bd_committer *committer, bd_engine *engine, bd_now now);

/* Returns the steady time when there is more to do. */
double bd_committer_retry(bd_committer *committer, bd_now now);

#endif
