/* Takes a request from its headers to its handler: what exists, who may ask, and how much they may send. */
#ifndef BD_HTTP_ROUTER_H
#define BD_HTTP_ROUTER_H

#include "http/access.h"
#include "http/routes.h"

/* What all connections share. */
typedef struct {
    bd_access access;
    size_t body_bytes;
    atomic_size_t large_body_bytes; /* held by all requests together */
} bd_router;

/* One connection's request. Set the exchange's connection, channel and hub, and zero the rest. */
typedef struct {
    bd_exchange exchange;
    const struct bd_route *route; /* NULL for a file of the dashboard */
    size_t large_body_bytes;      /* this request's share */
    struct {
        unsigned status; /* 0: none */
        bd_error error;
        const char *header, *value;
    } refusal;
} bd_inquiry;

/* Looks at the headers. False where the answer is known, and should not wait for a body. */
bool bd_router_begin(bd_router *router, bd_inquiry *inquiry, const char *method, const char *path);
void bd_router_receive(bd_router *router, bd_inquiry *inquiry, bd_text part);
enum MHD_Result bd_router_answer(bd_inquiry *inquiry, const char *path);

/* Frees what the request held, however it ended. */
void bd_router_end(bd_router *router, bd_inquiry *inquiry);

#endif
