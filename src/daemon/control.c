#include "daemon/control.h"

#include <stdlib.h>

/* A routing id, a request id, a delimiter and the body, with room for proxies between. */
enum { MAX_FRAMES = 8, REQUESTS_PER_TURN = 16 };

typedef struct {
    size_t envelope_frames;
    zmq_msg_t frames[MAX_FRAMES]; /* the body follows the envelope */
} call;

/* Equal for the requests of one connection. Two that collide merely wait for each other, so FNV-1a will do.
 */
static uint64_t connection_number(bd_text routing_id) {
    uint64_t number = 0xcbf29ce484222325U;
    for (size_t i = 0; i < routing_id.size; i++)
        number = (number ^ (unsigned char)routing_id.data[i]) * 0x100000001b3U;
    return number;
}

static void free_call(call *received) {
    for (size_t i = 0; i < MAX_FRAMES; i++)
        zmq_msg_close(&received->frames[i]);
    free(received);
}

static call *receive_call(bd_socket *control) {
    call *received = calloc(1, sizeof *received);
    if (!received)
        return NULL;
    for (size_t i = 0; i < MAX_FRAMES; i++)
        zmq_msg_init(&received->frames[i]);
    while (bd_socket_receive(control, &received->frames[received->envelope_frames])) {
        if (!zmq_msg_more(&received->frames[received->envelope_frames]))
            return received;
        received->envelope_frames += received->envelope_frames + 1 < MAX_FRAMES;
    }
    free_call(received);
    return NULL;
}

void bd_control_read(bd_socket *control, const bd_guard *guard, bd_engine *engine, bd_now now) {
    for (size_t i = 0; i < REQUESTS_PER_TURN && control->readable && bd_engine_takes_requests(engine); i++) {
        call *received = receive_call(control);
        if (!received)
            return;
        zmq_msg_t *body = &received->frames[received->envelope_frames];
        bd_caller caller = {.handle = received,
                            .connection = connection_number(bd_frame_bytes(&received->frames[0])),
                            .role = bd_guard_role(guard, body)};
        bd_engine_request(engine, caller, bd_frame_bytes(body), now);
    }
}

void bd_control_reply(bd_socket *control, void *handle, bd_text body) {
    call *received = handle;
    for (size_t i = 0; i < received->envelope_frames; i++)
        zmq_msg_send(&received->frames[i], control->zmq, ZMQ_SNDMORE | ZMQ_DONTWAIT);
    /* A message that has begun must end, or the next reply would go to this peer. */
    if (zmq_send(control->zmq, body.data, body.size, ZMQ_DONTWAIT) < 0)
        zmq_send(control->zmq, NULL, 0, ZMQ_DONTWAIT);
    control->readable = true;
    free_call(received);
}
