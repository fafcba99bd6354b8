/* What the engine refuses to go beyond. */
#ifndef BD_ENGINE_LIMITS_H
#define BD_ENGINE_LIMITS_H

#include <stddef.h>

typedef struct {
    size_t frame_bytes;
    size_t parameters; /* this and the next two: at most BD_MAX_RECORD_ID */
    size_t templates;
    size_t producers;
    size_t queued_fits;   /* `refit`, `draws` and `plot` requests that wait for a worker */
    size_t history_bytes; /* for all parameters together */
} bd_limits;

#define BD_DEFAULT_LIMITS                                                                                    \
    ((bd_limits){.frame_bytes = 64 << 20,                                                                    \
                 .parameters = 20000000,                                                                     \
                 .templates = 10000,                                                                         \
                 .producers = 100000,                                                                        \
                 .queued_fits = 20000,                                                                       \
                 .history_bytes = 32 << 20})

#endif
