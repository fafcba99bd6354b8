/* Where each id's newest record lies, and so which segments still matter.
 *
 * A deletion is a record like any other here: it keeps its segment alive, because an older segment may
 * still hold what it deleted. */
#ifndef BD_STORE_INDEX_H
#define BD_STORE_INDEX_H

#include "store/database.h"

#include <sys/queue.h>

enum { BD_INDEX_PAGE = 1 << 13 };

typedef struct bd_stored bd_stored;
struct bd_stored {
    TAILQ_ENTRY(bd_stored) link;
    bd_segment_row row;
    size_t bytes;
    size_t newest; /* how many ids have their newest record here */
};

typedef struct {
    bd_stored *segment;    /* NULL: the id has no record */
    uint32_t offset, size; /* of the body */
} bd_place;

/* Start from zeros and bd_index_clear(), which also releases it. */
typedef struct {
    TAILQ_HEAD(bd_stored_list, bd_stored) segments, spent; /* oldest first; spent ones hold nothing newest */
    size_t stored_bytes, live_bytes;
    bd_place *pages[BD_RECORD_KINDS][BD_MAX_RECORD_ID / BD_INDEX_PAGE];
} bd_index;

void bd_index_clear(bd_index *index);

/* Adds a segment as the newest. NULL: out of memory. */
bd_stored *bd_index_add(bd_index *index, const bd_segment_row *row);

/* Enters the segment's records, unless a newer segment has their ids. False where they are malformed, or
 * memory ran out, which fails `error`. */
bool bd_index_enter(bd_index *index, bd_stored *segment, bd_text records, bd_error *error);

/* Whether an entered record, read from `records`, is its id's newest. */
bool bd_index_is_newest(const bd_index *index, const bd_stored *segment, bd_text records,
                        const bd_record *record);

/* Forgets the id, whose newest record must be a deletion. */
void bd_index_forget(bd_index *index, bd_record_kind kind, uint32_t id);

/* Removes a spent segment and gives its row. False where there is none. */
bool bd_index_take_spent(bd_index *index, bd_segment_row *row);

#endif
