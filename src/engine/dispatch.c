#include "engine/core.h"

#include <stdlib.h>

enum { MAX_HELD_REQUESTS = 50000, MAX_HELD_FRAMES = 4 };

struct bd_connection {
    TAILQ_ENTRY(bd_connection) link;
    uint64_t number;
    bd_request_queue requests;
};

static const struct {
    bd_op_fn *run;
    bool changes; /* so it is refused while the disk fails */
} ops[BD_OP_COUNT] = {
    [BD_OP_GET] = {bd_op_get, false},
    [BD_OP_LIST] = {bd_op_list, false},
    [BD_OP_PREDICT] = {bd_op_predict, false},
    [BD_OP_DRAWS] = {bd_op_draws, false},
    [BD_OP_PLOT] = {bd_op_plot, false},
    [BD_OP_HISTORY] = {bd_op_history, false},
    [BD_OP_TEMPLATES] = {bd_op_templates, false},
    [BD_OP_STATS] = {bd_op_stats, false},
    [BD_OP_REFIT] = {bd_op_refit, false},
    [BD_OP_OBSERVE] = {bd_op_observe, true},
    [BD_OP_RETIRE] = {bd_op_retire, true},
    [BD_OP_DEFINE] = {bd_op_define, true},
    [BD_OP_RESET] = {bd_op_reset, true},
    [BD_OP_DELETE] = {bd_op_delete, true},
    [BD_OP_FLUSH] = {bd_op_flush, true},
};

void bd_requests_init(bd_requests *requests) {
    TAILQ_INIT(&requests->busy);
}

void bd_requests_after_commit(bd_engine *engine) {
    const bd_checkpoint *checkpoint = &engine->checkpoint;
    bd_request_queue *unstored = &engine->requests.unstored;
    while (unstored->first && (checkpoint->failure.code || unstored->first->commit <= checkpoint->commits)) {
        bd_request *request = bd_request_dequeue(unstored);
        engine->requests.unstored_count--;
        if (request->commit > checkpoint->commits)
            bd_fail(&request->error, BD_STORAGE,
                    "the change is in memory, and reaches the disk only once that works again: %s",
                    checkpoint->failure.message);
        bd_request_answer(engine, request);
    }
}

/* Where a commit lacks memory, giving some back is the way out. */
static bool storage_refuses(const bd_checkpoint *checkpoint, bd_op op) {
    bool frees_memory = op == BD_OP_DELETE || op == BD_OP_RESET;
    return checkpoint->failure.code && ops[op].changes && !(checkpoint->failure_is_memory && frees_memory);
}

static bd_progress run_op(bd_engine *engine, bd_request *request, bd_now now) {
    const bd_checkpoint *checkpoint = &engine->checkpoint;
    if (!request->error.code && !request->begun && storage_refuses(checkpoint, request->op))
        bd_fail(&request->error, BD_STORAGE, "changes are refused while storage fails: %s",
                checkpoint->failure.message);
    bd_progress progress = request->error.code ? BD_ANSWER : ops[request->op].run(engine, request, now);
    if (progress == BD_HANDED_ON)
        return progress;
    request->begun |= progress == BD_CONTINUE;
    return request->error.code ? BD_ANSWER : progress;
}

static void conclude(bd_engine *engine, bd_request *request, bd_progress progress) {
    if (progress == BD_ANSWER) {
        bd_request_answer(engine, request);
    } else if (progress == BD_ONCE_STORED) {
        request->commit = bd_checkpoint_needed(engine);
        bd_request_enqueue(&engine->requests.unstored, request);
        engine->requests.unstored_count++;
        bd_requests_after_commit(engine);
    }
}

static bd_connection *connection_for(bd_requests *requests, uint64_t number) {
    bd_connection *connection = TAILQ_FIRST(&requests->busy);
    while (connection && connection->number != number)
        connection = TAILQ_NEXT(connection, link);
    if (!connection && (connection = calloc(1, sizeof *connection))) {
        connection->number = number;
        TAILQ_INSERT_TAIL(&requests->busy, connection, link);
    }
    return connection;
}

/* Gives the connection's first request one turn. One that has more to do goes to the back of the line. */
static bd_progress take_turn(bd_engine *engine, bd_connection *connection, bd_now now) {
    bd_request *request = connection->requests.first;
    bd_request *second = request->next; /* the op may move the request to another queue */
    bd_progress progress = run_op(engine, request, now);
    if (progress == BD_BLOCKED)
        return progress;
    if (progress != BD_CONTINUE)
        connection->requests.first = second;
    TAILQ_REMOVE(&engine->requests.busy, connection, link);
    if (connection->requests.first)
        TAILQ_INSERT_TAIL(&engine->requests.busy, connection, link);
    else
        free(connection);
    conclude(engine, request, progress);
    return progress;
}

void bd_engine_request(bd_engine *engine, bd_caller caller, bd_text body, bd_now now) {
    bd_request *request = bd_request_new(caller, body, engine->limits.frame_bytes);
    if (!request) {
        engine->host.reply(engine->host.context, caller.handle, BD_NO_MEMORY_REPLY);
        return;
    }
    engine->requests.count++;
    engine->requests.held_bytes += request->held_bytes;
    bd_connection *connection = connection_for(&engine->requests, caller.connection);
    if (!connection) {
        bd_fail_memory(&request->error);
        bd_request_answer(engine, request);
        return;
    }
    bd_request_enqueue(&connection->requests, request);
    /* A new `observe` must not keep taking the intake from those that wait for it. */
    bool alone = TAILQ_FIRST(&engine->requests.busy) == connection;
    if (connection->requests.first == request && (alone || request->op != BD_OP_OBSERVE))
        take_turn(engine, connection, now);
}

bool bd_engine_takes_requests(const bd_engine *engine) {
    const bd_requests *requests = &engine->requests;
    return requests->count < MAX_HELD_REQUESTS + engine->limits.queued_fits &&
           requests->held_bytes / MAX_HELD_FRAMES < BD_DEFAULT_LIMITS.frame_bytes;
}

double bd_requests_work(bd_engine *engine, bd_now now) {
    bd_connection *connection = TAILQ_FIRST(&engine->requests.busy);
    while (connection) {
        bd_connection *next = TAILQ_NEXT(connection, link);
        if (take_turn(engine, connection, now) != BD_BLOCKED)
            return TAILQ_EMPTY(&engine->requests.busy) ? INFINITY : now.steady_s;
        connection = next;
    }
    return INFINITY;
}

static void refuse_all(bd_engine *engine, bd_request_queue *queue) {
    for (bd_request *request; (request = bd_request_dequeue(queue));) {
        bd_fail(&request->error, BD_UNAVAILABLE, BD_STOPPING_MESSAGE);
        bd_request_answer(engine, request);
    }
}

void bd_requests_free(bd_engine *engine) {
    bd_requests *requests = &engine->requests;
    for (bd_connection *connection = TAILQ_FIRST(&requests->busy), *next; connection; connection = next) {
        next = TAILQ_NEXT(connection, link);
        refuse_all(engine, &connection->requests);
        free(connection);
    }
    refuse_all(engine, &requests->unstored);
    for (size_t lane = 0; lane < BD_LANES; lane++)
        refuse_all(engine, &requests->queries[lane]);
    bd_batch_free(&requests->intake.batch);
}
