#include "wire/cursor.h"

#include "wire/writer.h"

static bd_token give_up(bd_frame *frame) {
    frame->failed = true;
    return (bd_token){.type = BD_TOKEN_NIL, .next = frame->bytes.data + frame->bytes.size};
}

static BD_COLD bd_token refuse(bd_frame *frame, bd_token token) {
    if (frame->bytes.size == 0)
        bd_fail(frame->error, BD_BAD_FRAME, "the frame is empty");
    else if (token.type == BD_TOKEN_CUT_SHORT)
        bd_fail(frame->error, BD_BAD_FRAME, "the frame ends inside a msgpack value");
    else if (token.type == BD_TOKEN_INVALID)
        bd_fail(frame->error, BD_BAD_FRAME, "byte %td of the frame is not valid msgpack",
                token.next - frame->bytes.data);
    else
        bd_fail(frame->error, BD_BAD_FRAME, "a header claims %u items in %zu bytes", token.size,
                frame->bytes.size);
    return give_up(frame);
}

bd_token bd_frame_token(bd_frame *frame, const char *at) {
    bd_token token = bd_token_parse(at, frame->bytes.data + frame->bytes.size);
    bool sound = token.type < BD_TOKEN_CUT_SHORT && token.size <= frame->bytes.size;
    return BD_LIKELY(sound) ? token : refuse(frame, token);
}

/* Of whatever kind comes. */
BD_INLINE bd_token next_of_any(bd_cursor *cursor) {
    BD_TAKE_IF_STARTS(cursor, 0xa0, 0xbf)
    BD_TAKE_IF_STARTS(cursor, 0x80, 0x8f)
    return bd_next_number(cursor);
}

const char *bd_frame_skip(bd_frame *frame, const char *at, size_t tokens, unsigned depth) {
    bd_cursor cursor = bd_cursor_at(frame, at);
    if (depth >= BD_MAX_NESTING) {
        bd_fail(frame->error, BD_LIMIT, "the frame is nested over %d deep", BD_MAX_NESTING);
        bd_cursor_abandon(&cursor);
    }
    for (size_t i = 0; i < tokens && !frame->failed; i++)
        bd_skip_inside(&cursor, next_of_any(&cursor), depth + 1);
    return cursor.at;
}

bool bd_frame_refuse_rest(bd_frame *frame, const char *at) {
    bd_text bytes = frame->bytes;
    return bd_fail(frame->error, BD_BAD_FRAME, "%td bytes follow the frame's msgpack value%s",
                   bytes.data + bytes.size - at,
                   bytes.data[0] == '{' || bytes.data[0] == '[' ? "; send msgpack, not JSON" : "");
}
