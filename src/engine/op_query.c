/* `draws` and `plot`, which a worker answers from a copy of the parameter's state. */
#include "engine/core.h"

#include <stdlib.h>

enum { DEFAULT_DRAWS = 1000, MAX_DRAWS = 100000, MAX_DRAWN_NUMBERS = 1000000 };

typedef struct {
    bd_task task;
    bd_request *request; /* the worker's until the job is back */
    bd_spec *spec;
    bd_buffer saved_state;
    double time_s;
} query_job;

static void put_draws(query_job *job, void *state) {
    bd_request *request = job->request;
    const bd_spec *spec = job->spec;
    size_t count = request->query.count;
    double *draws = malloc(count * spec->components * sizeof *draws);
    bd_random random = {request->query.seed};
    if (!draws) {
        bd_fail_memory(&request->error);
    } else if (spec->model->draw(spec->options, state, job->time_s, &random, count, draws,
                                 &job->task.job.cancelled, &request->error)) {
        bd_put_array(&request->reply, "draws");
        for (size_t i = 0; i < count; i++) {
            if (spec->model->components)
                bd_put_numbers(&request->reply, NULL, draws + i * spec->components, spec->components);
            else
                bd_put_number(&request->reply, NULL, draws[i]);
        }
        bd_put_end(&request->reply);
    }
    free(draws);
}

static void run_query(bd_job *generic) {
    query_job *job = (query_job *)generic;
    const bd_spec *spec = job->spec;
    void *state = calloc(1, spec->state_size);
    if (!state) {
        bd_fail_memory(&job->request->error);
        return;
    }
    bd_spec_init_state(spec, state);
    bd_codec loader = bd_codec_loader(job->saved_state.data, job->saved_state.size);
    spec->model->transfer(spec->options, state, &loader);
    if (loader.failed || job->saved_state.failed)
        bd_fail_memory(&job->request->error);
    else if (job->request->query.count > 0)
        put_draws(job, state);
    else if (spec->model->plot)
        spec->model->plot(spec->options, state, &job->request->reply, &generic->cancelled);
    bd_spec_release_state(spec, state);
    free(state);
}

static void finish_query(bd_engine *engine, bd_task *task, bd_now now) {
    (void)now;
    query_job *job = (query_job *)task;
    if (atomic_load(&task->job.cancelled))
        bd_fail(&job->request->error, BD_UNAVAILABLE, BD_STOPPING_MESSAGE);
    bd_tasks_answer(engine, job->request);
    bd_spec_release(engine, job->spec);
    bd_buffer_free(&job->saved_state);
    free(job);
}

static bool start_query(bd_engine *engine, bd_request *request, bd_lane lane, bd_now now) {
    bd_parameter *parameter = bd_parameter_find(engine, request->query.name, &request->error);
    if (!parameter)
        return false;
    bd_spec *spec = parameter->spec;
    if (request->query.count * spec->components > MAX_DRAWN_NUMBERS)
        return bd_fail(&request->error, BD_LIMIT, "count times the %zu components is over the limit of %d",
                       spec->components, MAX_DRAWN_NUMBERS);
    query_job *job = calloc(1, sizeof *job);
    if (!job)
        return bd_fail_memory(&request->error);
    job->request = request;
    job->spec = bd_spec_hold(spec);
    job->time_s = now.wall_s;
    bd_codec saver = bd_codec_saver(&job->saved_state);
    spec->model->transfer(spec->options, bd_state(parameter), &saver);
    bd_tasks_start(engine, &job->task, lane, run_query, finish_query);
    return true;
}

void bd_queries_work(bd_engine *engine, bd_now now) {
    for (bd_lane lane = 0; lane < BD_LANES; lane++) {
        bd_request_queue *queue = &engine->requests.queries[lane];
        while (queue->first && bd_tasks_have_room(engine, lane)) {
            bd_request *request = bd_request_dequeue(queue);
            if (!start_query(engine, request, lane, now))
                bd_tasks_answer(engine, request);
        }
    }
}

static bd_progress enqueue(bd_engine *engine, bd_request *request, bd_now now) {
    const bd_parameter *parameter = bd_request_parameter(engine, request);
    if (!parameter || !bd_tasks_admit(engine, request))
        return BD_ANSWER;
    request->query.name = bd_request_name(request);
    bd_request_enqueue(&engine->requests.queries[bd_lane_of(parameter->spec)], request);
    bd_queries_work(engine, now); /* before the connection's next request can change the parameter */
    return BD_HANDED_ON;
}

bd_progress bd_op_draws(bd_engine *engine, bd_request *request, bd_now now) {
    int64_t any_seed = (int64_t)(bd_random_bits(&engine->random) >> 1);
    request->query.count = (size_t)bd_field_integer(&request->fields, "count", 1, MAX_DRAWS, DEFAULT_DRAWS);
    request->query.seed = (uint64_t)bd_field_integer(&request->fields, "seed", 0, INT64_MAX, any_seed);
    return enqueue(engine, request, now);
}

bd_progress bd_op_plot(bd_engine *engine, bd_request *request, bd_now now) {
    return enqueue(engine, request, now);
}
