#include "engine/core.h"

#include <stdlib.h>

enum {
    SEGMENT_BYTES = 240 << 10,
    SLICE_BYTES = 48 << 10, /* some tens of microseconds of copying */
};

/* Pushed readings wait at most this long for a cut. */
#define PERIOD_S 0.8

/* On a quick disk, many producers would each get a commit of their own, with its copying and its fsync. So
 * a cut waits for most of the last crowd to return, up to this long after the cut before. */
#define CROWD_WAIT_S 0.003

static bd_segment *segment_for(bd_checkpoint *checkpoint, bd_ledger *ledger) {
    if (ledger->open_segment && ledger->open_segment->records.size < SEGMENT_BYTES)
        return ledger->open_segment;
    bd_segment *segment = calloc(1, sizeof *segment);
    if (!segment)
        return NULL;
    segment->kind = ledger->kind;
    if (ledger->open_segment) /* a large commit: spare it the doubling */
        bd_buffer_reserve(&segment->records, SEGMENT_BYTES + (1 << 10));
    *(checkpoint->last ? &checkpoint->last->next : &checkpoint->first) = segment;
    checkpoint->last = ledger->open_segment = segment;
    return segment;
}

/* Returns the bytes written. Short of memory, the record stays owed to the next cut, and this one is void. */
static size_t copy_record(bd_engine *engine, bd_ledger *ledger, uint32_t id) {
    bd_checkpoint *checkpoint = &engine->checkpoint;
    bd_segment *segment = checkpoint->short_of_memory ? NULL : segment_for(checkpoint, ledger);
    if (segment) {
        size_t before = segment->records.size;
        size_t body = bd_record_begin(&segment->records, id);
        bd_entry *entry = bd_table_at(&ledger->table, id);
        bd_codec saver = bd_codec_saver(&segment->records);
        if (entry)
            ledger->save(entry, &saver);
        bd_record_end(&segment->records, body);
        if (!segment->records.failed)
            return segment->records.size - before;
        segment->records.size = before;
    }
    checkpoint->short_of_memory = true;
    bd_idset_add(&ledger->changed, id);
    return BD_RECORD_HEADER;
}

void bd_ledger_first_change(bd_engine *engine, bd_ledger *ledger, uint32_t id) {
    if (bd_idset_remove(&ledger->owed, id))
        copy_record(engine, ledger, id);
    bd_idset_add(&ledger->changed, id);
}

bool bd_ledger_add(bd_engine *engine, bd_ledger *ledger, bd_entry *entry, const bd_record *stored,
                   bd_error *error) {
    bd_table *table = &ledger->table;
    if (stored && (bd_table_at(table, stored->id) || bd_table_find(table, bd_entry_key(entry))))
        return bd_fail(error, BD_STORAGE, "it is stored twice");
    entry->id = stored ? stored->id : bd_table_next_id(table);
    if (!bd_table_reserve(table, entry->id) || !bd_idset_reserve(&ledger->changed, table->id_capacity) ||
        !bd_idset_reserve(&ledger->owed, table->id_capacity))
        return bd_fail_memory(error);
    if (!stored)
        bd_ledger_touch(engine, ledger, entry);
    bd_table_insert(table, entry);
    return true;
}

void bd_ledger_remove(bd_engine *engine, bd_ledger *ledger, const bd_entry *entry) {
    bd_ledger_touch(engine, ledger, entry);
    bd_table_remove(&ledger->table, entry);
}

static bool has_changes(const bd_engine *engine) {
    for (size_t kind = 0; engine->host.commit && kind < BD_RECORD_KINDS; kind++)
        if (engine->ledgers[kind].changed.count > 0)
            return true;
    return false;
}

uint64_t bd_checkpoint_needed(const bd_engine *engine) {
    return engine->checkpoint.cuts + has_changes(engine);
}

static void cut(bd_engine *engine, bd_now now) {
    for (size_t kind = 0; kind < BD_RECORD_KINDS; kind++)
        bd_idset_swap(&engine->ledgers[kind].changed, &engine->ledgers[kind].owed);
    engine->checkpoint.phase = BD_CHECKPOINT_COPYING;
    engine->checkpoint.cuts++;
    engine->checkpoint.last_cut_s = now.steady_s;
}

