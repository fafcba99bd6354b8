/* The engine's life: its start, each turn of its work, and its end. */
#include "engine/core.h"

#include <sodium.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static const struct {
    const char *name;
    void (*save)(bd_entry *entry, bd_codec *saver);
    bool (*restore)(bd_engine *engine, const bd_record *record, bd_error *error);
} kinds[BD_RECORD_KINDS] = {
    [BD_RECORD_SPEC] = {"spec", bd_spec_save, bd_spec_restore},
    [BD_RECORD_TEMPLATE] = {"template", bd_template_save, bd_template_restore},
    [BD_RECORD_PRODUCER] = {"producer", bd_producer_save, bd_producer_restore},
    [BD_RECORD_PARAMETER] = {"parameter", bd_parameter_save, bd_parameter_restore},
};

bd_engine *bd_engine_new(const bd_limits *limits, const bd_host *host) {
    bd_engine *engine = sodium_init() < 0 ? NULL : calloc(1, sizeof *engine);
    if (!engine)
        return NULL;
    engine->limits = *limits;
    engine->host = *host;
    randombytes_buf(&engine->random, sizeof engine->random);
    bd_requests_init(&engine->requests);
    bd_latest_init(&engine->latest);
    bool ready = bd_feeds_init(&engine->feeds) && bd_history_init(&engine->history, limits->history_bytes);
    for (bd_record_kind kind = 0; ready && kind < BD_RECORD_KINDS; kind++) {
        engine->ledgers[kind].kind = kind;
        engine->ledgers[kind].save = kinds[kind].save;
        ready = bd_table_init(&engine->ledgers[kind].table);
    }
    if (ready)
        return engine;
    bd_engine_free(engine);
    return NULL;
}

bool bd_engine_restore(bd_engine *engine, bd_record_kind kind, const bd_record *record, bd_error *error) {
    bd_error cause;
    cause.code = BD_NO_ERROR;
    if (!kinds[kind].restore(engine, record, &cause))
        return bd_fail(error, BD_STORAGE, "stored %s %u cannot be loaded: %s", kinds[kind].name, record->id,
                       cause.message);
    if (kind == BD_RECORD_SPEC) /* until bd_engine_start(), when all its users are known */
        bd_spec_hold(bd_table_at(&engine->ledgers[kind].table, record->id));
    return true;
}

void bd_engine_start(bd_engine *engine, bd_now now) {
    engine->started = now;
    engine->checkpoint.last_cut_s = now.steady_s;
    const bd_table *specs = &engine->ledgers[BD_RECORD_SPEC].table;
    for (size_t id = 0; id < specs->id_bound; id++)
        if (bd_table_at(specs, id))
            bd_spec_release(engine, bd_table_at(specs, id));

    const bd_table *parameters = &bd_parameters(engine)->table;
    for (size_t id = 0; id < parameters->id_bound; id++) {
        bd_parameter *parameter = bd_table_at(parameters, id);
        if (!parameter)
            continue;
        const char *message;
        bd_status_assume(engine, parameter, bd_status_of(parameter, now.wall_s, &message));
        bd_sweep_watch(engine, parameter, now);
    }
}

bool bd_engine_takes_frames(const bd_engine *engine) {
    return bd_intake_done(&engine->pushed) && !engine->feeds.paused;
}

void bd_engine_ingest(bd_engine *engine, bd_text frame, bd_now now) {
    bd_error error;
    error.code = BD_NO_ERROR;
    if (bd_intake_start(engine, &engine->pushed, frame, now, &error))
        bd_intake_apply(engine, &engine->pushed);
}

static double pushed_work(bd_engine *engine, bd_now now) {
    if (!bd_intake_done(&engine->pushed))
        bd_intake_apply(engine, &engine->pushed);
    return bd_intake_done(&engine->pushed) || engine->feeds.paused ? INFINITY : now.steady_s;
}

/* Each part comes after those that give it work, so that the time returned covers that work too. */
double bd_engine_work(bd_engine *engine, bd_now now) {
    double next_s = pushed_work(engine, now);
    next_s = bd_earlier(next_s, bd_requests_work(engine, now));
    bd_feeds_flush_bulk(engine);
    next_s = bd_earlier(next_s, bd_sweep_work(engine, now));
    bd_queries_work(engine, now);
    next_s = bd_earlier(next_s, bd_refits_work(engine, now));
    next_s = bd_earlier(next_s, bd_rejections_work(engine, now));
    next_s = bd_earlier(next_s, bd_latest_work(engine, now));
    return bd_earlier(next_s, bd_checkpoint_work(engine, now));
}

void bd_engine_stop(bd_engine *engine) {
    engine->stopping = true;
    bd_tasks_cancel(&engine->tasks);
}

bool bd_engine_settled(const bd_engine *engine) {
    return bd_intake_done(&engine->pushed) && TAILQ_EMPTY(&engine->requests.busy) &&
           LIST_EMPTY(&engine->tasks.out) && bd_checkpoint_needed(engine) == engine->checkpoint.commits;
}

void bd_engine_log(const bd_engine *engine, const char *format, ...) {
    char line[2 * BD_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    if (engine->host.log)
        engine->host.log(engine->host.context, line);
}

static void free_entry(bd_engine *engine, bd_record_kind kind, void *entry) {
    if (kind == BD_RECORD_PARAMETER) {
        bd_refits_forget(engine, entry);
        bd_parameter_free(engine, entry);
    } else if (kind == BD_RECORD_SPEC) {
        bd_spec_free(entry);
    } else {
        free(entry);
    }
}

void bd_engine_free(bd_engine *engine) {
    if (!engine)
        return;
    engine->stopping = true;
    bd_requests_free(engine);
    for (size_t kind = BD_RECORD_KINDS; kind-- > 0;) {
        bd_ledger *ledger = &engine->ledgers[kind];
        for (size_t id = 0; id < ledger->table.id_bound; id++)
            if (bd_table_at(&ledger->table, id))
                free_entry(engine, ledger->kind, bd_table_at(&ledger->table, id));
        bd_table_free(&ledger->table);
        bd_idset_free(&ledger->changed);
        bd_idset_free(&ledger->owed);
    }
    bd_segments_free(engine->checkpoint.first);
    bd_batch_free(&engine->pushed.batch);
    bd_feeds_free(&engine->feeds);
    bd_latest_free(&engine->latest);
    bd_order_free(&engine->order);
    bd_history_free(&engine->history);
    bd_sweep_free(&engine->sweep);
    bd_refits_free(&engine->refits);
    bd_pool_free(&engine->pool);
    free(engine);
}
