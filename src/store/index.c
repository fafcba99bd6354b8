#include "store/index.h"

#include <stdlib.h>

/* What a row is reckoned to cost beside its records, so that many tiny segments get merged. */
enum { ROW_COST_BYTES = 256 };

static void free_segments(struct bd_stored_list *list) {
    for (bd_stored *segment = TAILQ_FIRST(list), *next = NULL; segment; segment = next) {
        next = TAILQ_NEXT(segment, link);
        free(segment);
    }
    TAILQ_INIT(list);
}

void bd_index_clear(bd_index *index) {
    free_segments(&index->segments);
    free_segments(&index->spent);
    index->stored_bytes = index->live_bytes = 0;
    for (size_t kind = 0; kind < BD_RECORD_KINDS; kind++) {
        for (size_t page = 0; page < BD_MAX_RECORD_ID / BD_INDEX_PAGE; page++) {
            free(index->pages[kind][page]);
            index->pages[kind][page] = NULL;
        }
    }
}

bd_stored *bd_index_add(bd_index *index, const bd_segment_row *row) {
    bd_stored *segment = calloc(1, sizeof *segment);
    if (segment) {
        segment->row = *row;
        TAILQ_INSERT_TAIL(&index->segments, segment, link);
    }
    return segment;
}

static bd_place *place_of(const bd_index *index, bd_record_kind kind, uint32_t id) {
    return &index->pages[kind][id / BD_INDEX_PAGE][id % BD_INDEX_PAGE];
}

static size_t live_size(size_t body_size) {
    return body_size ? BD_RECORD_HEADER + body_size : 0;
}

static void release(bd_index *index, bd_stored *segment) {
    if (--segment->newest > 0)
        return;
    TAILQ_REMOVE(&index->segments, segment, link);
    TAILQ_INSERT_TAIL(&index->spent, segment, link);
    index->stored_bytes -= segment->bytes;
}

static void move_place(bd_index *index, bd_place *place, bd_place to) {
    index->live_bytes += live_size(to.size) - live_size(place->size);
    if (to.segment)
        to.segment->newest++;
    if (place->segment)
        release(index, place->segment);
    *place = to;
}

bool bd_index_enter(bd_index *index, bd_stored *segment, bd_text records, bd_error *error) {
    segment->bytes = records.size + ROW_COST_BYTES;
    index->stored_bytes += segment->bytes;
    segment->newest++;
    bd_codec loader = bd_codec_loader(records.data, records.size);
    for (bd_record record; bd_record_next(&loader, &record);) {
        bd_place **page = &index->pages[segment->row.kind][record.id / BD_INDEX_PAGE];
        if (!*page)
            *page = calloc(BD_INDEX_PAGE, sizeof **page);
        if (!*page)
            return bd_fail_memory(error);
        bd_place *place = place_of(index, segment->row.kind, record.id);
        if (!place->segment || place->segment->row.id <= segment->row.id)
            move_place(
                index, place,
                (bd_place){segment, (uint32_t)(record.body.data - records.data), (uint32_t)record.body.size});
    }
    release(index, segment);
    return !loader.failed;
}

bool bd_index_is_newest(const bd_index *index, const bd_stored *segment, bd_text records,
                        const bd_record *record) {
    const bd_place *place = place_of(index, segment->row.kind, record->id);
    return place->segment == segment && records.data + place->offset == record->body.data;
}

void bd_index_forget(bd_index *index, bd_record_kind kind, uint32_t id) {
    move_place(index, place_of(index, kind, id), (bd_place){0});
}

bool bd_index_take_spent(bd_index *index, bd_segment_row *row) {
    bd_stored *segment = TAILQ_FIRST(&index->spent);
    if (!segment)
        return false;
    TAILQ_REMOVE(&index->spent, segment, link);
    *row = segment->row;
    free(segment);
    return true;
}
