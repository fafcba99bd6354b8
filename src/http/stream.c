/* Summaries as Server-Sent Events.
 *
 * A client that reads too slowly for its mailbox is caught up by a sweep of `list`, at its own pace. So it
 * may skip states, but it always comes to each parameter's last one, and costs bounded memory. */
#include "base/records.h"
#include "http/routes.h"
#include "wire/json.h"

#include <stdlib.h>

/* Only a write notices that a client has gone. */
enum { HEARTBEAT_S = 2 };

typedef struct {
    bd_source source;
    bd_channel *channel;
    bd_mailbox *mailbox;
    bd_buffer records;
    bd_reply reply;
    bd_pager sweep;
    bool whole_name;
    bool needs_sweep;
} event_stream;

static void append_event(bd_buffer *out, const msgpack_object *summary) {
    bd_append_string(out, "data: ");
    bd_append_json(out, summary);
    bd_append_string(out, "\n\n");
}

static bool append_mail(event_stream *stream, bd_error *error) {
    bd_codec loader = bd_codec_loader(stream->records.data, stream->records.size);
    for (bd_record record; bd_record_next(&loader, &record);) {
        if (!bd_document_parse(&stream->reply.document, record.body.data, record.body.size, error))
            return false;
        append_event(&stream->source.piece, &stream->reply.document.root);
    }
    return true;
}

static bool append_sweep_page(event_stream *stream, bd_error *error) {
    const msgpack_object *page = bd_pager_next(&stream->sweep, stream->channel, &stream->reply, error);
    for (size_t i = 0; i < bd_object_length(page); i++) {
        const msgpack_object *summary = bd_object_at(page, i);
        if (!stream->whole_name ||
            bd_text_is(bd_object_text(bd_object_get(summary, "name")), stream->sweep.prefix))
            append_event(&stream->source.piece, summary);
    }
    stream->sweep.finished |= stream->whole_name; /* it sorts first under its own prefix */
    return page != NULL;
}

/* The sweep gets as much of a piece as the mail took, so that busy parameters cannot starve it. */
static bool append_sweep(event_stream *stream, bd_error *error) {
    const bd_buffer *piece = &stream->source.piece;
    size_t mail_bytes = piece->size;
    while (!stream->sweep.finished && piece->size <= 2 * mail_bytes && !piece->failed)
        if (!append_sweep_page(stream, error))
            return false;
    return true;
}

static bool refill(bd_source *source) {
    event_stream *stream = (event_stream *)source;
    bd_error error = {0};
    bool idle = stream->sweep.finished && !stream->needs_sweep;
    source->last =
        !bd_mailbox_take(stream->mailbox, idle ? HEARTBEAT_S : 0, &stream->records, &stream->needs_sweep);
    if (stream->sweep.finished && stream->needs_sweep) {
        stream->sweep.after[0] = '\0';
        stream->sweep.finished = stream->needs_sweep = false;
    }
    if (!append_mail(stream, &error) || !append_sweep(stream, &error))
        return false;
    if (source->piece.size == 0)
        bd_append_string(&source->piece, ":\n\n");
    return true;
}

static void release(bd_source *source) {
    event_stream *stream = (event_stream *)source;
    bd_mailbox_close(stream->mailbox);
    bd_buffer_free(&stream->records);
    bd_reply_free(&stream->reply);
    free(stream);
}

enum MHD_Result bd_serve_stream(bd_exchange *exchange) {
    bd_error error = {0};
    bd_pager sweep = {.finished = true};
    bool whole_name = bd_exchange_argument(exchange, "name").size > 0;
    if (whole_name && bd_exchange_argument(exchange, "prefix").size > 0)
        bd_fail(&error, BD_BAD_REQUEST, "a stream takes a name or a prefix, not both");
    if (error.code || !bd_exchange_name(exchange, whole_name ? "name" : "prefix", sweep.prefix, &error))
        return bd_respond_error(exchange, &error);

    event_stream *stream = malloc(sizeof *stream);
    bd_mailbox *mailbox = stream ? bd_mailbox_open(exchange->hub, sweep.prefix, whole_name) : NULL;
    if (!mailbox) {
        free(stream);
        return MHD_NO;
    }
    *stream = (event_stream){.source = {.refill = refill, .release = release},
                             .channel = exchange->channel,
                             .mailbox = mailbox,
                             .sweep = sweep,
                             .whole_name = whole_name};
    bd_append_string(&stream->source.piece, "retry: 1000\n\n");
    return bd_respond_source(exchange, "text/event-stream", &stream->source);
}
