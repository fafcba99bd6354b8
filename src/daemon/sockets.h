/* What the three ZeroMQ sockets have in common. */
#ifndef BD_DAEMON_SOCKETS_H
#define BD_DAEMON_SOCKETS_H

#include "base/text.h"

#include <zmq.h>

/* ZeroMQ's descriptor signals only news, and any call on the socket may use the signal up. So a socket counts
 * as readable from a signal or a send until a receive finds nothing. */
typedef struct {
    void *zmq;
    int descriptor;
    bool readable;
} bd_socket;

bool bd_socket_open(bd_socket *socket, void *context, int type, size_t frame_limit, bd_error *error);

/* What is unsent at the close gets so long to leave, unless the socket was given another ZMQ_LINGER. */
enum { BD_LINGER_MS = 500 };

/* Takes a socket that was never opened. */
void bd_socket_close(bd_socket *socket);

void bd_socket_set(bd_socket *socket, int option, int value);

/* The next frame, without waiting. */
static inline bool bd_socket_receive(bd_socket *socket, zmq_msg_t *frame) {
    socket->readable = socket->readable && zmq_msg_recv(frame, socket->zmq, ZMQ_DONTWAIT) >= 0;
    return socket->readable;
}

static inline bd_text bd_frame_bytes(zmq_msg_t *frame) {
    return (bd_text){zmq_msg_data(frame), zmq_msg_size(frame)};
}

#endif
