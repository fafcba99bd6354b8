/* Threads that run jobs at low priority, and give them back through a descriptor that can be polled. */
#ifndef BD_DAEMON_WORKERS_H
#define BD_DAEMON_WORKERS_H

#include "base/error.h"
#include "engine/job.h"

#include <stddef.h>

typedef struct bd_workers bd_workers;

/* `wake` is an eventfd, signalled when a job is done. `niceness` is added to the process's own. */
bd_workers *bd_workers_start(size_t threads, int niceness, const char *name, int wake, bd_error *error);

/* Waits for the jobs that were submitted; bd_workers_take() still gives them back. Takes NULL. */
void bd_workers_finish(bd_workers *workers);
void bd_workers_free(bd_workers *workers);

void bd_workers_submit(bd_workers *workers, bd_job *job);

/* A job that is done, or NULL. */
bd_job *bd_workers_take(bd_workers *workers);

#endif