/* Returns whether nothing is owed any more. */
static bool copy_slice(bd_engine *engine) {
    size_t bytes = 0;
    for (bd_ledger *ledger = engine->ledgers; ledger < engine->ledgers + BD_RECORD_KINDS; ledger++) {
        while (ledger->owed.count > 0) {
            if (bytes >= SLICE_BYTES)
                return false;
            bytes += copy_record(engine, ledger, bd_idset_take(&ledger->owed));
        }
    }
    return true;
}

/* Part of a cut must not be stored: what was copied counts as changed again. */
static void abandon(bd_engine *engine, bd_segment *segments) {
    for (const bd_segment *segment = segments; segment; segment = segment->next) {
        bd_codec loader = bd_codec_loader(segment->records.data, segment->records.size);
        for (bd_record record; bd_record_next(&loader, &record);)
            bd_idset_add(&engine->ledgers[segment->kind].changed, record.id);
    }
    bd_segments_free(segments);
    engine->checkpoint.short_of_memory = false;
    engine->checkpoint.phase = BD_CHECKPOINT_IDLE;
    engine->checkpoint.cuts--;
    bd_error failure = {0};
    bd_fail(&failure, BD_LIMIT, "out of memory while preparing a commit");
    bd_engine_committed(engine, &failure);
}

static void hand_over(bd_engine *engine) {
    bd_checkpoint *checkpoint = &engine->checkpoint;
    bd_segment *segments = checkpoint->first;
    checkpoint->first = checkpoint->last = NULL;
    for (size_t kind = 0; kind < BD_RECORD_KINDS; kind++)
        engine->ledgers[kind].open_segment = NULL;
    checkpoint->phase = BD_CHECKPOINT_COMMITTING;
    if (checkpoint->short_of_memory)
        abandon(engine, segments);
    else
        engine->host.commit(engine->host.context, segments);
}

static double cut_time(const bd_engine *engine, bd_now now) {
    const bd_checkpoint *checkpoint = &engine->checkpoint;
    size_t waiting = engine->requests.unstored_count;
    if (checkpoint->failure.code || (waiting == 0 && !engine->stopping))
        return checkpoint->last_cut_s + PERIOD_S;
    bool expects_more = waiting < checkpoint->crowd * 3 / 4 && !engine->stopping;
    return expects_more ? checkpoint->last_cut_s + CROWD_WAIT_S : now.steady_s;
}

double bd_checkpoint_work(bd_engine *engine, bd_now now) {
    bd_checkpoint *checkpoint = &engine->checkpoint;
    /* Half of an `observe` must never be stored: its retry would count that half twice. */
    if (checkpoint->phase == BD_CHECKPOINT_IDLE && has_changes(engine) && !engine->requests.observing) {
        double due_s = cut_time(engine, now);
        if (now.steady_s < due_s)
            return due_s;
        cut(engine, now);
    }
    if (checkpoint->phase != BD_CHECKPOINT_COPYING)
        return INFINITY;
    if (copy_slice(engine))
        hand_over(engine);
    return checkpoint->phase == BD_CHECKPOINT_COMMITTING ? INFINITY : now.steady_s;
}

void bd_engine_committed(bd_engine *engine, const bd_error *failure) {
    bd_checkpoint *checkpoint = &engine->checkpoint;
    if (failure && !checkpoint->failure.code)
        bd_engine_log(engine, "storage is failing, so changes are refused: %s", failure->message);
    if (!failure && checkpoint->failure.code)
        bd_engine_log(engine, "storage works again");
    if (failure) {
        checkpoint->failure = *failure;
        checkpoint->failure.code = BD_STORAGE;
        checkpoint->failure_is_memory = failure->code == BD_LIMIT;
    } else {
        checkpoint->failure.code = BD_NO_ERROR;
        checkpoint->phase = BD_CHECKPOINT_IDLE;
        checkpoint->commits++;
        checkpoint->crowd = engine->requests.unstored_count;
    }
    bd_requests_after_commit(engine);
}

const bd_error *bd_engine_storage_failure(const bd_engine *engine) {
    return engine->checkpoint.failure.code ? &engine->checkpoint.failure : NULL;
}
