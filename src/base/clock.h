/* The two clocks. No estimate or schedule reads them: the engine and the models are told the time. */
#ifndef BD_BASE_CLOCK_H
#define BD_BASE_CLOCK_H

#include <time.h>

typedef struct {
    double wall_s;   /* Unix time, for readings */
    double steady_s; /* never steps, for timers */
} bd_now;

static inline double bd_read_clock(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static inline double bd_wall_seconds(void) {
    return bd_read_clock(CLOCK_REALTIME);
}

static inline double bd_steady_seconds(void) {
    return bd_read_clock(CLOCK_MONOTONIC);
}

static inline bd_now bd_read_now(void) {
    return (bd_now){bd_wall_seconds(), bd_steady_seconds()};
}

#endif
