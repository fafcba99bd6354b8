/* What a client holds. */
#ifndef BD_CLIENT_STATE_H
#define BD_CLIENT_STATE_H

#include "client/exchange.h"

/* Readings as msgpack rows, without the array's header. */
typedef struct {
    bd_buffer rows;
    bd_buffer notes; /* one for each row, to describe its rejection */
    size_t count;
    size_t done; /* the first rows, which are sent or answered for */
} bd_outbox;

struct bayesd_client {
    bd_dialer dialer;
    bd_exchange control;
    bd_link ingest, feed;

    bd_outbox open, in_flight;
    size_t last_look; /* the size of open.rows after the last try at sending them */
    size_t slice;     /* how many rows of in_flight the request in flight holds */
    bool unacknowledged;
    bool small_frames; /* the daemon has refused a large one, or could not say so */
    char producer[48];
    int64_t seq; /* of the last batch that was answered; 0 before the first */
    bayesd_counts counts;
    void (*on_rejection)(void *context, const bayesd_rejection *rejection);
    void *context;

    zmq_msg_t topic, body;
};

/* Flushes, and returns the empty writer for the next request; NULL on failure. */
bd_writer *bd_client_begin(bayesd_client *client);

#endif
