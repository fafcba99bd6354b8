/* One HTTP connection's line to the engine. */
#ifndef BD_HTTP_CHANNEL_H
#define BD_HTTP_CHANNEL_H

#include "wire/document.h"
#include "wire/writer.h"

#include <stdatomic.h>

/* Set the first two and zero the rest; release with bd_channel_close(). */
typedef struct {
    void *zmq_context;
    const atomic_bool *stopping;
    void *socket; /* opened by the first request */
} bd_channel;

/* Start from {0}; release with bd_reply_free(), also after a failure. */
typedef struct {
    bd_buffer bytes;
    bd_document document;
} bd_reply;

/* Sends the request, which it frees, and waits. Fails only where no reply came, not where it is a refusal. */
bool bd_channel_ask(bd_channel *channel, bd_writer *request, bd_reply *reply, bd_error *error);

/* The same, but a refusal is a failure too. */
bool bd_channel_require(bd_channel *channel, bd_writer *request, bd_reply *reply, bd_error *error);

/* The same for `stats`. */
bool bd_channel_stats(bd_channel *channel, bd_reply *reply, bd_error *error);

void bd_channel_close(bd_channel *channel);

/* Starts a request in a new writer, and leaves its map open. */
bd_writer bd_channel_request(const char *op);

/* BD_NO_ERROR where the reply is ok. */
bd_code bd_reply_code(const bd_reply *reply);
void bd_reply_free(bd_reply *reply);

/* A walk through all summaries under a prefix, a page at a time. */
typedef struct {
    char prefix[BD_MAX_NAME + 1];
    char after[BD_MAX_NAME + 1]; /* empty before the first page */
    bool finished;
} bd_pager;

/* The next page's summaries, which lie in the reply; NULL after a failure. */
const msgpack_object *bd_pager_next(bd_pager *pager, bd_channel *channel, bd_reply *reply, bd_error *error);

#endif
