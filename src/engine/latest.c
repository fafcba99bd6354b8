#include "engine/core.h"

#include <stdlib.h>

enum { SUMMARY_SLICE = 16, SNAPSHOT_SLICE = 256 };

#define ROUND_S 0.1

struct bd_snapshot {
    STAILQ_ENTRY(bd_snapshot) link;
    bd_name_copy stem;   /* the prefix without a closing slash: the names that it takes all start so */
    bool whole_level;    /* there was such a slash */
    bd_name_copy resume; /* the first name not yet looked at */
    uint64_t order_needed;
};

void bd_latest_init(bd_latest *latest) {
    STAILQ_INIT(&latest->snapshots);
}

bool bd_latest_reserve(bd_latest *latest, size_t id_bound) {
    return bd_idset_reserve(&latest->changed, id_bound) && bd_idset_reserve(&latest->sending, id_bound);
}

static void drop_snapshot(bd_latest *latest) {
    bd_snapshot *snapshot = STAILQ_FIRST(&latest->snapshots);
    STAILQ_REMOVE_HEAD(&latest->snapshots, link);
    free(snapshot);
}

void bd_latest_free(bd_latest *latest) {
    while (!STAILQ_EMPTY(&latest->snapshots))
        drop_snapshot(latest);
    bd_idset_free(&latest->changed);
    bd_idset_free(&latest->sending);
}

void bd_latest_note(bd_engine *engine, bd_parameter *parameter) {
    if (!(bd_audience(engine, parameter) & BD_HEARS_LATEST) ||
        bd_idset_has(&engine->latest.sending, parameter->entry.id))
        return;
    bd_idset_add(&engine->latest.changed, parameter->entry.id);
}

void bd_latest_snapshot(bd_engine *engine, bd_text prefix) {
    bool whole_level = prefix.size > 0 && prefix.data[prefix.size - 1] == '/';
    prefix.size -= whole_level;
    bd_snapshot *snapshot = prefix.size <= BD_MAX_NAME ? calloc(1, sizeof *snapshot) : NULL;
    if (!snapshot)
        return;
    snapshot->whole_level = whole_level;
    bd_name_keep(&snapshot->stem, prefix);
    snapshot->resume = snapshot->stem;
    snapshot->order_needed = bd_order_needed(&engine->order);
    STAILQ_INSERT_TAIL(&engine->latest.snapshots, snapshot, link);
}

/* Returns whether the snapshot is complete. */
static bool scan_snapshot(bd_engine *engine, bd_snapshot *snapshot) {
    bd_error error = {0};
    if (!bd_order_catch_up(&engine->order, &bd_parameters(engine)->table, snapshot->order_needed, &error))
        return error.code != BD_NO_ERROR;
    bd_text stem = bd_name_kept(&snapshot->stem);
    bd_position position = bd_order_seek(&engine->order, bd_name_kept(&snapshot->resume));
    for (size_t looked = 0;; looked++) {
        bd_parameter *parameter = bd_order_next(&engine->order, &position);
        if (!parameter || !bd_text_starts(bd_name(parameter), stem))
            return true;
        bd_text name = bd_name(parameter);
        if (looked == SNAPSHOT_SLICE) {
            bd_name_keep(&snapshot->resume, name);
            return false;
        }
        if (!snapshot->whole_level || name.size == stem.size || name.data[stem.size] == '/')
            bd_latest_note(engine, parameter);
    }
}

static void send_slice(bd_engine *engine, bd_now now) {
    bd_latest *latest = &engine->latest;
    for (size_t sent = 0; sent < SUMMARY_SLICE && latest->sending.count > 0; sent++) {
        bd_parameter *parameter = bd_table_at(&bd_parameters(engine)->table, bd_idset_take(&latest->sending));
        if (!parameter || !(bd_audience(engine, parameter) & BD_HEARS_LATEST))
            continue;
        bd_feeds_summary(engine, parameter, now);
        bd_sweep_watch(engine, parameter, now);
    }
    latest->next_round_s = now.steady_s + ROUND_S;
}

double bd_latest_work(bd_engine *engine, bd_now now) {
    bd_latest *latest = &engine->latest;
    if (engine->feeds.paused)
        return INFINITY;
    if (!STAILQ_EMPTY(&latest->snapshots) && scan_snapshot(engine, STAILQ_FIRST(&latest->snapshots)))
        drop_snapshot(latest);
    if (latest->sending.count == 0 && now.steady_s >= latest->next_round_s)
        bd_idset_swap(&latest->changed, &latest->sending);
    if (latest->sending.count > 0)
        send_slice(engine, now);
    if (latest->sending.count > 0 || !STAILQ_EMPTY(&latest->snapshots))
        return now.steady_s;
    return latest->changed.count > 0 ? latest->next_round_s : INFINITY;
}
