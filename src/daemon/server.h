/* The daemon's main thread: the sockets, the engine behind them, and the threads that serve it. */
#ifndef BD_DAEMON_SERVER_H
#define BD_DAEMON_SERVER_H

#include "daemon/options.h"

/* Runs until SIGINT or SIGTERM. False where it could not start, or could not store what it held at the end.
 */
bool bd_serve(const bd_options *options, bd_error *error);

#endif
