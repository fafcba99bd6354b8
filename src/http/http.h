/* The HTTP server: JSON requests, the event stream, Prometheus metrics and the dashboard.
 *
 * It is one more client of the engine, through inproc://control and inproc://feed. Each connection has a
 * thread of low priority and a socket of its own, so one that waits holds up no other. */
#ifndef BD_HTTP_HTTP_H
#define BD_HTTP_HTTP_H

#include "base/error.h"

#include <stddef.h>

typedef struct {
    const char *address; /* HOST:PORT, or [IPV6]:PORT */
    const char *tokens;  /* the path of a file of "ROLE TOKEN" lines; NULL: every client is an admin */
    bool insecure;       /* allows an address beyond loopback without tokens */
    size_t body_bytes;   /* the largest request body */
} bd_http_options;

typedef struct bd_http bd_http;

/* Whether the address is allowed and the tokens can be read. It binds nothing. */
bool bd_http_check(const bd_http_options *options, bd_error *error);

/* Listens until bd_http_stop(). NULL after a failure. */
bd_http *bd_http_start(void *zmq_context, const bd_http_options *options, bd_error *error);

/* Ends every connection and closes its ZeroMQ sockets, without needing the engine to answer. Takes NULL. */
void bd_http_stop(bd_http *http);

#endif
