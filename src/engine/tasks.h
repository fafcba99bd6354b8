/* The engine's side of the workers: the jobs that are out, and the requests that wait for one. */
#ifndef BD_ENGINE_TASKS_H
#define BD_ENGINE_TASKS_H

#include "engine/request.h"
#include "engine/spec.h"

#include <sys/queue.h>

typedef struct bd_task bd_task;

/* On the engine's thread, once the job is back. It frees the task. */
typedef void bd_finish_fn(bd_engine *engine, bd_task *task, bd_now now);

/* The first member of each kind of job. */
struct bd_task {
    bd_job job;
    bd_finish_fn *finish;
    LIST_ENTRY(bd_task) link;
};

/* Start from {0}. */
typedef struct {
    LIST_HEAD(, bd_task) out;
    size_t out_count[BD_LANES];
    size_t waiting_requests;
} bd_tasks;

bd_lane bd_lane_of(const bd_spec *spec);
bool bd_tasks_have_room(const bd_engine *engine, bd_lane lane);
void bd_tasks_start(bd_engine *engine, bd_task *task, bd_lane lane, void (*run)(bd_job *),
                    bd_finish_fn *finish);
void bd_tasks_cancel(bd_tasks *tasks);

/* Counts a request as waiting for a worker, or fails it with `limit`. bd_tasks_answer() ends the wait. */
bool bd_tasks_admit(bd_engine *engine, bd_request *request);
void bd_tasks_answer(bd_engine *engine, bd_request *request);

#endif
