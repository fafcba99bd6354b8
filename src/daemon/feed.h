/* The XPUB socket, and patience with its subscribers.
 *
 * Messages are held here to the end of a turn and sent in a burst, which wakes ZeroMQ's thread far less
 * often. When a subscriber's queue is full, they stay held and readings pause. If it makes no room within the
 * wait, one message is sent regardless: ZeroMQ then sets that subscriber aside, alone, until it has read half
 * of its queue. */
#ifndef BD_DAEMON_FEED_H
#define BD_DAEMON_FEED_H

#include "daemon/sockets.h"
#include "engine/engine.h"

/* Start from {0}. */
typedef struct {
    bd_socket socket;
    double wait_s;
    bd_buffer held;   /* records, as in records.h, whose id is the size of the topic that starts the body */
    size_t held_sent; /* bytes */
    double give_up_s; /* steady; 0 until the wait for the first held message has begun */
    double gather_start_s, gather_end_s; /* steady; the end is 0 unless messages are being gathered */
    bool paused_engine;
    uint64_t overruns;
} bd_feed;

bool bd_feed_open(bd_feed *feed, void *context, double wait_s, bd_error *error);
void bd_feed_close(bd_feed *feed);

/* Returns false while a subscriber is being waited for. */
bool bd_feed_publish(bd_feed *feed, bd_text topic, bd_text body);

/* Follows a turn that took so many ingest frames. In a flood, subscribers who share out the topics would each
 * cost a TCP write for a few updates, so bursts are then gathered over several turns. */
void bd_feed_gather(bd_feed *feed, const bd_engine *engine, size_t frames, bd_now now);

/* Sends what is held, as far as there is room, unless it is being gathered. */
void bd_feed_send(bd_feed *feed);

static inline bool bd_feed_holds(const bd_feed *feed) {
    return feed->held.size > 0;
}

/* Whether a subscriber is being waited for. */
static inline bool bd_feed_waits(const bd_feed *feed) {
    return feed->give_up_s != 0;
}

/* Ends that wait, and begins no other. */
static inline void bd_feed_stop_waiting(bd_feed *feed) {
    feed->wait_s = feed->give_up_s = 0;
}

/* Passes subscriptions on and sends what is held. Returns the steady time when there is more to do. */
double bd_feed_work(bd_feed *feed, bd_engine *engine, bd_now now);

#endif
