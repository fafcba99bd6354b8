/* Who may ask: bearer tokens, and the checks that keep other sites' pages out. */
#ifndef BD_HTTP_ACCESS_H
#define BD_HTTP_ACCESS_H

#include "base/buffer.h"
#include "wire/ops.h"

#include <netdb.h>

/* Start from {0}; release with bd_access_free(). */
typedef struct {
    bd_buffer tokens;      /* their hashes and roles; empty where none is needed */
    char host[NI_MAXHOST]; /* as in --http */
} bd_access;

/* Reads a file of "ROLE TOKEN" lines, which must hold at least one. */
bool bd_access_load(bd_access *access, const char *path, bd_error *error);
void bd_access_free(bd_access *access);

/* These take headers' values, NULL where absent. */

/* Fails where a name that anyone could point at this machine is all that stands in for a token. */
bool bd_access_check_host(const bd_access *access, const char *host, bd_error *error);

/* Fails where a browser says that a page from another origin sent the request. */
bool bd_access_check_origin(const char *host, const char *origin, const char *fetch_site, bd_error *error);

bool bd_access_role(const bd_access *access, const char *authorization, bd_role *role, bd_error *error);

/* Splits HOST, HOST:PORT or [IPV6]:PORT. Returns the port, "" where there is none; NULL where malformed. */
const char *bd_split_address(const char *address, char host[NI_MAXHOST]);

#endif
