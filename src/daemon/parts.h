/* All that a running daemon consists of: put together in order, and taken apart again. */
#ifndef BD_DAEMON_PARTS_H
#define BD_DAEMON_PARTS_H

#include "daemon/committer.h"
#include "daemon/control.h"
#include "daemon/feed.h"
#include "daemon/ingest.h"

typedef struct {
    const bd_options *options;
    int signals; /* a signalfd for SIGINT, SIGTERM and SIGHUP */
    int wake;    /* an eventfd that the threads signal */
    bd_engine *engine;
    bd_committer committer;
    bd_workers *workers[BD_LANES];
    void *context;
    bd_guard *guard;
    bd_ingest ingest;
    bd_feed feed;
    bd_socket control;
    struct bd_http *http;
} bd_parts;

/* Follow it with bd_parts_stop(), also after a failure. The parts must not move in between. */
bool bd_parts_start(bd_parts *parts, const bd_options *options, bd_error *error);
void bd_parts_stop(bd_parts *parts);

/* Gives the engine what the threads have finished. */
void bd_parts_collect(bd_parts *parts, bd_now now);

#endif
