/* The listening socket. */
#ifndef BD_HTTP_LISTENER_H
#define BD_HTTP_LISTENER_H

#include "base/error.h"

#include <netdb.h>

/* Returns a socket that listens on HOST:PORT, and gives the host; -1 after a failure. */
int bd_http_listen(const char *address, bool loopback_only, char host[NI_MAXHOST], bd_error *error);

#endif
