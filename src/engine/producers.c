#include "engine/core.h"

#include <stdlib.h>

#define DAY_S 86400.0
#define LONG_IDLE_S (30 * DAY_S)

static bd_ledger *ledger_of(bd_engine *engine) {
    return &engine->ledgers[BD_RECORD_PRODUCER];
}

static bd_producer *create(bd_engine *engine, bd_text name, const bd_record *stored, bd_error *error) {
    bd_ledger *ledger = ledger_of(engine);
    bd_producer *producer = bd_entry_new(sizeof *producer, name);
    if (producer && bd_ledger_add(engine, ledger, &producer->entry, stored, error))
        return producer;
    bd_fail_memory(error);
    free(producer);
    return NULL;
}

static void forget(bd_engine *engine, bd_producer *producer) {
    bd_ledger_remove(engine, ledger_of(engine), &producer->entry);
    free(producer);
}

/* Forgets the producer that has been idle longest, if that is long enough. */
static bool make_room(bd_engine *engine, bd_now now) {
    if (now.wall_s - engine->producers_used_since_s <= LONG_IDLE_S) /* so that a refusal is quick */
        return false;
    const bd_table *table = &ledger_of(engine)->table;
    bd_producer *idlest = NULL;
    for (size_t id = 0; id < table->id_bound; id++) {
        bd_producer *producer = bd_table_at(table, id);
        if (producer && (!idlest || producer->used_s < idlest->used_s))
            idlest = producer;
    }
    if (!idlest)
        return false;
    engine->producers_used_since_s = idlest->used_s;
    if (now.wall_s - idlest->used_s <= LONG_IDLE_S)
        return false;
    forget(engine, idlest);
    return true;
}

bd_producer *bd_producer_get(bd_engine *engine, bd_text name, bd_now now, bd_error *error) {
    bd_producer *producer = bd_table_find(&ledger_of(engine)->table, name);
    /* One that only ever asks where it left off is in use too; noting that daily spares the disk. */
    if (producer && now.wall_s - producer->used_s > DAY_S)
        bd_producer_record(engine, producer, producer->seq, producer->tally, now);
    if (producer)
        return producer;
    if (ledger_of(engine)->table.count >= engine->limits.producers && !make_room(engine, now)) {
        bd_fail(error, BD_LIMIT, "the limit of %zu producers is reached; retire those that are done",
                engine->limits.producers);
        return NULL;
    }
    producer = create(engine, name, NULL, error);
    if (producer)
        bd_producer_record(engine, producer, -1, (bd_tally){0}, now);
    return producer;
}

void bd_producer_record(bd_engine *engine, bd_producer *producer, int64_t seq, bd_tally tally, bd_now now) {
    bd_ledger_touch(engine, ledger_of(engine), &producer->entry);
    producer->seq = seq;
    producer->tally = tally;
    producer->used_s = now.wall_s;
}

void bd_producer_retire(bd_engine *engine, bd_text name) {
    bd_producer *producer = bd_table_find(&ledger_of(engine)->table, name);
    if (producer)
        forget(engine, producer);
}

static void transfer(bd_producer *producer, bd_codec *codec) {
    bd_codec_i64(codec, &producer->seq);
    bd_codec_u64(codec, &producer->tally.accepted);
    bd_codec_u64(codec, &producer->tally.missing);
    bd_codec_u64(codec, &producer->tally.rejected);
    bd_codec_f64(codec, &producer->used_s);
}

void bd_producer_save(bd_entry *entry, bd_codec *saver) {
    bd_text name = bd_entry_key(entry);
    bd_codec_text(saver, &name);
    transfer((bd_producer *)entry, saver);
}

bool bd_producer_restore(bd_engine *engine, const bd_record *record, bd_error *error) {
    bd_codec loader = bd_codec_loader(record->body.data, record->body.size);
    bd_text name = {0};
    bd_codec_text(&loader, &name);
    bd_producer *producer = create(engine, name, record, error);
    if (!producer)
        return false;
    transfer(producer, &loader);
    return bd_codec_require(&loader, loader.left == 0) || bd_fail(error, BD_STORAGE, "it is not valid");
}
