#include "engine/core.h"

/* One job running and one ready, so that a worker does not wait for the engine. */
enum { JOBS_PER_WORKER = 2 };

bd_lane bd_lane_of(const bd_spec *spec) {
    const bd_refitter *refitter = spec->model->refitter;
    return refitter && refitter->is_slow(spec->options) ? BD_LANE_SLOW : BD_LANE_QUICK;
}

bool bd_tasks_have_room(const bd_engine *engine, bd_lane lane) {
    return !engine->stopping && engine->tasks.out_count[lane] < JOBS_PER_WORKER * engine->host.workers;
}

void bd_tasks_start(bd_engine *engine, bd_task *task, bd_lane lane, void (*run)(bd_job *),
                    bd_finish_fn *finish) {
    task->job.lane = lane;
    task->job.run = run;
    task->finish = finish;
    LIST_INSERT_HEAD(&engine->tasks.out, task, link);
    engine->tasks.out_count[lane]++;
    engine->host.start_job(engine->host.context, &task->job);
}

void bd_engine_finish_job(bd_engine *engine, bd_job *job, bd_now now) {
    bd_task *task = (bd_task *)job;
    LIST_REMOVE(task, link);
    engine->tasks.out_count[job->lane]--;
    task->finish(engine, task, now);
}

void bd_tasks_cancel(bd_tasks *tasks) {
    for (bd_task *task = LIST_FIRST(&tasks->out); task; task = LIST_NEXT(task, link))
        atomic_store(&task->job.cancelled, true);
}

bool bd_tasks_admit(bd_engine *engine, bd_request *request) {
    if (engine->tasks.waiting_requests >= engine->limits.queued_fits)
        return bd_fail(&request->error, BD_LIMIT, "the limit of %zu queued fits is reached",
                       engine->limits.queued_fits);
    engine->tasks.waiting_requests++;
    return true;
}

void bd_tasks_answer(bd_engine *engine, bd_request *request) {
    engine->tasks.waiting_requests--;
    bd_request_answer(engine, request);
}
