/* What the engine hands to the store: the records that changed, packed into segments. */
#ifndef BD_BASE_RECORDS_H
#define BD_BASE_RECORDS_H

#include "base/codec.h"

/* In the order that they must be restored. The values are part of the stored format. */
typedef enum {
    BD_RECORD_SPEC,
    BD_RECORD_TEMPLATE,
    BD_RECORD_PRODUCER,
    BD_RECORD_PARAMETER,
    BD_RECORD_KINDS,
} bd_record_kind;

/* Ids are dense from 0 within a kind, and are used again after a deletion. */
enum { BD_MAX_RECORD_ID = 1 << 27 };

typedef struct {
    uint32_t id;
    bd_text body; /* empty: the record was deleted */
} bd_record;

enum { BD_RECORD_HEADER = 2 * sizeof(uint32_t) }; /* bytes: the id and the size */

/* Records of one kind, each a u32 id, a u32 size and a body. Of two with one id, the later one holds. */
typedef struct bd_segment {
    struct bd_segment *next;
    bd_record_kind kind;
    bd_buffer records;
} bd_segment;

/* Starts a record; append its body to the buffer, then pass the result to bd_record_end(). */
static inline size_t bd_record_begin(bd_buffer *records, uint32_t id) {
    bd_codec codec = bd_codec_saver(records);
    uint32_t header[2] = {id, 0};
    bd_codec_words(&codec, header, sizeof *header, 2);
    return records->size;
}

void bd_record_end(bd_buffer *records, size_t body_start);

/* Takes the next record. False at the end, and where the bytes are damaged, which fails the loader. */
bool bd_record_next(bd_codec *loader, bd_record *record);

/* Frees a whole list. */
void bd_segments_free(bd_segment *segments);

#endif
