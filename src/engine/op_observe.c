/* Acknowledged readings: `observe`, and `retire` for its producers. */
#include "engine/core.h"

#include <inttypes.h>

static bd_progress conclude(bd_request *request, bd_tally tally, bool duplicate) {
    bd_put_end(&request->reply); /* errors */
    bd_put_integer(&request->reply, "accepted", (int64_t)tally.accepted);
    bd_put_integer(&request->reply, "missing", (int64_t)tally.missing);
    bd_put_integer(&request->reply, "rejected", (int64_t)tally.rejected);
    bd_put_bool(&request->reply, "duplicate", duplicate);
    return BD_ONCE_STORED;
}

static bool read_keys(bd_engine *engine, bd_request *request, bd_now now) {
    bd_fields *fields = &request->fields;
    bd_field(fields, "readings");
    bd_text producer = bd_field_text(fields, "producer", BD_MAX_NAME);
    request->observe.seq = bd_field_integer(fields, "seq", 0, INT64_MAX, -1);
    bd_fields_close(fields);
    if (!request->readings.data)
        bd_fields_fail(fields, "readings is required");
    if ((producer.size > 0) != (request->observe.seq >= 0))
        bd_fields_fail(fields, "producer and seq go together");
    if (!request->error.code && producer.size > 0)
        request->observe.producer = bd_producer_get(engine, producer, now, &request->error);
    return !request->error.code;
}

/* BD_CONTINUE where the readings are now in the intake. */
static bd_progress begin(bd_engine *engine, bd_request *request, bd_now now) {
    if (!read_keys(engine, request, now))
        return BD_ANSWER;
    const bd_producer *producer = request->observe.producer;
    bd_put_array(&request->reply, "errors");
    if (producer && request->observe.seq == producer->seq)
        return conclude(request, producer->tally, true);
    if (producer && request->observe.seq < producer->seq) {
        bd_fail(&request->error, BD_STALE_SEQ, "seq %" PRId64 " is below this producer's last, %" PRId64,
                request->observe.seq, producer->seq);
        request->observe.seq = producer->seq;
        return BD_ANSWER;
    }
    if (!bd_intake_start(engine, &engine->requests.intake, request->readings, now, &request->error)) {
        if (producer && producer->seq < 0) /* a refusal leaves no new producer behind */
            bd_producer_retire(engine, bd_entry_key(&producer->entry));
        return BD_ANSWER;
    }
    engine->requests.intake.errors = &request->reply;
    engine->requests.observing = request;
    return BD_CONTINUE;
}

bd_progress bd_op_observe(bd_engine *engine, bd_request *request, bd_now now) {
    if (engine->feeds.paused || (engine->requests.observing && engine->requests.observing != request))
        return BD_BLOCKED;
    bd_progress progress = request->begun ? BD_CONTINUE : begin(engine, request, now);
    if (progress != BD_CONTINUE)
        return progress;
    bd_intake *intake = &engine->requests.intake;
    bd_intake_apply(engine, intake);
    if (!bd_intake_done(intake))
        return BD_CONTINUE;
    engine->requests.observing = NULL;
    if (request->observe.producer)
        bd_producer_record(engine, request->observe.producer, request->observe.seq, intake->tally, now);
    return conclude(request, intake->tally, false);
}

bd_progress bd_op_retire(bd_engine *engine, bd_request *request, bd_now now) {
    (void)now;
    if (engine->requests.observing) /* which may be this producer's */
        return BD_BLOCKED;
    bd_field_require(&request->fields, "producer");
    bd_text producer = bd_field_text(&request->fields, "producer", BD_MAX_NAME);
    if (bd_fields_close(&request->fields))
        bd_producer_retire(engine, producer);
    return BD_ONCE_STORED;
}
