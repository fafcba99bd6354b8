#include "client/exchange.h"

#include "base/clock.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>

static const double retry_gap_s = 0.1;

/* Of the connection, under one request. A daemon that restarts does not come near this. */
enum { MOST_LOSSES = 100 };

static void copy_text(char *target, size_t size, const msgpack_object *string) {
    bd_text text = bd_object_text(string);
    snprintf(target, size, "%.*s", (int)(text.size < size ? text.size : size), text.data ? text.data : "");
    bd_make_printable(target);
}

void bd_read_refusal(const msgpack_object *map, bayesd_error *error) {
    copy_text(error->code, sizeof error->code, bd_object_get(map, "code"));
    copy_text(error->message, sizeof error->message, bd_object_get(map, "error"));
}

/* Closing the socket drops what it has queued, and any late reply. */
static bd_progress give_up(bd_exchange *exchange) {
    bd_link_close(&exchange->link);
    exchange->active = exchange->repeatable;
    exchange->strayed |= exchange->sent;
    exchange->sent = exchange->deferred = false;
    exchange->started_s = NAN;
    exchange->losses = 0;
    return BD_UNANSWERED;
}

static bd_progress time_out(bd_exchange *exchange) {
    if (exchange->deferred && exchange->link.connected)
        bd_read_refusal(&exchange->answer.root, &exchange->link.dialer->error);
    else
        bd_link_fail_silent(&exchange->link);
    return give_up(exchange);
}

static bd_progress lose_connection(bd_exchange *exchange) {
    bd_link *link = &exchange->link;
    if (!exchange->repeatable) {
        bd_dialer_fail(link->dialer, BD_UNAVAILABLE, "the daemon at %s went away before it answered",
                       link->endpoint);
        return give_up(exchange);
    }
    if (++exchange->losses >= MOST_LOSSES) {
        bd_dialer_fail(link->dialer, BD_UNAVAILABLE,
                       "the daemon at %s keeps hanging up on a batch of %zu bytes; is its --max-frame lower?",
                       link->endpoint, exchange->request.bytes.size);
        return give_up(exchange);
    }
    bd_link_close(link);
    exchange->sent = exchange->deferred = false;
    exchange->started_s = bd_steady_seconds();
    exchange->resend_s = exchange->started_s + retry_gap_s;
    return BD_WAITING;
}

static bool says_try_later(const msgpack_object *reply) {
    bd_text code = bd_object_text(bd_object_get(reply, "code"));
    return bd_text_is(code, bd_code_name(BD_STORAGE)) || bd_text_is(code, bd_code_name(BD_UNAVAILABLE));
}

static bd_progress take_reply(bd_exchange *exchange) {
    bd_link *link = &exchange->link;
    bd_error error = {0};
    if (zmq_msg_recv(&exchange->reply, link->socket, ZMQ_DONTWAIT) < 0)
        return BD_WAITING;
    exchange->sent = exchange->deferred = false;
    const msgpack_object *reply = &exchange->answer.root;
    if (!bd_document_parse(&exchange->answer, zmq_msg_data(&exchange->reply), zmq_msg_size(&exchange->reply),
                           &error) ||
        !bd_object_get(reply, "ok")) {
        bd_dialer_fail(link->dialer, BD_BAD_FRAME, "what answers at %s is not bayesd", link->endpoint);
        return give_up(exchange);
    }
    if (exchange->repeatable && says_try_later(reply)) {
        exchange->deferred = true;
        exchange->resend_s = bd_steady_seconds() + retry_gap_s;
        return BD_WAITING;
    }
    exchange->active = false;
    if (bd_object_true(bd_object_get(reply, "ok")))
        return BD_ANSWERED;
    bd_read_refusal(reply, &link->dialer->error);
    return BD_REFUSED;
}

static bool send_if_due(bd_exchange *exchange) {
    bd_link *link = &exchange->link;
    if (exchange->sent || bd_steady_seconds() < exchange->resend_s)
        return true;
    if (!bd_link_refresh(link))
        return false;
    if (!link->connected)
        return true;
    const bd_buffer *bytes = &exchange->request.bytes;
    exchange->sent = zmq_send(link->socket, bytes->data, bytes->size, ZMQ_DONTWAIT) >= 0;
    if (!exchange->sent)
        exchange->resend_s = bd_steady_seconds() + retry_gap_s;
    else if (!exchange->deferred)
        exchange->started_s = bd_steady_seconds();
    return exchange->sent || errno == EAGAIN || errno == EINTR ||
           bd_dialer_fail(link->dialer, BD_UNAVAILABLE, "cannot send: %s", zmq_strerror(errno));
}

bool bd_exchange_start(bd_exchange *exchange, bool repeatable) {
    if (exchange->request.bytes.failed)
        return bd_dialer_fail(exchange->link.dialer, BD_LIMIT, "out of memory");
    exchange->active = true;
    exchange->repeatable = repeatable;
    exchange->losses = 0;
    exchange->sent = exchange->deferred = false;
    exchange->started_s = exchange->resend_s = bd_steady_seconds();
    send_if_due(exchange); /* a failure here recurs, and is reported, at the next advance */
    return true;
}

/* Handles one event, or one stretch of silence. */
static bd_progress step(bd_exchange *exchange, bool wait, bool *idle) {
    if (!send_if_due(exchange))
        return give_up(exchange);
    double limit_s = exchange->started_s + bd_dialer_patience(exchange->link.dialer);
    bool holding = !exchange->sent && exchange->link.connected;
    double deadline_s = holding ? fmin(limit_s, exchange->resend_s) : limit_s;
    bd_link_event event = bd_link_wait(&exchange->link, wait ? deadline_s : 0);
    *idle = event == BD_LINK_IDLE;
    if (event == BD_LINK_FAILED)
        return give_up(exchange);
    if (event == BD_LINK_READABLE)
        return take_reply(exchange);
    if (event == BD_LINK_DOWN && exchange->sent)
        return lose_connection(exchange);
    return event != BD_LINK_UP && bd_steady_seconds() >= limit_s ? time_out(exchange) : BD_WAITING;
}

bd_progress bd_exchange_advance(bd_exchange *exchange, bool wait) {
    /* A wait gets its whole time, however long the caller was away before it. */
    if (wait || isnan(exchange->started_s))
        exchange->started_s = bd_steady_seconds();
    bd_progress progress = BD_WAITING;
    for (bool idle = false; progress == BD_WAITING && (wait || !idle);)
        progress = step(exchange, wait, &idle);
    return progress;
}

bool bd_exchange_finish(bd_exchange *exchange, bayesd_bytes *reply) {
    bd_progress progress = bd_exchange_advance(exchange, true);
    if (reply && progress != BD_UNANSWERED)
        *reply = (bayesd_bytes){zmq_msg_data(&exchange->reply), zmq_msg_size(&exchange->reply)};
    return progress == BD_ANSWERED;
}

void bd_exchange_free(bd_exchange *exchange) {
    bd_link_close(&exchange->link);
    bd_writer_free(&exchange->request);
    zmq_msg_close(&exchange->reply);
    bd_document_free(&exchange->answer);
}
