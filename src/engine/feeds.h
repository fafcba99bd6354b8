/* Who listens to what, and the `each/`, `bulk/` and `event/` feeds. Nothing is encoded that nobody wants. */
#ifndef BD_ENGINE_FEEDS_H
#define BD_ENGINE_FEEDS_H

#include "engine/parameter.h"
#include "engine/prefixes.h"
#include "wire/update.h"

/* A parameter's `audience` is the feeds' epoch when it was worked out, with these in the low bits. */
enum { BD_HEARS_EACH = 1, BD_HEARS_BULK = 2, BD_HEARS_LATEST = 4, BD_HEARS_ANY = 7 };

typedef enum { BD_FEED_EACH, BD_FEED_LATEST, BD_FEED_EVENT, BD_FEED_BULK, BD_FEEDS } bd_feed_kind;

typedef struct {
    bd_table subscriptions;
    bd_prefix_counts lengths;
    size_t listeners[BD_FEEDS]; /* subscriptions that could match a topic of each feed */
    bool overflowed;            /* a subscription could not be kept, so everything is sent */
    uint32_t epoch;
    bool paused; /* the host has messages queued */

    bd_bulk bulk;
    bd_writer body;
    char topic[BD_MAX_PREFIX + 1];
    size_t topic_size;
    size_t events_sent;
} bd_feeds;

bool bd_feeds_init(bd_feeds *feeds);
void bd_feeds_free(bd_feeds *feeds);

/* Works out a parameter's audience afresh; bd_audience() in core.h caches it. */
void bd_feeds_count_audience(bd_feeds *feeds, bd_parameter *parameter);

/* Tells the audience of a new posterior: after a reading, or after a refit, where `reading` is NULL. */
void bd_feeds_update(bd_engine *engine, bd_parameter *parameter, const bd_reading *reading, double z);
void bd_feeds_flush_bulk(bd_engine *engine);
void bd_feeds_summary(bd_engine *engine, const bd_parameter *parameter, bd_now now);

/* Starts an event; the name may be empty. NULL where nobody listens. Otherwise add the kind's own keys, then
 * give the message to bd_event_send(). */
bd_writer *bd_event_open(bd_engine *engine, const char *kind, bd_text name, bd_now now);
void bd_event_send(bd_engine *engine, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
