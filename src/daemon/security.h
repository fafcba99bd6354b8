/* Who may connect to the ZeroMQ sockets, and in which role. */
#ifndef BD_DAEMON_SECURITY_H
#define BD_DAEMON_SECURITY_H

#include "daemon/options.h"
#include "wire/ops.h"

#include <zmq.h>

typedef struct bd_guard bd_guard;

/* Whether the key files can be read and the endpoints are allowed. Binds nothing. */
bool bd_guard_check(const bd_options *options, bd_error *error);

/* With keys, starts the thread that admits clients. The options must outlive the guard. */
bd_guard *bd_guard_start(void *zmq_context, const bd_options *options, bd_error *error);

/* Binds a socket for clients with at least the role needed. `flag`, such as "--feed", is for messages. */
bool bd_guard_bind(bd_guard *guard, void *socket, const char *flag, const char *endpoint, bd_role needed,
                   bd_error *error);

/* The role of whoever sent the frame: admin without keys, and for inproc peers. Pass the body, since the
 * routing id that a ROUTER puts in front is not the peer's own frame. */
bd_role bd_guard_role(const bd_guard *guard, zmq_msg_t *frame);

/* After the sockets are closed, and before zmq_ctx_term(). Takes NULL. */
void bd_guard_stop(bd_guard *guard);

#endif
