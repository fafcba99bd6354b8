/* Batches of readings on their way to the daemon.
 *
 * One batch is in flight while the next is packed. The open batch keeps growing until the receipt comes, so
 * batches size themselves to the disk: a slow commit is shared by more readings. One producer is then enough,
 * and with one producer no retry can change the order. */
#include "client/state.h"

#include "wire/pack.h"
#include "wire/reading.h"

#include <errno.h>
#include <stdio.h>

enum {
    LOOK_EVERY_BYTES = 64 << 10, /* a look costs system calls */
    MOST_BATCH_BYTES = 4 << 20,  /* holds the daemon's thread for some milliseconds */
};

typedef struct {
    uint64_t tag;
    uint32_t row_at;             /* in the rows */
    uint16_t name_at, name_size; /* in the row */
} note;

static inline void pack_optional(bd_buffer *rows, const char *key, const double *number) {
    if (!number)
        return;
    bd_pack_text(rows, bd_text_of(key));
    bd_pack_double(rows, *number);
}

/* Flattened, so that the keys become constants and the buffer stays in registers. */
__attribute__((flatten)) static bool pack_row(bd_outbox *outbox, const bayesd_reading *reading,
                                              bd_text name) {
    bd_buffer *rows = &outbox->rows;
    size_t start = rows->size;
    bd_pack_map(rows, 2 + !!reading->var + !!reading->sd + !!reading->time + !!reading->t +
                          !!reading->trials + !!reading->exposure + !!reading->x);
    bd_pack_text(rows, bd_text_of("name"));
    bd_pack_text(rows, name);
    note added = {reading->tag, (uint32_t)start, (uint16_t)(rows->size - name.size - start),
                  (uint16_t)name.size};
    pack_optional(rows, "value", &reading->value);
    pack_optional(rows, "var", reading->var);
    pack_optional(rows, "sd", reading->sd);
    pack_optional(rows, "time", reading->time);
    pack_optional(rows, "t", reading->t);
    pack_optional(rows, "trials", reading->trials);
    pack_optional(rows, "exposure", reading->exposure);
    if (reading->x) {
        bd_pack_text(rows, bd_text_of("x"));
        bd_pack_numbers(rows, reading->x, reading->features);
    }
    if (!rows->failed && bd_buffer_append(&outbox->notes, &added, sizeof added)) {
        outbox->count++;
        return true;
    }
    rows->size = start;
    rows->failed = outbox->notes.failed = false;
    return false;
}

static void empty(bd_outbox *outbox) {
    bd_buffer_clear(&outbox->rows);
    bd_buffer_clear(&outbox->notes);
    outbox->count = outbox->done = 0;
}

static const note *note_of(const bd_outbox *outbox, size_t row) {
    return (const note *)outbox->notes.data + row;
}

static size_t row_start(const bd_outbox *outbox, size_t row) {
    return row < outbox->count ? note_of(outbox, row)->row_at : outbox->rows.size;
}

/* Appends as many of the rows that are not done as one frame may hold, and returns how many. */
static size_t append_slice(bd_buffer *bytes, const bd_outbox *outbox, bool small_frames) {
    size_t start = row_start(outbox, outbox->done);
    size_t end = small_frames ? outbox->done : outbox->count;
    while (end < outbox->count && row_start(outbox, end + 1) - start <= BD_LEAST_FRAME - BD_ENVELOPE_BYTES)
        end++;
    bd_pack_array(bytes, end - outbox->done);
    bd_buffer_append(bytes, outbox->rows.data + start, row_start(outbox, end) - start);
    return end - outbox->done;
}

/* Writes all of an `observe` but the value of its last key, `readings`, which the caller appends. */
static bd_buffer *begin_observe(bd_writer *request, const char *producer, int64_t seq) {
    bd_writer_clear(request);
    bd_put_map(request, NULL);
    bd_put_string(request, "op", "observe");
    bd_put_string(request, "producer", producer);
    bd_put_integer(request, "seq", seq);
    bd_put_packed(request, "readings", NULL, 0);
    bd_put_end(request);
    return &request->bytes;
}

static void report_rejections(bayesd_client *client, const msgpack_object *errors) {
    const bd_outbox *batch = &client->in_flight;
    for (size_t i = 0; client->on_rejection && i < bd_object_length(errors); i++) {
        double index = bd_object_number(bd_object_get(bd_object_at(errors, i), "index"));
        if (!(index >= 0 && index < (double)(batch->count - batch->done)))
            continue;
        const note *noted = note_of(batch, batch->done + (size_t)index);
        char name[BD_MAX_NAME + 1];
        snprintf(name, sizeof name, "%.*s", (int)noted->name_size,
                 batch->rows.data + noted->row_at + noted->name_at);
        bayesd_rejection rejection = {.tag = noted->tag, .name = name};
        bd_read_refusal(bd_object_at(errors, i), &rejection.error);
        client->on_rejection(client->context, &rejection);
    }
}

static uint64_t count_of(const msgpack_object *receipt, const char *key) {
    const msgpack_object *count = bd_object_get(receipt, key);
    return count && count->type == MSGPACK_OBJECT_POSITIVE_INTEGER ? count->via.u64 : 0;
}

static bool observe_slice(bayesd_client *client) {
    bd_buffer *request = begin_observe(&client->control.request, client->producer, client->seq + 1);
    client->slice = append_slice(request, &client->in_flight, client->small_frames);
    return bd_exchange_start(&client->control, true);
}

