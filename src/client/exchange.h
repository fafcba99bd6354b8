/* The one request in flight on the control link, from its first sending to its reply. */
#ifndef BD_CLIENT_EXCHANGE_H
#define BD_CLIENT_EXCHANGE_H

#include "client/link.h"
#include "wire/document.h"
#include "wire/writer.h"

/* Set the link and initialise `reply`; release with bd_exchange_free(). */
typedef struct {
    bd_link link;
    bd_writer request;
    zmq_msg_t reply;
    bd_document answer; /* the reply, parsed */
    bool active;        /* from bd_exchange_start() until the outcome is final */
    bool repeatable;    /* it carries a seq, so it may be sent any number of times */
    bool sent;
    bool deferred;    /* the last reply said to try later */
    bool strayed;     /* some request was given up on, and may still be on its way */
    unsigned losses;  /* of the connection */
    double started_s; /* of the present wait; steady, as is the next; NaN after giving up */
    double resend_s;
} bd_exchange;

typedef enum {
    BD_WAITING,
    BD_ANSWERED,
    BD_REFUSED,    /* by a reply, whose error is now the dialer's */
    BD_UNANSWERED, /* a repeatable request stays active, and the next advance takes it up again */
} bd_progress;

/* Starts on what `request` holds, and sends it if the link is up. */
bool bd_exchange_start(bd_exchange *exchange, bool repeatable);

/* Sends, retries and receives. With `wait`, the result is never BD_WAITING. */
bd_progress bd_exchange_advance(bd_exchange *exchange, bool wait);

/* Waits for the outcome, and gives the reply where there is one and `reply` is not NULL. */
bool bd_exchange_finish(bd_exchange *exchange, bayesd_bytes *reply);

/* Copies `code` and `error` from a map of the daemon's. */
void bd_read_refusal(const msgpack_object *map, bayesd_error *error);

void bd_exchange_free(bd_exchange *exchange);

#endif
