#include "client/link.h"

#include "base/clock.h"
#include "base/text.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

enum {
    RECONNECT_MS = 50,
    KEEPALIVE_S = 10,
    QUEUED_PUSHES = 64,
    MONITORED = ZMQ_EVENT_HANDSHAKE_SUCCEEDED | ZMQ_EVENT_DISCONNECTED | ZMQ_EVENT_HANDSHAKE_FAILED_AUTH |
                ZMQ_EVENT_HANDSHAKE_FAILED_PROTOCOL,
};

bool bd_dialer_fail(bd_dialer *dialer, bd_code code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(dialer->error.message, sizeof dialer->error.message, format, arguments);
    va_end(arguments);
    bd_make_printable(dialer->error.message);
    snprintf(dialer->error.code, sizeof dialer->error.code, "%s", bd_code_name(code));
    return false;
}

bool bd_dialer_report(bd_dialer *dialer, const bd_error *error) {
    return bd_dialer_fail(dialer, error->code, "%s", error->message);
}

double bd_dialer_patience(const bd_dialer *dialer) {
    return dialer->reached ? dialer->timeout_s : dialer->first_contact_s;
}

static int milliseconds(double seconds) {
    return (int)fmin(fmax(ceil(seconds * 1e3), 0), INT_MAX);
}

static bool set(void *socket, int option, int value) {
    return zmq_setsockopt(socket, option, &value, sizeof value) == 0;
}

static bool set_key(void *socket, int option, const bd_key *key) {
    return zmq_setsockopt(socket, option, key->z85, sizeof key->z85) == 0;
}

static bool configure(bd_link *link) {
    const bd_dialer *dialer = link->dialer;
    void *socket = link->socket;
    /* TCP keepalive notices a dead host. ZeroMQ's heartbeats would also cut a link that is merely full. */
    bool ok = set(socket, ZMQ_LINGER, 0) && set(socket, ZMQ_RECONNECT_IVL, RECONNECT_MS) &&
              set(socket, ZMQ_IPV6, strchr(link->endpoint, '[') != NULL) &&
              set(socket, ZMQ_TCP_KEEPALIVE, 1) && set(socket, ZMQ_TCP_KEEPALIVE_IDLE, KEEPALIVE_S) &&
              set(socket, ZMQ_TCP_KEEPALIVE_INTVL, KEEPALIVE_S);
    if (link->type == ZMQ_PUSH)
        ok = ok && set(socket, ZMQ_SNDHWM, QUEUED_PUSHES) &&
             set(socket, ZMQ_SNDTIMEO, milliseconds(dialer->timeout_s)) &&
             set(socket, ZMQ_LINGER, milliseconds(dialer->timeout_s));
    /* All that it sends is subscriptions, and ZeroMQ silently drops those that do not fit its queue. */
    if (link->type == ZMQ_SUB)
        ok = ok && set(socket, ZMQ_SNDHWM, 0);
    if (*dialer->secret_key.z85)
        ok = ok && set_key(socket, ZMQ_CURVE_SERVERKEY, &dialer->server_key) &&
             set_key(socket, ZMQ_CURVE_PUBLICKEY, &dialer->public_key) &&
             set_key(socket, ZMQ_CURVE_SECRETKEY, &dialer->secret_key);
    return ok;
}

static bool start_monitor(bd_link *link) {
    char address[32];
    snprintf(address, sizeof address, "inproc://monitor%u", link->dialer->opened++);
    link->monitor = zmq_socket(link->dialer->context, ZMQ_PAIR);
    /* No limit on the queue: a full one would block ZeroMQ's own thread. */
    return link->monitor && set(link->monitor, ZMQ_RCVHWM, 0) && set(link->monitor, ZMQ_LINGER, 0) &&
           zmq_socket_monitor(link->socket, address, MONITORED) == 0 &&
           zmq_connect(link->monitor, address) == 0;
}

static bool open_link(bd_link *link) {
    link->socket = zmq_socket(link->dialer->context, link->type);
    if (link->socket && configure(link) && start_monitor(link) &&
        zmq_connect(link->socket, link->endpoint) == 0)
        return true;
    bd_dialer_fail(link->dialer, BD_BAD_REQUEST,
                   "cannot connect to \"%s\": %s (an endpoint is tcp://HOST:PORT or ipc://PATH)",
                   link->endpoint, zmq_strerror(errno));
    bd_link_close(link);
    return false;
}