static void account(bayesd_client *client, const msgpack_object *receipt) {
    uint64_t accepted = count_of(receipt, "accepted"), missing = count_of(receipt, "missing");
    uint64_t rejected = count_of(receipt, "rejected"), answered = accepted + missing + rejected;
    client->counts.accepted += accepted;
    client->counts.missing += missing;
    client->counts.rejected += rejected;
    report_rejections(client, bd_object_get(receipt, "errors"));
    /* A larger slice may have been applied under this seq, before a restart lowered the frame limit. */
    client->in_flight.done += answered > client->slice ? answered : client->slice;
    client->seq++;
}

static bool may_be_too_large(const bayesd_client *client) {
    return client->control.request.bytes.size > BD_LEAST_FRAME &&
           strcmp(client->dialer.error.code, bd_code_name(BD_LIMIT)) == 0;
}

static bool take_receipt(bayesd_client *client, bool wait) {
    bd_outbox *batch = &client->in_flight;
    bool ok = true;
    while (ok && batch->done < batch->count) {
        if (!client->control.active && !observe_slice(client))
            return false;
        bd_progress progress = bd_exchange_advance(&client->control, wait);
        if (progress == BD_WAITING || progress == BD_UNANSWERED)
            return progress == BD_WAITING;
        if (progress == BD_ANSWERED)
            account(client, &client->control.answer.root);
        else if (may_be_too_large(client))
            client->small_frames = true;
        else
            ok = false;
    }
    if (!ok) {
        client->counts.rejected += batch->count - batch->done;
        client->seq++;
    }
    empty(batch);
    return ok;
}

static bool check_no_submission(bayesd_client *client) {
    return !client->control.active || client->in_flight.count > 0 ||
           bd_dialer_fail(&client->dialer, BD_BAD_REQUEST, "a submitted batch is not settled yet");
}

static bool observe_open_batch(bayesd_client *client) {
    if (!check_no_submission(client))
        return false;
    bd_outbox spare = client->in_flight;
    client->in_flight = client->open;
    client->open = spare;
    return observe_slice(client);
}

static bool push_open_batch(bayesd_client *client, bool wait) {
    bd_link *link = &client->ingest;
    if (!(wait || !client->dialer.reached ? bd_link_connect(link) : bd_link_refresh(link)))
        return false;
    if (!link->connected)
        return true;
    bd_buffer *frame = &client->in_flight.rows; /* has no other use in this mode */
    while (client->open.done < client->open.count) {
        bd_buffer_clear(frame);
        size_t slice = append_slice(frame, &client->open, client->small_frames);
        if (frame->failed)
            return bd_dialer_fail(&client->dialer, BD_LIMIT, "out of memory");
        while (zmq_send(link->socket, frame->data, frame->size, wait ? 0 : ZMQ_DONTWAIT) < 0)
            if (errno != EINTR)
                return !wait || bd_link_fail_silent(link);
        client->counts.sent += slice;
        client->open.done += slice;
    }
    empty(&client->open);
    return true;
}

/* With `wait`, the open batch is empty afterwards. */
static bool send_open_batch(bayesd_client *client, bool wait) {
    bool ok = take_receipt(client, wait);
    if (ok && client->open.count > 0 && client->in_flight.count == 0)
        ok = client->unacknowledged ? push_open_batch(client, wait) : observe_open_batch(client);
    client->last_look = ok ? client->open.rows.size : 0;
    return ok;
}

bool bayesd_add(bayesd_client *client, const bayesd_reading *reading) {
    size_t packed = client->open.rows.size;
    if (packed >= client->last_look + LOOK_EVERY_BYTES &&
        !send_open_batch(client, packed >= MOST_BATCH_BYTES))
        return false;
    bd_text name = bd_text_of(reading->name ? reading->name : "");
    if (name.size > BD_MAX_NAME || reading->features > BD_MAX_FEATURES)
        return bd_dialer_fail(&client->dialer, BD_BAD_READING,
                              "a name has at most %d bytes, and x at most %d features", BD_MAX_NAME,
                              BD_MAX_FEATURES);
    return pack_row(&client->open, reading, name) ||
           bd_dialer_fail(&client->dialer, BD_LIMIT, "out of memory");
}

bool bayesd_pump(bayesd_client *client) {
    return send_open_batch(client, false);
}

bool bayesd_flush(bayesd_client *client) {
    return send_open_batch(client, true) && take_receipt(client, true);
}

bayesd_counts bayesd_count(const bayesd_client *client) {
    bayesd_counts counts = client->counts;
    counts.pending =
        client->open.count - client->open.done + client->in_flight.count - client->in_flight.done;
    return counts;
}

bd_writer *bd_client_begin(bayesd_client *client) {
    if (!check_no_submission(client) || !bayesd_flush(client))
        return NULL;
    bd_writer_clear(&client->control.request);
    return &client->control.request;
}

bool bayesd_submit(bayesd_client *client, const char *producer, int64_t seq, const void *readings,
                   size_t size) {
    bd_writer *request = bd_client_begin(client);
    if (!request)
        return false;
    bd_buffer_append(begin_observe(request, producer, seq), readings, size);
    return bd_exchange_start(&client->control, true);
}

bool bayesd_settle(bayesd_client *client, bayesd_bytes *reply) {
    if (reply)
        *reply = (bayesd_bytes){0};
    if (!client->control.active || client->in_flight.count > 0)
        return bd_dialer_fail(&client->dialer, BD_BAD_REQUEST, "no batch has been submitted");
    return bd_exchange_finish(&client->control, reply);
}
