#include "daemon/ingest.h"

enum { BYTES_PER_TURN = 128 << 10, FRAME_OVERHEAD_BYTES = 64 };

/* A sender's queue, in frames. The longest holds about a millisecond of small ones, which keeps the engine
 * fed while ZeroMQ's thread waits for a core. Of batches of 1,000 rows, it holds 90 MiB. */
enum { SHORTEST_QUEUE = 4, LONGEST_QUEUE = 1700, LARGE_FRAME_BYTES = 8 << 20 };

bool bd_ingest_open(bd_ingest *ingest, void *context, size_t frame_limit, bd_error *error) {
    zmq_msg_init(&ingest->frame);
    return bd_socket_open(&ingest->socket, context, ZMQ_PULL, frame_limit, error);
}

/* ZeroMQ counts messages, not bytes, and drops the connection whose frame it cannot allocate. */
void bd_ingest_fit_queue(bd_ingest *ingest, size_t memory_bytes) {
    size_t frames = memory_bytes / LARGE_FRAME_BYTES;
    if (frames > LONGEST_QUEUE)
        frames = LONGEST_QUEUE;
    bd_socket_set(&ingest->socket, ZMQ_RCVHWM, frames > SHORTEST_QUEUE ? (int)frames : SHORTEST_QUEUE);
}

void bd_ingest_close(bd_ingest *ingest) {
    if (ingest->socket.zmq)
        zmq_msg_close(&ingest->frame);
    bd_socket_close(&ingest->socket);
}

static void reject_multipart(bd_ingest *ingest, bd_engine *engine, bd_now now) {
    size_t frames = 1;
    while (zmq_msg_more(&ingest->frame) && bd_socket_receive(&ingest->socket, &ingest->frame))
        frames++;
    bd_error cause = {0};
    bd_fail(&cause, BD_BAD_FRAME, "the message has %zu frames; readings go in one", frames);
    bd_engine_reject(engine, &cause, now);
}

size_t bd_ingest_read(bd_ingest *ingest, bd_engine *engine, bd_now now) {
    size_t bytes = 0, frames = 0;
    while (bytes < BYTES_PER_TURN && bd_engine_takes_frames(engine) &&
           bd_socket_receive(&ingest->socket, &ingest->frame)) {
        bd_text frame = bd_frame_bytes(&ingest->frame);
        bytes += frame.size + FRAME_OVERHEAD_BYTES;
        if (zmq_msg_more(&ingest->frame))
            reject_multipart(ingest, engine, now);
        else
            bd_engine_ingest(engine, frame, now);
        frames++;
    }
    return frames;
}
