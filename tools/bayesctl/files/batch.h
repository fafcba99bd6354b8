/* A run of a file's readings, packed as columns. */
#ifndef BAYESCTL_FILES_BATCH_H
#define BAYESCTL_FILES_BATCH_H

#include "bayesctl/files/reader.h"

/* Start from {0}; release with batch_free(). */
typedef struct {
    bd_buffer columns[ROLE_COUNT];
    bd_buffer lines; /* a uint64_t for each reading */
    size_t count;
} file_batch;

/* Replaces the contents with the reader's next readings, as many as fit a frame; none at the end. Where the
 * reader fails, what came before is kept: see reader_check(). */
bool batch_fill(file_batch *batch, file_reader *reader, size_t frame_bytes, bd_error *error);

/* Appends the batch as one msgpack map. */
bool batch_pack(const file_batch *batch, const file_reader *reader, bd_buffer *out, bd_error *error);

/* Counts the reply to the batch's `observe`. */
void batch_account(const file_batch *batch, const msgpack_object *reply, file_tally *tally);

void batch_free(file_batch *batch);

#endif
