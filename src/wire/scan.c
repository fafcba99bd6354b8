#include "wire/scan.h"

#include "wire/cursor.h"

bool bd_scan_frame(bd_text bytes, bd_error *error) {
    bd_frame frame = {.bytes = bytes, .error = error};
    bd_cursor cursor = bd_cursor_start(&frame);
    bd_skip_inside(&cursor, bd_next(&cursor), 0);
    return bd_cursor_finish(&cursor);
}

static bd_text find(bd_text bytes, const char *key, bool checks_last) {
    bd_error ignored;
    ignored.code = BD_NO_ERROR;
    bd_frame frame = {.bytes = bytes, .error = &ignored};
    bd_cursor cursor = bd_cursor_start(&frame);
    bd_token map = bd_next(&cursor);
    for (size_t i = 0; map.type == BD_TOKEN_MAP && i < map.size && !frame.failed; i++) {
        bd_token name = bd_next(&cursor);
        bd_skip_inside(&cursor, name, 0);
        const char *start = cursor.at;
        bool found = bd_text_is(bd_token_text(name), key);
        if (found && !checks_last && i + 1 == map.size && start < cursor.end)
            return (bd_text){start, (size_t)(cursor.end - start)};
        bd_skip_inside(&cursor, bd_next(&cursor), 0);
        if (found && !frame.failed)
            return (bd_text){start, (size_t)(cursor.at - start)};
    }
    return (bd_text){0};
}

bd_text bd_scan_find(bd_text bytes, const char *key) {
    return find(bytes, key, true);
}

bd_text bd_scan_find_unread(bd_text bytes, const char *key) {
    return find(bytes, key, false);
}
