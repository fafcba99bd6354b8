#include "wire/scan.h"

typedef void walk_user;
#include "wire/walk.h"

static inline int on_open(walker *walk, int parent_role, token key, token opened) {
    (void)walk, (void)parent_role, (void)key, (void)opened;
    return 0;
}

static inline void on_array_entry(walk_user *decoder, int role, token value) {
    (void)decoder, (void)role, (void)value;
}

static inline void on_map_entry(walk_user *decoder, int role, token key, token value) {
    (void)decoder, (void)role, (void)key, (void)value;
}

bool bd_scan_frame(bd_text frame, bd_error *error) {
    token value;
    return walk_frame(NULL, frame, &value, error);
}

/* 0 where the frame does not start with a map. */
static size_t map_header_size(bd_text frame) {
    enum { FIXMAP = 0x80, MAP16 = 0xde, MAP32 = 0xdf };
    uint8_t type = frame.size > 0 ? (uint8_t)frame.data[0] : 0;
    if ((type & 0xf0) == FIXMAP)
        return 1;
    if (type == MAP16)
        return 1 + sizeof(uint16_t);
    return type == MAP32 ? 1 + sizeof(uint32_t) : 0;
}

bd_text bd_scan_find(bd_text frame, const char *key) {
    bd_error error;
    error.code = BD_NO_ERROR;
    size_t offset = map_header_size(frame);
    token name;
    token value;
    while (offset > 0 && offset < frame.size && walk_value(NULL, frame, &offset, &name, &error)) {
        size_t start = offset;
        if (!walk_value(NULL, frame, &offset, &value, &error))
            break;
        if (bd_text_is(token_text(name), key))
            return (bd_text){frame.data + start, offset - start};
    }
    return (bd_text){0};
}
