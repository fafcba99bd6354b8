#include "daemon/endpoint.h"

#include "base/text.h"

#include <arpa/inet.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>
#include <zmq.h>

enum { MAX_PATH_BYTES = sizeof((struct sockaddr_un){0}).sun_path - 1, MAX_PORT = 65535 };

/* What follows the prefix, or NULL. */
static const char *after(const char *text, const char *prefix) {
    return bd_text_starts(bd_text_of(text), bd_text_of(prefix)) ? text + strlen(prefix) : NULL;
}

static bool is_address(const char *address) {
    const char *colon = strrchr(address, ':');
    if (!colon || colon == address || strpbrk(address, "/; "))
        return false;
    const char *port = colon + 1;
    return strcmp(port, "*") == 0 ||
           (*port && !port[strspn(port, "0123456789")] && strtol(port, NULL, 10) <= MAX_PORT);
}

bool bd_address_check(const char *address, bd_error *error) {
    return is_address(address) ||
           bd_fail(error, BD_BAD_REQUEST, "must be HOST:PORT or off, not \"%s\"", address);
}

bool bd_endpoint_check(const char *endpoint, bd_error *error) {
    const char *address = after(endpoint, "tcp://");
    const char *path = after(endpoint, "ipc://");
    if (path && strlen(path) > MAX_PATH_BYTES)
        return bd_fail(error, BD_LIMIT, "has a path of over %d bytes", MAX_PATH_BYTES);
    return (address && is_address(address)) || (path && *path && *path != '*') ||
           bd_fail(error, BD_BAD_REQUEST, "must be tcp://HOST:PORT or ipc://PATH, not \"%s\"", endpoint);
}

bool bd_endpoint_is_local(const char *endpoint) {
    const char *address = after(endpoint, "tcp://");
    if (!address)
        return after(endpoint, "ipc://") || after(endpoint, "inproc://");
    const char *colon = strrchr(address, ':');
    char host[INET6_ADDRSTRLEN];
    snprintf(host, sizeof host, "%.*s", colon ? (int)(colon - address) : 0, address);
    struct in_addr ip;
    if (inet_pton(AF_INET, host, &ip) == 1)
        return ntohl(ip.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    return strcmp(host, "localhost") == 0 || strcmp(host, "[::1]") == 0;
}

static bool nobody_listens(const char *path) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
    int probe = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (probe < 0)
        return false;
    bool refused = connect(probe, (struct sockaddr *)&address, sizeof address) != 0 && errno == ECONNREFUSED;
    close(probe);
    return refused;
}

/* libzmq unlinks whatever is at the path before it binds. */
static bool may_replace(const char *path, bd_error *error) {
    struct stat status;
    if (lstat(path, &status) != 0)
        return errno == ENOENT || bd_fail(error, BD_UNAVAILABLE, "%s", strerror(errno));
    if (!S_ISSOCK(status.st_mode))
        return bd_fail(error, BD_CONFLICT, "a file that is not a socket is in the way");
    if (status.st_uid != geteuid())
        return bd_fail(error, BD_CONFLICT, "the socket there belongs to another user");
    return nobody_listens(path) || bd_fail(error, BD_CONFLICT, "the socket there is in use");
}

bool bd_endpoint_bind(void *socket, const char *endpoint, bd_error *error) {
    const char *path = after(endpoint, "ipc://");
    if (path && !may_replace(path, error))
        return false;
    /* libzmq binds addresses and interfaces, but no host names. */
    char numeric[sizeof "tcp://127.0.0.1:65535"];
    const char *port = after(endpoint, "tcp://localhost:");
    if (port)
        snprintf(numeric, sizeof numeric, "tcp://127.0.0.1:%.5s", port);
    int ipv6 = after(endpoint, "tcp://[") != NULL;
    if (zmq_setsockopt(socket, ZMQ_IPV6, &ipv6, sizeof ipv6) == 0 &&
        zmq_bind(socket, port ? numeric : endpoint) == 0)
        return true;
    return bd_fail(error, BD_UNAVAILABLE, "%s",
                   errno == ENODEV ? "the host must be an address or an interface of this machine"
                                   : zmq_strerror(errno));
}
