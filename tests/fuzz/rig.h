/* An engine under a host that checks it: every request gets one reply, all that goes out is well-formed,
 * and all that was stored loads again. A broken promise aborts. */
#ifndef TESTS_FUZZ_RIG_H
#define TESTS_FUZZ_RIG_H

#include "engine/engine.h"

/* Parts an input into pieces. msgpack never uses its first byte. */
#define SEPARATOR "\xc1SEP"

typedef struct {
    bd_record_kind kind;
    bd_record record;
} stored_record;

typedef struct {
    bd_engine *engine;
    bd_now now;
    bd_job_queue jobs;
    bool committing, waiting;
    bd_segment *segments; /* all that were committed */
    bd_buffer store;      /* stored_record entries that point into them, by kind and id */
    bd_buffer reply;
} fuzz_rig;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Every feed is subscribed to. The rig must not move until it is closed. */
void rig_open(fuzz_rig *rig);

/* Stops the engine, so that `store` is complete. */
void rig_stop(fuzz_rig *rig);

void rig_check_restart(fuzz_rig *rig);
void rig_close(fuzz_rig *rig);

void rig_ingest(fuzz_rig *rig, bd_text frame);

/* Returns whether the reply is `ok`. */
bool rig_request(fuzz_rig *rig, bd_text body);
double rig_reply_number(const fuzz_rig *rig, const char *key);

void rig_pass_time(fuzz_rig *rig, double seconds);

/* Takes the next piece off the input, as an allocation of exactly its size for the caller to free(), so that
 * ASan sees a read past its end. False at the end. */
bool next_piece(bd_text *input, bd_text *piece);

/* Writes JSON, formatted as by printf and with ' for ", as msgpack. It lasts until the next call. */
bd_text packed_json(const char *format, ...) __attribute__((format(printf, 1, 2)));

void require(bool promise, const char *broken);

#endif
