#include "http/listener.h"

#include "http/access.h"

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

static bool is_port(const char *text) {
    char *end = NULL;
    long port = strtol(text, &end, 10);
    return !*end && port > 0 && port <= UINT16_MAX;
}

static bool is_loopback(const struct sockaddr *address) {
    if (address->sa_family == AF_INET6)
        return IN6_IS_ADDR_LOOPBACK(&((const struct sockaddr_in6 *)address)->sin6_addr);
    return ntohl(((const struct sockaddr_in *)address)->sin_addr.s_addr) >> IN_CLASSA_NSHIFT ==
           IN_LOOPBACKNET;
}

/* A name such as localhost may have both kinds of address, and more clients reach the IPv4 one. */
static const struct addrinfo *prefer_ipv4(const struct addrinfo *found) {
    for (const struct addrinfo *each = found; each; each = each->ai_next)
        if (each->ai_family == AF_INET)
            return each;
    return found;
}

bool bd_http_resolve(bd_http_address *address, const char *text, bool loopback_only, bd_error *error) {
    const char *port = bd_split_address(text, address->host);
    if (!port || !address->host[0] || !is_port(port))
        return bd_fail(error, BD_BAD_REQUEST, "--http takes HOST:PORT or off, not \"%s\"", text);
    struct addrinfo *found = NULL;
    struct addrinfo wanted = {.ai_flags = AI_PASSIVE, .ai_socktype = SOCK_STREAM};
    int failure = getaddrinfo(strcmp(address->host, "*") == 0 ? NULL : address->host, port, &wanted, &found);
    if (failure)
        return bd_fail(error, BD_UNAVAILABLE, "--http %s: %s", text, gai_strerror(failure));
    const struct addrinfo *chosen = prefer_ipv4(found);
    bool allowed = !loopback_only || is_loopback(chosen->ai_addr);
    address->text = text;
    address->size = chosen->ai_addrlen;
    memcpy(&address->socket, chosen->ai_addr, chosen->ai_addrlen);
    freeaddrinfo(found);
    return allowed ||
           bd_fail(error, BD_FORBIDDEN,
                   "--http %s is open to other machines, so it needs --tokens FILE (or --insecure)", text);
}

int bd_http_listen(const bd_http_address *address, bd_error *error) {
    int listener = socket(address->socket.ss_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    int on = 1;
    if (listener >= 0 && setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
        bind(listener, (const struct sockaddr *)&address->socket, address->size) == 0 &&
        listen(listener, SOMAXCONN) == 0)
        return listener;
    bd_fail(error, BD_UNAVAILABLE,
            "cannot listen on %s: %s; choose another address with --http, or --http off", address->text,
            strerror(errno));
    if (listener >= 0)
        close(listener);
    return -1;
}
