#include "base/courtesy.h"

#include "base/clock.h"

#include <math.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#define PERIOD_S 25e-6

/* After waiting for its core, a thread keeps it for this share of the wait, or a busy machine would starve
 * it. */
#define KEPT_SHARE 0.25

static _Thread_local double next_offer_s = INFINITY; /* steady */

void bd_enter_background(int niceness) {
    /* On Linux, each thread has its own priority. */
    setpriority(PRIO_PROCESS, (id_t)gettid(), getpriority(PRIO_PROCESS, (id_t)getpid()) + niceness);
    next_offer_s = 0;
}

void bd_give_way(void) {
    if (isinf(next_offer_s))
        return;
    double offered_s = bd_steady_seconds();
    if (offered_s < next_offer_s)
        return;
    sched_yield();
    double back_s = bd_steady_seconds();
    next_offer_s = back_s + fmax(PERIOD_S, KEPT_SHARE * (back_s - offered_s));
}
