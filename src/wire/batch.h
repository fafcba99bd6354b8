/* An ingest frame, in any of its three shapes, decoded into rows. */
#ifndef BD_WIRE_BATCH_H
#define BD_WIRE_BATCH_H

#include "base/buffer.h"
#include "wire/row.h"

enum { BD_MAX_BATCH = 1000000 };

/* Start from {0}; release with bd_batch_free(). Decoding again reuses the memory. */
typedef struct {
    bd_row *rows; /* `shared`, or `table`; they point into the frame */
    size_t count;
    bool has_one_name; /* the rows are columns that share it */
    bd_row shared;     /* the scalars of a frame that is a map */
    bd_row *table;
    size_t capacity;
    bd_buffer features;
} bd_batch;

/* Fails only where the whole frame is unusable; a bad reading is a row with a fault. */
bool bd_batch_decode(bd_batch *batch, bd_text bytes, bd_error *error);

/* Gives memory back after an unusually large frame. */
void bd_batch_trim(bd_batch *batch);
void bd_batch_free(bd_batch *batch);

#endif
