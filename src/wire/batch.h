/* An ingest frame, in any of its three shapes, decoded into rows. */
#ifndef BD_WIRE_BATCH_H
#define BD_WIRE_BATCH_H

#include "base/buffer.h"
#include "base/text.h"
#include "wire/reading.h"

enum { BD_MAX_BATCH = 1000000 };

/* The keys that every model takes, continuing the bits of reading.h. */
enum { BD_KEY_NAME = 1 << 5, BD_KEY_VALUE = 1 << 6, BD_KEY_TIME = 1 << 7 };

typedef enum {
    BD_FAULT_NONE,
    BD_FAULT_RANGE, /* the only one that a missing value excuses */
    BD_FAULT_NOT_A_MAP,
    BD_FAULT_UNKNOWN_KEY,
    BD_FAULT_TYPE,
    BD_FAULT_TWICE,
    BD_FAULT_LENGTH,
    BD_FAULT_FEATURES,
} bd_fault;

typedef struct {
    bd_reading reading; /* a missing value is NaN; the time is unset unless BD_KEY_TIME is given */
    bd_text name;       /* not yet checked */
    const char *fault_key;
    uint32_t first_feature;
    uint16_t fault_key_size;
    uint8_t fault;
} bd_row;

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
bool bd_batch_decode(bd_batch *batch, bd_text frame, bd_error *error);

/* Gives memory back after an unusually large frame. */
void bd_batch_trim(bd_batch *batch);
void bd_batch_free(bd_batch *batch);

/* Fails with the row's fault in words. */
bool bd_row_explain(const bd_row *row, bd_error *error);

/* The name of the lowest of these BD_KEY_ bits. */
const char *bd_key_name(unsigned keys);

#endif
