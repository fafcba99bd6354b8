/* One admitted request, and the ways to answer it. */
#ifndef BD_HTTP_EXCHANGE_H
#define BD_HTTP_EXCHANGE_H

#include "http/channel.h"
#include "http/hub.h"
#include "wire/ops.h"

#include <microhttpd.h>

typedef struct {
    struct MHD_Connection *connection;
    bd_channel *channel;
    bd_hub *hub;
    bd_role role;
    bd_buffer body;
} bd_exchange;

/* The query's value under the key; {NULL, 0} where there is none. */
bd_text bd_exchange_argument(const bd_exchange *exchange, const char *key);

/* Copies a name, or the start of one, from the query; empty where there is none. */
bool bd_exchange_name(const bd_exchange *exchange, const char *key, char name[BD_MAX_NAME + 1],
                      bd_error *error);

/* Adds the headers that every response has, queues it and lets go of it. NULL closes the connection. */
enum MHD_Result bd_respond(const bd_exchange *exchange, unsigned status, const char *type,
                           struct MHD_Response *response);

/* The engine's reply as JSON, under the status that its code stands for. */
enum MHD_Result bd_respond_reply(const bd_exchange *exchange, const bd_reply *reply);

/* The error in the form of the engine's refusals. */
enum MHD_Result bd_respond_error(const bd_exchange *exchange, const bd_error *error);

/* The same under another status, with one more header unless that is NULL. */
enum MHD_Result bd_respond_refusal(const bd_exchange *exchange, unsigned status, const bd_error *error,
                                   const char *header, const char *value);

/* A body of unknown length, made a piece at a time, no faster than the client reads. */
typedef struct bd_source bd_source;
struct bd_source {
    bd_buffer piece;
    size_t sent; /* of the piece */
    bool last;   /* no piece follows this one */
    /* Appends to the emptied piece. False cuts the response short, visibly to the client. */
    bool (*refill)(bd_source *source);
    void (*release)(bd_source *source);
};

/* Takes the source over. */
enum MHD_Result bd_respond_source(const bd_exchange *exchange, const char *type, bd_source *source);

static inline void bd_append_string(bd_buffer *out, const char *string) {
    bd_buffer_append(out, string, strlen(string));
}

#endif
