#include "engine/local.h"

#include <stdlib.h>

struct bd_local {
    bd_engine *engine;
    bd_job_queue jobs;
    bd_buffer reply;
    bool answered;
};

static void keep_reply(void *context, void *handle, bd_text body) {
    (void)handle;
    bd_local *local = context;
    bd_buffer_clear(&local->reply);
    bd_buffer_append(&local->reply, body.data, body.size);
    local->answered = true;
}

static bool drop_message(void *context, bd_text topic, bd_text body) {
    (void)context, (void)topic, (void)body;
    return true;
}

static void keep_job(void *context, bd_job *job) {
    bd_local *local = context;
    STAILQ_INSERT_TAIL(&local->jobs, job, link);
}

static void run_jobs(bd_local *local, bd_now now) {
    for (bd_job *job; (job = bd_job_dequeue(&local->jobs));) {
        bd_job_run(job);
        bd_engine_finish_job(local->engine, job, now);
    }
}

bd_local *bd_local_new(void) {
    bd_local *local = calloc(1, sizeof *local);
    if (!local)
        return NULL;
    STAILQ_INIT(&local->jobs);
    bd_host host = {
        .context = local, .reply = keep_reply, .publish = drop_message, .start_job = keep_job, .workers = 1};
    local->engine = bd_engine_new(&BD_DEFAULT_LIMITS, &host);
    if (local->engine)
        return local;
    free(local);
    return NULL;
}

void bd_local_free(bd_local *local) {
    if (!local)
        return;
    bd_engine_stop(local->engine);
    run_jobs(local, (bd_now){0});
    bd_engine_free(local->engine);
    bd_buffer_free(&local->reply);
    free(local);
}

bd_text bd_local_request(bd_local *local, bd_text request, double wall_s) {
    bd_now now = {.wall_s = wall_s, .steady_s = wall_s};
    local->answered = false;
    bd_engine_request(local->engine, (bd_caller){.role = BD_ROLE_ADMIN}, request, now);
    do {
        bd_engine_work(local->engine, now);
        run_jobs(local, now);
    } while (!local->answered);
    return (bd_text){local->reply.data, local->reply.size};
}

bd_engine *bd_local_engine(bd_local *local) {
    return local->engine;
}
