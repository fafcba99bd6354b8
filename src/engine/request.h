/* A control request on its way from arrival to reply. */
#ifndef BD_ENGINE_REQUEST_H
#define BD_ENGINE_REQUEST_H

#include "engine/parameter.h"
#include "engine/producers.h"
#include "wire/fields.h"

typedef struct bd_request bd_request;

/* Unlike those of sys/queue.h, it starts from zeros and can be moved, as a parameter's ticket needs. */
typedef struct {
    bd_request *first, *last;
} bd_request_queue;

struct bd_request {
    bd_request *next;
    bd_caller caller;
    bd_op op;
    size_t held_bytes;
    bd_buffer spliced;    /* the body without its readings, which are never built into a tree */
    bd_text readings, id; /* as msgpack */
    bd_document document;
    bd_fields fields;
    bd_error error;  /* once set, this is the reply */
    bd_writer reply; /* an open map that says ok already */
    bool begun;      /* its op has been called before */
    uint64_t commit; /* the one that it waits for */

    union {
        struct {
            bd_producer *producer;
            int64_t seq;
        } observe;
        struct {
            bd_text prefix, contains;
            bd_name_copy after; /* the last name looked at */
            bd_name_copy last_listed;
            uint64_t order_needed;
            int64_t room;
            int status;
            bool firing;
        } list;
        struct {
            bd_text name;
            size_t count; /* of draws; 0 for a plot */
            uint64_t seed;
        } query;
    };
};

/* What an op did with a request. An error set on the request is answered at once, whatever this says. */
typedef enum {
    BD_ANSWER,      /* the reply is complete */
    BD_ONCE_STORED, /* the same, but it waits for the disk */
    BD_CONTINUE,    /* call the op again soon */
    BD_BLOCKED,     /* call it again once something else has happened */
    BD_HANDED_ON,   /* someone else will call bd_request_answer() */
} bd_progress;

typedef bd_progress bd_op_fn(bd_engine *engine, bd_request *request, bd_now now);

/* In the files named op_*.c. */
bd_op_fn bd_op_get, bd_op_list, bd_op_predict, bd_op_draws, bd_op_plot, bd_op_history, bd_op_templates,
    bd_op_stats, bd_op_observe, bd_op_retire, bd_op_refit, bd_op_define, bd_op_reset, bd_op_delete,
    bd_op_flush;

/* {"ok": false, "code": "limit", "error": "out of memory"}, for when not even a reply can be built. */
#define BD_NO_MEMORY_REPLY bd_text_of("\203\242ok\302\244code\245limit\245error\255out of memory")

#define BD_STOPPING_MESSAGE "the daemon is stopping"

/* Parses a body as far as its op; a failure is the request's error. NULL: out of memory. */
bd_request *bd_request_new(bd_caller caller, bd_text body, size_t frame_limit);

/* Sends the reply, or the error, and frees the request. */
void bd_request_answer(bd_engine *engine, bd_request *request);

/* Reads the required key `name`. */
bd_text bd_request_name(bd_request *request);

/* Reads `name` as the last key, and finds that parameter. NULL after a failure. */
bd_parameter *bd_request_parameter(bd_engine *engine, bd_request *request);

static inline void bd_request_enqueue(bd_request_queue *queue, bd_request *request) {
    request->next = NULL;
    *(queue->first ? &queue->last->next : &queue->first) = request;
    queue->last = request;
}

static inline bd_request *bd_request_dequeue(bd_request_queue *queue) {
    bd_request *request = queue->first;
    if (request)
        queue->first = request->next;
    return request;
}

#endif
