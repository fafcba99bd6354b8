#include "daemon/committer.h"

#include <math.h>

#define RETRY_S 0.5

/* Behind ingest when the cores are busy, yet ahead of the fits. */
enum { NICENESS = 2 };

static bool restore(void *engine, bd_record_kind kind, const bd_record *record, bd_error *error) {
    return bd_engine_restore(engine, kind, record, error);
}

static void commit(bd_job *job) {
    bd_committer *committer = (bd_committer *)job;
    committer->failure.code = BD_NO_ERROR;
    if (!bd_store_commit(committer->store, committer->segments, &committer->failure))
        return;
    bd_segments_free(committer->segments);
    committer->segments = NULL;
}

bool bd_committer_start(bd_committer *committer, const char *folder, bd_engine *engine, int wake,
                        bd_error *error) {
    committer->job.run = commit;
    committer->store = bd_store_open(folder, restore, engine, error);
    if (committer->store)
        committer->thread = bd_workers_start(1, NICENESS, "store", wake, error);
    return committer->thread;
}

void bd_committer_stop(bd_committer *committer) {
    bd_workers_free(committer->thread);
    bd_segments_free(committer->segments);
    if (committer->store)
        bd_store_close(committer->store);
}

void bd_committer_submit(bd_committer *committer, bd_segment *segments) {
    committer->segments = segments;
    committer->failed = false;
    bd_workers_submit(committer->thread, &committer->job);
}

void bd_committer_collect(bd_committer *committer, bd_engine *engine, bd_now now) {
    if (!committer->thread || !bd_workers_take(committer->thread))
        return;
    committer->failed = committer->segments;
    committer->retry_s = now.steady_s + RETRY_S;
    bd_engine_committed(engine, committer->failed ? &committer->failure : NULL);
}

double bd_committer_retry(bd_committer *committer, bd_now now) {
    if (committer->failed && now.steady_s >= committer->retry_s)
        bd_committer_submit(committer, committer->segments);
    return committer->failed ? committer->retry_s : INFINITY;
}
