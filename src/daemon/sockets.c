#include "daemon/sockets.h"

#include <stdint.h>

enum { KEEPALIVE_IDLE_S = 60, BACKLOG = 1024 };

/* ZeroMQ's own limit drops the connection without a word, so it lies well above the one that gets an error.
 */
#define SILENT_LIMIT_MARGIN ((int64_t)192 << 20)

bool bd_socket_open(bd_socket *socket, void *context, int type, size_t frame_limit, bd_error *error) {
    socket->zmq = zmq_socket(context, type);
    if (!socket->zmq)
        return bd_fail(error, BD_UNAVAILABLE, "cannot open a socket: %s", zmq_strerror(zmq_errno()));
    int64_t silent_limit = (int64_t)frame_limit + SILENT_LIMIT_MARGIN;
    zmq_setsockopt(socket->zmq, ZMQ_MAXMSGSIZE, &silent_limit, sizeof silent_limit);
    bd_socket_set(socket, ZMQ_LINGER, BD_LINGER_MS);
    bd_socket_set(socket, ZMQ_BACKLOG, BACKLOG);
    /* Not heartbeats: they go unanswered under back-pressure, which cuts healthy connections. */
    bd_socket_set(socket, ZMQ_TCP_KEEPALIVE, 1);
    bd_socket_set(socket, ZMQ_TCP_KEEPALIVE_IDLE, KEEPALIVE_IDLE_S);
    zmq_getsockopt(socket->zmq, ZMQ_FD, &socket->descriptor, &(size_t){sizeof socket->descriptor});
    socket->readable = true;
    return true;
}

void bd_socket_close(bd_socket *socket) {
    if (socket->zmq)
        zmq_close(socket->zmq);
    socket->zmq = NULL;
}

void bd_socket_set(bd_socket *socket, int option, int value) {
    zmq_setsockopt(socket->zmq, option, &value, sizeof value);
}
