/* The PULL socket: frames to the engine. */
#ifndef BD_DAEMON_INGEST_H
#define BD_DAEMON_INGEST_H

#include "daemon/sockets.h"
#include "engine/engine.h"

typedef struct {
    bd_socket socket;
    zmq_msg_t frame; /* the engine may still be working through it */
} bd_ingest;

bool bd_ingest_open(bd_ingest *ingest, void *context, size_t frame_limit, bd_error *error);

/* Before binding: sizes each sender's queue, so that it fits the memory even with large frames. */
void bd_ingest_fit_queue(bd_ingest *ingest, size_t memory_bytes);

void bd_ingest_close(bd_ingest *ingest);

/* Passes on the next frames, up to about a thousand readings, if the engine takes any. Returns how many. */
size_t bd_ingest_read(bd_ingest *ingest, bd_engine *engine, bd_now now);

#endif
