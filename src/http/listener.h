/* The listening socket. */
#ifndef BD_HTTP_LISTENER_H
#define BD_HTTP_LISTENER_H

#include "base/error.h"

#include <netdb.h>

typedef struct {
    const char *text; /* HOST:PORT */
    char host[NI_MAXHOST];
    struct sockaddr_storage socket;
    socklen_t size;
} bd_http_address;

/* Keeps the text, which must outlast the address. */
bool bd_http_resolve(bd_http_address *address, const char *text, bool loopback_only, bd_error *error);

/* Returns the socket; -1 after a failure. */
int bd_http_listen(const bd_http_address *address, bd_error *error);

#endif
