#include "daemon/workers.h"

#include "base/courtesy.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>

/* An eighth of the default, for the sake of limits on address space. */
enum { STACK_BYTES = 1 << 20 };

struct bd_workers {
    int niceness, wake;
    pthread_mutex_t lock;
    pthread_cond_t submitted;
    bd_job_queue waiting, done;
    bool finishing;
    size_t thread_count;
    pthread_t threads[];
};

/* NULL once there will be no more. */
static bd_job *await_job(bd_workers *workers) {
    pthread_mutex_lock(&workers->lock);
    while (STAILQ_EMPTY(&workers->waiting) && !workers->finishing)
        pthread_cond_wait(&workers->submitted, &workers->lock);
    bd_job *job = bd_job_dequeue(&workers->waiting);
    pthread_mutex_unlock(&workers->lock);
    return job;
}

static void *work(void *argument) {
    bd_workers *workers = argument;
    bd_enter_background(workers->niceness);
    for (bd_job *job; (job = await_job(workers));) {
        bd_job_run(job);
        pthread_mutex_lock(&workers->lock);
        STAILQ_INSERT_TAIL(&workers->done, job, link);
        pthread_mutex_unlock(&workers->lock);
        eventfd_write(workers->wake, 1);
    }
    return NULL;
}

bd_workers *bd_workers_start(size_t threads, int niceness, const char *name, int wake, bd_error *error) {
    bd_workers *workers = calloc(1, sizeof *workers + threads * sizeof *workers->threads);
    if (!workers) {
        bd_fail_memory(error);
        return NULL;
    }
    workers->niceness = niceness;
    workers->wake = wake;
    STAILQ_INIT(&workers->waiting);
    STAILQ_INIT(&workers->done);
    pthread_mutex_init(&workers->lock, NULL);
    pthread_cond_init(&workers->submitted, NULL);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    int failure = 0;
    while (workers->thread_count < threads &&
           !(failure = pthread_create(&workers->threads[workers->thread_count], &attributes, work, workers)))
        pthread_setname_np(workers->threads[workers->thread_count++], name);
    pthread_attr_destroy(&attributes);
    if (!failure)
        return workers;
    bd_fail(error, BD_UNAVAILABLE, "cannot start a thread: %s", strerror(failure));
    bd_workers_free(workers);
    return NULL;
}

void bd_workers_finish(bd_workers *workers) {
    if (!workers)
        return;
    pthread_mutex_lock(&workers->lock);
    workers->finishing = true;
    pthread_cond_broadcast(&workers->submitted);
    pthread_mutex_unlock(&workers->lock);
    while (workers->thread_count > 0)
        pthread_join(workers->threads[--workers->thread_count], NULL);
}

void bd_workers_free(bd_workers *workers) {
    if (!workers)
        return;
    bd_workers_finish(workers);
    pthread_cond_destroy(&workers->submitted);
    pthread_mutex_destroy(&workers->lock);
    free(workers);
}

void bd_workers_submit(bd_workers *workers, bd_job *job) {
    pthread_mutex_lock(&workers->lock);
    STAILQ_INSERT_TAIL(&workers->waiting, job, link);
    pthread_mutex_unlock(&workers->lock);
    pthread_cond_signal(&workers->submitted);
}

bd_job *bd_workers_take(bd_workers *workers) {
    pthread_mutex_lock(&workers->lock);
    bd_job *job = bd_job_dequeue(&workers->done);
    pthread_mutex_unlock(&workers->lock);
    return job;
}
