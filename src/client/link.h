/* One socket to the daemon, which knows whether it is connected and why not. */
#ifndef BD_CLIENT_LINK_H
#define BD_CLIENT_LINK_H

#include "bayesd/client.h"

#include "wire/keys.h"

#include <zmq.h>

/* What a client's links share. */
typedef struct {
    void *context;
    bd_key secret_key, public_key, server_key; /* empty: no CURVE */
    double first_contact_s, timeout_s;
    bool reached;    /* whether any link has ever connected */
    unsigned opened; /* sockets so far, to name their monitors */
    bayesd_error error;
} bd_dialer;

/* Set the first three; release with bd_link_close(). */
typedef struct {
    bd_dialer *dialer;
    int type; /* ZMQ_REQ, ZMQ_PUSH or ZMQ_SUB */
    char *endpoint;
    void *socket, *monitor; /* NULL while closed */
    bool connected;
    bool hung_up; /* something listens there, and ended the last handshake without a reason */
} bd_link;

typedef enum {
    BD_LINK_IDLE, /* the deadline passed, or a signal came */
    BD_LINK_READABLE,
    BD_LINK_UP,
    BD_LINK_DOWN,
    BD_LINK_FAILED,
} bd_link_event;

/* These replace the dialer's error, and return false. */
bool bd_dialer_fail(bd_dialer *dialer, bd_code code, const char *format, ...)
    __attribute__((format(printf, 3, 4), cold));
bool bd_dialer_report(bd_dialer *dialer, const bd_error *error) __attribute__((cold));

/* How long to wait for the daemon, as things stand. */
double bd_dialer_patience(const bd_dialer *dialer);

/* Opens the link if it is closed, and waits for its next event. The deadline is on the steady clock. */
bd_link_event bd_link_wait(bd_link *link, double deadline_s);

/* Takes in the events that have already happened. False where the link failed. */
bool bd_link_refresh(bd_link *link);

/* Waits, for as long as the dialer has patience, until the link is connected. */
bool bd_link_connect(bd_link *link);

/* Fails with the best account of why nothing has come from the daemon. */
bool bd_link_fail_silent(bd_link *link);

/* Only a PUSH link still delivers what it has queued. */
void bd_link_close(bd_link *link);

#endif
