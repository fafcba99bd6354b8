#include "engine/core.h"

#include <stdlib.h>

/* Requested fits are dated back so far that they go ahead of any backlog, in the order asked. */
#define REQUEST_LEAD_S 1e7
#define RETRY_S 1.0

struct bd_fit_job {
    bd_task task;
    bd_parameter *parameter; /* NULL once the result is unwanted */
    bd_spec *spec;
    void *fit;
    bd_request_queue waiting;
};

static bd_ticket *ticket_of(const bd_parameter *parameter) {
    return (bd_ticket *)((char *)bd_state(parameter) + parameter->spec->state_size);
}

bool bd_refits_reserve(bd_refits *refits, size_t parameters) {
    if (parameters <= refits->heap_capacity)
        return true;
    for (size_t lane = 0; lane < BD_LANES; lane++) {
        bd_parameter **grown =
            realloc(refits->heaps[lane].parameters, 2 * parameters * sizeof(bd_parameter *));
        if (!grown)
            return false;
        refits->heaps[lane].parameters = grown;
    }
    refits->heap_capacity = 2 * parameters;
    return true;
}

void bd_refits_free(bd_refits *refits) {
    for (size_t lane = 0; lane < BD_LANES; lane++)
        free(refits->heaps[lane].parameters);
}

static double due_at(bd_parameter *const *heap, size_t place) {
    return ticket_of(heap[place - 1])->due_s;
}

static void put_at(bd_parameter **heap, size_t place, bd_parameter *parameter) {
    heap[place - 1] = parameter;
    ticket_of(parameter)->heap_place = (uint32_t)place;
}

/* Puts the parameter into the hole at a place, or as far up or down as its due time takes it. */
static void settle(bd_parameter **heap, size_t count, size_t place, bd_parameter *parameter) {
    double due_s = ticket_of(parameter)->due_s;
    for (; place > 1 && due_s < due_at(heap, place / 2); place /= 2)
        put_at(heap, place, heap[place / 2 - 1]);
    for (size_t child = 2 * place; child <= count; place = child, child *= 2) {
        child += child < count && due_at(heap, child + 1) < due_at(heap, child);
        if (due_s <= due_at(heap, child))
            break;
        put_at(heap, place, heap[child - 1]);
    }
    put_at(heap, place, parameter);
}

static void leave_heap(bd_refits *refits, bd_parameter *parameter) {
    bd_ticket *ticket = ticket_of(parameter);
    if (!ticket->heap_place)
        return;
    bd_parameter **heap = refits->heaps[ticket->lane].parameters;
    size_t count = --refits->heaps[ticket->lane].count;
    if (ticket->heap_place <= count)
        settle(heap, count, ticket->heap_place, heap[count]);
    ticket->heap_place = 0;
}

static void enter_heap(bd_refits *refits, bd_parameter *parameter) {
    bd_ticket *ticket = ticket_of(parameter);
    leave_heap(refits, parameter);
    if (!ticket->wanted || ticket->running)
        return;
    ticket->lane = (uint8_t)bd_lane_of(parameter->spec);
    size_t count = ++refits->heaps[ticket->lane].count;
    settle(refits->heaps[ticket->lane].parameters, count, count, parameter);
}

static void want_by(bd_refits *refits, bd_parameter *parameter, double due_s) {
    bd_ticket *ticket = ticket_of(parameter);
    if (ticket->wanted && ticket->due_s <= due_s)
        return;
    ticket->wanted = true;
    ticket->due_s = due_s;
    enter_heap(refits, parameter);
}

void bd_refits_want(bd_engine *engine, bd_parameter *parameter, unsigned effects, bd_now now) {
    double every_s = parameter->spec->model->refitter->every_s(parameter->spec->options);
    if (every_s > 0)
        want_by(&engine->refits, parameter, now.steady_s + (effects & BD_EFFECT_REFIT_NOW ? 0 : every_s));
}

void bd_refits_request(bd_engine *engine, bd_parameter *parameter, bd_request *request, bd_now now) {
    bd_request_enqueue(&ticket_of(parameter)->waiting, request);
    want_by(&engine->refits, parameter, now.steady_s - REQUEST_LEAD_S);
}

bool bd_refits_owed(const bd_parameter *parameter) {
    return ticket_of(parameter)->wanted || ticket_of(parameter)->running;
}

/* Leaves the ticket with nothing but the requests that wait, those of a running fit included. */
static void cancel(bd_refits *refits, bd_parameter *parameter) {
    bd_ticket *ticket = ticket_of(parameter);
    leave_heap(refits, parameter);
    ticket->wanted = false;
    if (!ticket->running)
        return;
    for (bd_request *request; (request = bd_request_dequeue(&ticket->running->waiting));)
        bd_request_enqueue(&ticket->waiting, request);
    atomic_store(&ticket->running->task.job.cancelled, true);
    ticket->running->parameter = NULL;
    ticket->running = NULL;
}

