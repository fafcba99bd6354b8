/* The engine owns every parameter. It has no sockets, threads, clock or globals: one thread calls it with
 * the time, and it answers through its host. Long work is done in slices by bd_engine_work(). */
#ifndef BD_ENGINE_ENGINE_H
#define BD_ENGINE_ENGINE_H

#include "base/clock.h"
#include "base/records.h"
#include "engine/job.h"
#include "engine/limits.h"
#include "wire/document.h"
#include "wire/ops.h"
#include "wire/writer.h"

typedef struct bd_engine bd_engine;

/* None of these may call back into the engine. */
typedef struct {
    void *context;
    /* Called once for each request, with the caller's handle. */
    void (*reply)(void *context, void *handle, bd_text body);
    /* Returns false while it waits for a subscriber; readings then pause until bd_engine_resume(). */
    bool (*publish)(void *context, bd_text topic, bd_text body);
    /* Has bd_job_run() called on some thread, then gives the job to bd_engine_finish_job(). */
    void (*start_job)(void *context, bd_job *job);
    /* Takes the segments, stores them as one transaction, then calls bd_engine_committed(). NULL stores
     * nothing. */
    void (*commit)(void *context, bd_segment *segments);
    void (*log)(void *context, const char *line);
    /* Adds the host's own keys to the reply to `stats`. */
    void (*report)(void *context, bd_writer *stats);
    /* Where commits go, for the reply to `flush`. */
    const char *(*store_path)(void *context);
    size_t workers; /* threads in each lane */
} bd_host;

typedef struct {
    void *handle;
    uint64_t connection; /* requests with the same number take effect in the order given */
    bd_role role;
} bd_caller;

/* NULL: out of memory. */
bd_engine *bd_engine_new(const bd_limits *limits, const bd_host *host);

/* Every job must have come back. Requests that still wait are answered with an error. */
void bd_engine_free(bd_engine *engine);

/* Before anything else: brings back each stored record, in the order of the kinds. */
bool bd_engine_restore(bd_engine *engine, bd_record_kind kind, const bd_record *record, bd_error *error);

/* After the last record, if any. */
void bd_engine_start(bd_engine *engine, bd_now now);

/* Takes an ingest frame, if bd_engine_takes_frames(). The bytes must last until it does so again. */
void bd_engine_ingest(bd_engine *engine, bd_text frame, bd_now now);
bool bd_engine_takes_frames(const bd_engine *engine);

/* Counts, publishes and logs an ingest message that the host could not pass on. */
void bd_engine_reject(bd_engine *engine, const bd_error *cause, bd_now now);

/* Takes a control request; the reply may come at once or later. The bytes must last until it does. */
void bd_engine_request(bd_engine *engine, bd_caller caller, bd_text body, bd_now now);

/* False while so many requests wait that more should stay in their socket. */
bool bd_engine_takes_requests(const bd_engine *engine);

/* `define` without `reset`, for a parameter or a template. With `rehearse` it only says if it would work. */
bool bd_engine_define(bd_engine *engine, bd_text name, const msgpack_object *spec, bool rehearse, bd_now now,
                      bd_error *error);

/* Whether a parameter or template has the name. */
bool bd_engine_knows(bd_engine *engine, bd_text name);

/* Whether the limits allow so many more of each. */
bool bd_engine_has_room(bd_engine *engine, size_t parameters, size_t templates, bd_error *error);

/* Someone subscribed to a topic prefix, or the last subscriber left it. */
void bd_engine_subscribe(bd_engine *engine, bd_text prefix);
void bd_engine_unsubscribe(bd_engine *engine, bd_text prefix);

/* How many different prefixes have a subscriber. */
size_t bd_engine_subscriptions(const bd_engine *engine);

/* The host's queue of feed messages is empty again. */
void bd_engine_resume(bd_engine *engine);

void bd_engine_finish_job(bd_engine *engine, bd_job *job, bd_now now);

/* With NULL, the commit is on disk. With a failure, the host keeps trying and calls again. */
void bd_engine_committed(bd_engine *engine, const bd_error *failure);

/* Why changes cannot reach the disk; NULL while they can. */
const bd_error *bd_engine_storage_failure(const bd_engine *engine);

/* Does one short slice of whatever is due, and sends what `bulk/` has gathered. Call it after every turn
 * of input. Returns the steady time when it is next needed. */
double bd_engine_work(bd_engine *engine, bd_now now);

/* Cancels fits and starts no more; commits at once from now on. */
void bd_engine_stop(bd_engine *engine);

/* After bd_engine_stop(): whether all readings are applied and stored, and all jobs are back. */
bool bd_engine_settled(const bd_engine *engine);

#endif
