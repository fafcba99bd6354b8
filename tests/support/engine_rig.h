/* An engine whose clock, workers, feed and disk are all in the test's hands. JSON is as in daemon.h. */
#ifndef TESTS_SUPPORT_ENGINE_RIG_H
#define TESTS_SUPPORT_ENGINE_RIG_H

#include "engine/engine.h"
#include "support/daemon.h"

enum { RIG_JOBS = 16 };

typedef struct {
    bd_engine *engine;
    bd_now now;
    json_t *replies;  /* in the order given */
    json_t *messages; /* [topic, body] */
    bool feed_full;
    bd_job *jobs[RIG_JOBS]; /* started and not finished, oldest first */
    size_t job_count;
    bd_segment *committing;
    json_t *disk[BD_RECORD_KINDS]; /* bodies by id, as strings of raw bytes */
    size_t records_written;
    bool slow_disk; /* commits wait for engine_rig_commit() */
} engine_rig;

/* A new engine, with what is on the disk of another if that is not NULL. */
engine_rig *engine_rig_new(const engine_rig *stored);
void engine_rig_free(engine_rig *rig);

/* Hands over a request, and gives the engine no further turn. */
void engine_rig_send(engine_rig *rig, uint64_t connection, const char *format, ...) JSON_FORMAT(3);

/* The reply, which must come without a worker's help. */
json_t *engine_rig_ask(engine_rig *rig, const char *format, ...) JSON_FORMAT(2);

/* Hands over an ingest frame, and gives the engine no further turn. */
void engine_rig_push(engine_rig *rig, const char *format, ...) JSON_FORMAT(2);

/* Moves the clock on, then gives turns until the engine has nothing more to do at that time. */
void engine_rig_run(engine_rig *rig, double seconds);

void engine_rig_commit(engine_rig *rig);
void engine_rig_finish_job(engine_rig *rig, size_t index);

/* The bodies that were published on a topic. */
json_t *engine_rig_heard(const engine_rig *rig, const char *topic);

#endif