void bd_link_close(bd_link *link) {
    if (link->socket) {
        zmq_socket_monitor(link->socket, NULL, 0);
        zmq_close(link->socket);
    }
    if (link->monitor)
        zmq_close(link->monitor);
    link->socket = link->monitor = NULL;
    link->connected = false;
}

static const char *handshake_advice(const bd_link *link) {
    return *link->dialer->secret_key.z85
               ? "check the endpoint and the server key, and that the daemon uses keys"
               : "check the endpoint; a daemon that uses keys needs a key and a server key from its clients";
}

static bd_link_event fail_handshake(bd_link *link, uint16_t event) {
    if (event == ZMQ_EVENT_HANDSHAKE_FAILED_AUTH)
        bd_dialer_fail(link->dialer, BD_FORBIDDEN, "the daemon at %s does not allow the key %s",
                       link->endpoint, link->dialer->public_key.z85);
    else
        bd_dialer_fail(link->dialer, BD_FORBIDDEN, "the handshake with %s failed: %s", link->endpoint,
                       handshake_advice(link));
    bd_link_close(link);
    return BD_LINK_FAILED;
}

/* An event is two frames: its number and a detail, then the address. */
static bd_link_event take_event(bd_link *link) {
    uint16_t event = 0;
    if (zmq_recv(link->monitor, &event, sizeof event, ZMQ_DONTWAIT) < 0)
        return BD_LINK_IDLE;
    zmq_recv(link->monitor, NULL, 0, ZMQ_DONTWAIT);
    if (event != ZMQ_EVENT_HANDSHAKE_SUCCEEDED && event != ZMQ_EVENT_DISCONNECTED)
        return fail_handshake(link, event);
    link->hung_up = event == ZMQ_EVENT_DISCONNECTED && !link->connected;
    link->connected = event == ZMQ_EVENT_HANDSHAKE_SUCCEEDED;
    link->dialer->reached |= link->connected;
    return link->connected ? BD_LINK_UP : BD_LINK_DOWN;
}

static bd_link_event wait_for(bd_link *link, short socket_events, double deadline_s) {
    if (!link->socket && !open_link(link))
        return BD_LINK_FAILED;
    zmq_pollitem_t items[] = {{.socket = link->socket, .events = socket_events},
                              {.socket = link->monitor, .events = ZMQ_POLLIN}};
    if (zmq_poll(items, 2, milliseconds(deadline_s - bd_steady_seconds())) <= 0)
        return BD_LINK_IDLE;
    return items[0].revents ? BD_LINK_READABLE : take_event(link);
}

bd_link_event bd_link_wait(bd_link *link, double deadline_s) {
    return wait_for(link, ZMQ_POLLIN, deadline_s);
}

bool bd_link_refresh(bd_link *link) {
    bd_link_event event = BD_LINK_UP;
    while (event == BD_LINK_UP || event == BD_LINK_DOWN)
        event = wait_for(link, 0, 0);
    return event != BD_LINK_FAILED;
}

bool bd_link_connect(bd_link *link) {
    double deadline_s = bd_steady_seconds() + bd_dialer_patience(link->dialer);
    if (!bd_link_refresh(link))
        return false;
    while (!link->connected) {
        if (bd_steady_seconds() >= deadline_s)
            return bd_link_fail_silent(link);
        if (wait_for(link, 0, deadline_s) == BD_LINK_FAILED)
            return false;
    }
    return true;
}

bool bd_link_fail_silent(bd_link *link) {
    bd_dialer *dialer = link->dialer;
    if (link->connected)
        return bd_dialer_fail(dialer, BD_UNAVAILABLE, "the daemon at %s has not answered in %g s",
                              link->endpoint, dialer->timeout_s);
    if (link->hung_up)
        return bd_dialer_fail(dialer, BD_UNAVAILABLE, "%s hangs up during the handshake: %s", link->endpoint,
                              handshake_advice(link));
    return bd_dialer_fail(dialer, BD_UNAVAILABLE, "no daemon answers at %s after %g s; is bayesd running?",
                          link->endpoint, bd_dialer_patience(dialer));
}
