/* Work that is too slow for the engine's thread. A job owns all that it reads. */
#ifndef BD_ENGINE_JOB_H
#define BD_ENGINE_JOB_H

#include <stdatomic.h>
#include <stddef.h>
#include <sys/queue.h>

/* Each lane has its own workers, so that slow jobs cannot starve quick ones. */
typedef enum { BD_LANE_QUICK, BD_LANE_SLOW, BD_LANES } bd_lane;

typedef struct bd_job bd_job;
struct bd_job {
    STAILQ_ENTRY(bd_job) link; /* the host's, while it holds the job */
    bd_lane lane;
    atomic_bool cancelled;
    void (*run)(bd_job *job);
};

static inline void bd_job_run(bd_job *job) {
    job->run(job);
}

/* Start with STAILQ_INIT(). */
typedef STAILQ_HEAD(bd_job_queue, bd_job) bd_job_queue;

/* NULL where the queue is empty. */
static inline bd_job *bd_job_dequeue(bd_job_queue *queue) {
    bd_job *job = STAILQ_FIRST(queue);
    if (job)
        STAILQ_REMOVE_HEAD(queue, link);
    return job;
}

#endif
