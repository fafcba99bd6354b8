#include "base/records.h"

#include <endian.h>
#include <stdlib.h>

void bd_record_end(bd_buffer *records, size_t body_start) {
    uint32_t size = htole32((uint32_t)(records->size - body_start));
    if (!records->failed)
        memcpy(records->data + body_start - sizeof size, &size, sizeof size);
}

bool bd_record_next(bd_codec *loader, bd_record *record) {
    if (loader->left == 0)
        return false;
    record->id = bd_codec_count(loader, 0, BD_MAX_RECORD_ID - 1);
    uint32_t size = 0;
    bd_codec_u32(loader, &size);
    if (!bd_codec_require(loader, size <= loader->left))
        return false;
    record->body = (bd_text){loader->next, size};
    loader->next += size;
    loader->left -= size;
    return true;
}

void bd_segments_free(bd_segment *segments) {
    while (segments) {
        bd_segment *next = segments->next;
        bd_buffer_free(&segments->records);
        free(segments);
        segments = next;
    }
}
