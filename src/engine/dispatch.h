/* Takes requests through their ops: in order on each connection, and in turn between connections. */
#ifndef BD_ENGINE_DISPATCH_H
#define BD_ENGINE_DISPATCH_H

#include "engine/intake.h"
#include "engine/request.h"

#include <sys/queue.h>

typedef struct bd_connection bd_connection;

typedef struct {
    TAILQ_HEAD(, bd_connection) busy; /* those with a request that has not yet taken effect */
    bd_request_queue unstored;        /* answered once their commit is on disk */
    size_t unstored_count;
    bd_request_queue queries[BD_LANES];
    bd_request *observing; /* the one whose readings are in the intake */
    bd_intake intake;
    size_t count, held_bytes;
} bd_requests;

void bd_requests_init(bd_requests *requests);

/* Answers those that are left with an error. */
void bd_requests_free(bd_engine *engine);

void bd_requests_after_commit(bd_engine *engine);

/* Returns the steady time when there is more to do. */
double bd_requests_work(bd_engine *engine, bd_now now);

/* Starts the `draws` and `plot` requests that have a worker free; in op_query.c. */
void bd_queries_work(bd_engine *engine, bd_now now);

#endif
