/* The ROUTER socket: requests to the engine, and each reply back in its request's envelope. */
#ifndef BD_DAEMON_CONTROL_H
#define BD_DAEMON_CONTROL_H

#include "daemon/security.h"
#include "daemon/sockets.h"
#include "engine/engine.h"

/* Passes on the next few requests, if the engine takes any. */
void bd_control_read(bd_socket *control, const bd_guard *guard, bd_engine *engine, bd_now now);

/* The handle is the one that came to the engine with the request. */
void bd_control_reply(bd_socket *control, void *handle, bd_text body);

#endif
