/* Work that is too slow for the engine's thread. A job owns all that it reads. */
#ifndef BD_ENGINE_JOB_H
#define BD_ENGINE_JOB_H

#include <stdatomic.h>

/* Each lane has its own workers, so that slow jobs cannot starve quick ones. */
typedef enum { BD_LANE_QUICK, BD_LANE_SLOW, BD_LANES } bd_lane;

typedef struct bd_job bd_job;
struct bd_job {
    bd_job *next; /* the host's, while it holds the job */
    bd_lane lane;
    atomic_bool cancelled;
    void (*run)(bd_job *job);
};

static inline void bd_job_run(bd_job *job) {
    job->run(job);
}

#endif