void bd_refits_restart(bd_engine *engine, bd_parameter *parameter, bd_now now) {
    if (!parameter->spec->model->refitter)
        return;
    cancel(&engine->refits, parameter);
    if (ticket_of(parameter)->waiting.first)
        want_by(&engine->refits, parameter, now.steady_s - REQUEST_LEAD_S);
    if (parameter->n > 0)
        bd_refits_want(engine, parameter, BD_EFFECT_REFIT_NOW, now);
}

static void refuse_waiting(bd_engine *engine, bd_request_queue *waiting, bd_code code, const char *cause) {
    for (bd_request *request; (request = bd_request_dequeue(waiting));) {
        bd_fail(&request->error, code, "%s", cause);
        bd_tasks_answer(engine, request);
    }
}

void bd_refits_forget(bd_engine *engine, bd_parameter *parameter) {
    if (!parameter->spec->model->refitter)
        return;
    cancel(&engine->refits, parameter);
    if (engine->stopping)
        refuse_waiting(engine, &ticket_of(parameter)->waiting, BD_UNAVAILABLE, BD_STOPPING_MESSAGE);
    refuse_waiting(engine, &ticket_of(parameter)->waiting, BD_CONFLICT,
                   "the parameter was reset or deleted before its fit had finished");
}

static void run_fit(bd_job *job) {
    bd_fit_job *fit_job = (bd_fit_job *)job;
    fit_job->spec->model->refitter->run(fit_job->fit, &job->cancelled);
}

static void take_result(bd_engine *engine, bd_fit_job *job, bd_now now) {
    bd_parameter *parameter = job->parameter;
    bd_parameter_touch(engine, parameter);
    ticket_of(parameter)->running = NULL;
    unsigned effects = job->spec->model->refitter->finish(job->spec->options, bd_state(parameter), job->fit);
    enter_heap(&engine->refits, parameter);
    if (effects & (BD_EFFECT_REFIT | BD_EFFECT_REFIT_NOW))
        bd_refits_want(engine, parameter, effects, now);
    engine->counts.refits++;
    bd_feeds_update(engine, parameter, NULL, NAN);
    bd_review(engine, parameter, now);
    for (bd_request *request; (request = bd_request_dequeue(&job->waiting));) {
        bd_summary_put(&request->reply, parameter, now.wall_s);
        bd_tasks_answer(engine, request);
    }
}

static void finish_fit(bd_engine *engine, bd_task *task, bd_now now) {
    bd_fit_job *job = (bd_fit_job *)task;
    if (job->parameter && atomic_load(&task->job.cancelled)) { /* by a stop: it stays owed */
        ticket_of(job->parameter)->running = NULL;
        want_by(&engine->refits, job->parameter, now.steady_s);
        refuse_waiting(engine, &job->waiting, BD_UNAVAILABLE, BD_STOPPING_MESSAGE);
    } else if (job->parameter) {
        take_result(engine, job, now);
    }
    job->spec->model->refitter->release(job->fit);
    bd_spec_release(engine, job->spec);
    free(job);
}

static void start_fit(bd_engine *engine, bd_parameter *parameter, bd_now now) {
    bd_ticket *ticket = ticket_of(parameter);
    bd_spec *spec = parameter->spec;
    bd_parameter_touch(engine, parameter);
    leave_heap(&engine->refits, parameter);
    ticket->wanted = false;
    bd_fit_job *job = calloc(1, sizeof *job);
    if (!job || !(job->fit = spec->model->refitter->begin(spec->options, bd_state(parameter)))) {
        free(job);
        refuse_waiting(engine, &ticket->waiting, BD_LIMIT, "out of memory");
        want_by(&engine->refits, parameter, now.steady_s + RETRY_S);
        return;
    }
    job->parameter = parameter;
    job->spec = bd_spec_hold(spec);
    job->waiting = ticket->waiting;
    ticket->waiting = (bd_request_queue){0};
    ticket->running = job;
    bd_tasks_start(engine, &job->task, ticket->lane, run_fit, finish_fit);
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the heap
static size_t count_due(bd_parameter *const *heap, size_t count, size_t place, double now_s) {
    if (place > count || due_at(heap, place) > now_s)
        return 0;
    return 1 + count_due(heap, count, 2 * place, now_s) + count_due(heap, count, 2 * place + 1, now_s);
}

size_t bd_refits_backlog(const bd_refits *refits, bd_now now) {
    size_t backlog = 0;
    for (size_t lane = 0; lane < BD_LANES; lane++)
        backlog += count_due(refits->heaps[lane].parameters, refits->heaps[lane].count, 1, now.steady_s);
    return backlog;
}

double bd_refits_work(bd_engine *engine, bd_now now) {
    double next_s = INFINITY;
    for (bd_lane lane = 0; lane < BD_LANES; lane++) {
        bd_parameter **heap = engine->refits.heaps[lane].parameters;
        while (engine->refits.heaps[lane].count > 0 && bd_tasks_have_room(engine, lane)) {
            if (due_at(heap, 1) > now.steady_s) {
                next_s = bd_earlier(next_s, due_at(heap, 1));
                break;
            }
            start_fit(engine, heap[0], now);
        }
    }
    return next_s;
}
