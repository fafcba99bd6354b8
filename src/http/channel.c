#include "http/channel.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <zmq.h>

enum { STOP_CHECK_MS = 100 };

/* Some tens of microseconds for the engine, then for this thread. With long pages, the scheduler lets either
 * keep its core for a millisecond while readings wait. */
enum { PAGE_SUMMARIES = 25 };

static bool fail_socket(bd_error *error) {
    return bd_fail(error, BD_UNAVAILABLE, "cannot reach the engine: %s", zmq_strerror(errno));
}

static bool open_socket(bd_channel *channel, bd_error *error) {
    int linger_ms = 0;
    int wait_ms = STOP_CHECK_MS;
    channel->socket = zmq_socket(channel->zmq_context, ZMQ_DEALER);
    return (channel->socket &&
            zmq_setsockopt(channel->socket, ZMQ_LINGER, &linger_ms, sizeof linger_ms) == 0 &&
            zmq_setsockopt(channel->socket, ZMQ_RCVTIMEO, &wait_ms, sizeof wait_ms) == 0 &&
            zmq_connect(channel->socket, "inproc://control") == 0) ||
           fail_socket(error);
}

static void free_sent(void *bytes, void *hint) {
    (void)hint;
    free(bytes);
}

/* Hands the bytes over without a copy. */
static bool send_bytes(bd_channel *channel, bd_buffer *bytes, bd_error *error) {
    zmq_msg_t message;
    if (bytes->failed || zmq_msg_init_data(&message, bytes->data, bytes->size, free_sent, NULL) != 0)
        return bd_fail_memory(error);
    *bytes = (bd_buffer){0};
    bool ok = zmq_msg_send(&message, channel->socket, ZMQ_DONTWAIT) >= 0 || fail_socket(error);
    zmq_msg_close(&message);
    return ok;
}

static bool receive_bytes(bd_channel *channel, bd_buffer *bytes, bd_error *error) {
    zmq_msg_t message;
    zmq_msg_init(&message);
    bool ok = true;
    while (ok && zmq_msg_recv(&message, channel->socket, 0) < 0) {
        if (errno != EAGAIN && errno != EINTR)
            ok = fail_socket(error);
        else if (*channel->stopping)
            ok = bd_fail(error, BD_UNAVAILABLE, "the daemon is stopping");
    }
    bd_buffer_clear(bytes);
    ok = ok &&
         (bd_buffer_append(bytes, zmq_msg_data(&message), zmq_msg_size(&message)) || bd_fail_memory(error));
    zmq_msg_close(&message);
    return ok;
}

bool bd_channel_ask(bd_channel *channel, bd_writer *request, bd_reply *reply, bd_error *error) {
    bool ok = (channel->socket || open_socket(channel, error)) &&
              send_bytes(channel, &request->bytes, error) && receive_bytes(channel, &reply->bytes, error);
    bd_writer_free(request);
    if (!ok)
        bd_channel_close(channel); /* or a late reply would answer the next request */
    return ok && bd_document_parse(&reply->document, reply->bytes.data, reply->bytes.size, error);
}

bool bd_channel_require(bd_channel *channel, bd_writer *request, bd_reply *reply, bd_error *error) {
    if (!bd_channel_ask(channel, request, reply, error))
        return false;
    bd_code code = bd_reply_code(reply);
    bd_text message = bd_object_text(bd_object_get(&reply->document.root, "error"));
    return code == BD_NO_ERROR || bd_fail(error, code, "%.*s", (int)message.size, message.data);
}

bool bd_channel_stats(bd_channel *channel, bd_reply *reply, bd_error *error) {
    bd_writer request = bd_channel_request("stats");
    bd_put_end(&request);
    return bd_channel_require(channel, &request, reply, error);
}

void bd_channel_close(bd_channel *channel) {
    if (channel->socket)
        zmq_close(channel->socket);
    channel->socket = NULL;
}

bd_writer bd_channel_request(const char *op) {
    bd_writer request = {0};
    bd_put_map(&request, NULL);
    bd_put_string(&request, "op", op);
    return request;
}

bd_code bd_reply_code(const bd_reply *reply) {
    if (bd_object_true(bd_object_get(&reply->document.root, "ok")))
        return BD_NO_ERROR;
    bd_text name = bd_object_text(bd_object_get(&reply->document.root, "code"));
    bd_code code = BD_BAD_FRAME;
    while (code < BD_UNAVAILABLE && !bd_text_is(name, bd_code_name(code)))
        code++;
    return code;
}

void bd_reply_free(bd_reply *reply) {
    bd_buffer_free(&reply->bytes);
    bd_document_free(&reply->document);
}

const msgpack_object *bd_pager_next(bd_pager *pager, bd_channel *channel, bd_reply *reply, bd_error *error) {
    bd_writer request = bd_channel_request("list");
    if (pager->prefix[0])
        bd_put_string(&request, "prefix", pager->prefix);
    if (pager->after[0])
        bd_put_string(&request, "after", pager->after);
    bd_put_bool(&request, "continued", true);
    bd_put_integer(&request, "limit", PAGE_SUMMARIES);
    bd_put_end(&request);
    if (!bd_channel_require(channel, &request, reply, error))
        return NULL;
    bd_text next = bd_object_text(bd_object_get(&reply->document.root, "next"));
    pager->finished = !next.data;
    if (next.data)
        snprintf(pager->after, sizeof pager->after, "%.*s", BD_TEXT_ARGS(next));
    return bd_object_get(&reply->document.root, "parameters");
}
