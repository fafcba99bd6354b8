/* The C client for bayesd: send readings, make requests, follow the feeds.
 *
 * A client belongs to one thread at a time, and starts no work of its own between calls. A call that returns
 * false has left the cause in bayesd_last_error(). */
#ifndef BAYESD_CLIENT_H
#define BAYESD_CLIENT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef struct bayesd_client bayesd_client;

typedef struct {
    char code[32];     /* one of the protocol's; "unavailable" where no daemon answers */
    char message[512]; /* printable UTF-8 */
} bayesd_error;

/* Bytes that the client owns. They last until the next call that gives bytes of the same kind: a reply, or a
 * feed message. Any call that sends readings also ends a reply. */
typedef struct {
    const char *data;
    size_t size;
} bayesd_bytes;

/* A reading that the daemon refused. The strings last until the callback returns. */
typedef struct {
    uint64_t tag;
    const char *name;
    bayesd_error error;
} bayesd_rejection;

/* Start from {0}, which gives every default. The client copies the strings. */
typedef struct {
    /* Default: $BAYESD_CONTROL, $BAYESD_INGEST and $BAYESD_FEED, else the daemon's own defaults. */
    const char *control, *ingest, *feed;
    /* For CURVE: the files that hold this client's secret key and the daemon's public key.
     * Default: $BAYESD_KEY and $BAYESD_SERVER_KEY. */
    const char *key, *server_key;
    /* How long to wait for the daemon; INFINITY is allowed. Default: 3 s for a daemon that has never been
     * reached, and 60 s for a reply, a restart or a disk to recover. */
    double timeout_s;
    /* Sends readings to the ingest socket: no receipt, no retry, and no word of rejections. */
    bool unacknowledged;
    /* Hears of the first 100 rejections of each batch. It must not call the client. */
    void (*on_rejection)(void *context, const bayesd_rejection *rejection);
    void *context;
} bayesd_options;

/* Connects on first use. `options` and `error` may be NULL. Returns NULL on failure. */
bayesd_client *bayesd_open(const bayesd_options *options, bayesd_error *error);

/* Flushes, then frees the client whatever the outcome. Either argument may be NULL. */
bool bayesd_close(bayesd_client *client, bayesd_error *error);

/* Frees the client without a flush. Pending readings may or may not have been applied. */
void bayesd_abandon(bayesd_client *client);

/* Replaces the wait for a reply, a restart or a disk, as before a long refit. */
void bayesd_set_timeout(bayesd_client *client, double timeout_s);

const bayesd_error *bayesd_last_error(const bayesd_client *client);

/* ---- Readings ---- */

/* A NULL pointer is a key that is not given. */
typedef struct {
    const char *name;
    double value; /* NaN: missing */
    const double *var, *sd, *time, *t, *trials, *exposure;
    const double *x;
    size_t features; /* the length of x */
    uint64_t tag;    /* never sent; it comes back in a rejection */
} bayesd_reading;

typedef struct {
    uint64_t accepted, missing, rejected; /* as acknowledged */
    uint64_t sent;                        /* unacknowledged readings that were handed to the socket */
    uint64_t pending;                     /* added, and not yet in any of the above */
} bayesd_counts;

/* Copies a reading into the open batch, which leaves when it is large enough. Readings are applied once each
 * and in order, through restarts of the daemon. After false, this reading was not added. */
bool bayesd_add(bayesd_client *client, const bayesd_reading *reading);

/* Moves readings along without waiting: takes in a receipt, retries, sends the open batch if its turn has
 * come. Call it now and then while readings are pending and few new ones come. */
bool bayesd_pump(bayesd_client *client);

/* Returns true once every reading added is on disk or rejected. After "unavailable" or "storage" the readings
 * stay pending, and it is safe to flush again; any other refusal counts its batch as rejected. */
bool bayesd_flush(bayesd_client *client);

bayesd_counts bayesd_count(const bayesd_client *client);

/* For a caller that packs its own batches, as msgpack in any ingest shape, and numbers them itself so that it
 * can resume. This copies the batch and sends it. Pack the next, then call bayesd_settle() before any other
 * call that sends. */
bool bayesd_submit(bayesd_client *client, const char *producer, int64_t seq, const void *readings,
                   size_t size);

/* Waits, retrying, for the reply to the submitted batch. A refusal, such as "stale_seq", returns false and
 * gives the reply too; with no reply, its size is 0. */
bool bayesd_settle(bayesd_client *client, bayesd_bytes *reply);

/* ---- Requests ---- */

/* Flushes, sends one msgpack request, once, and waits for the reply. Refusals are as for bayesd_settle().
 * `reply` may be NULL. */
bool bayesd_request(bayesd_client *client, const void *request, size_t size, bayesd_bytes *reply);

/* One key of a request, or one entry of a list, which has no key. An array of them ends with {0}. */
typedef struct bayesd_field {
    enum { BAYESD_END, BAYESD_NUMBER, BAYESD_FLAG, BAYESD_TEXT, BAYESD_MAP, BAYESD_LIST } type;
    const char *key;
    double number; /* for a flag, 0 is false */
    const char *text;
    const struct bayesd_field *fields; /* of a map or a list */
} bayesd_field;

/* The same, with no msgpack to write: the request is `op`, `name` and the fields. Those two may be NULL. */
bool bayesd_ask(bayesd_client *client, const char *op, const char *name, const bayesd_field *fields,
                bayesd_bytes *reply);

/* Defines a parameter or a template, given the keys of its spec. */
bool bayesd_define(bayesd_client *client, const char *name, const bayesd_field *spec);

/* ---- Feeds ---- */

typedef struct {
    bayesd_bytes topic, body;
} bayesd_message;

typedef enum {
    BAYESD_MESSAGE,
    BAYESD_NOTHING,      /* the time ran out, or a signal came */
    BAYESD_DISCONNECTED, /* the daemon went away; the subscriptions resume when it is back */
    BAYESD_FAILED,
} bayesd_received;

/* Adds a topic prefix, such as "latest/boiler/". */
bool bayesd_subscribe(bayesd_client *client, const char *topic);

bayesd_received bayesd_receive(bayesd_client *client, double timeout_s, bayesd_message *message);

/* ---- Reading a reply or a feed message's body ---- */

/* The number under a key, or entry `index` of the array there. NaN where there is none. */
double bayesd_number(bayesd_bytes map, const char *key, size_t index);

/* The string under a key, such as "status". It points into the map, and has no terminator. Its size is 0
 * where there is none. */
bayesd_bytes bayesd_text(bayesd_bytes map, const char *key);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
