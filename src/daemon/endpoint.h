/* ZeroMQ endpoints: which are well formed, which stay on this machine, and how to bind one safely. */
#ifndef BD_DAEMON_ENDPOINT_H
#define BD_DAEMON_ENDPOINT_H

#include "base/error.h"

/* Accepts HOST:PORT. The message reads on from the flag's name. */
bool bd_address_check(const char *address, bd_error *error);

/* The same for tcp://HOST:PORT and ipc://PATH. */
bool bd_endpoint_check(const char *endpoint, bd_error *error);

/* Whether only this machine can reach the endpoint. */
bool bd_endpoint_is_local(const char *endpoint);

/* Replaces no file but a socket of this user's that nobody listens on. */
bool bd_endpoint_bind(void *socket, const char *endpoint, bd_error *error);

#endif
