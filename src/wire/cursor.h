/* Reads a frame's msgpack tokens in order.
 *
 * The first failure sticks: it sets the error, and from then on every token is nil. So a decoder goes in a
 * straight line, and checks once, with bd_cursor_finish(). */
#ifndef BD_WIRE_CURSOR_H
#define BD_WIRE_CURSOR_H

#include "wire/token.h"

/* What the slow steps need. It is apart from the cursor, so that the cursor can live in registers. */
typedef struct {
    bd_text bytes;
    bd_error *error;
    bool failed;
} bd_frame;

typedef struct {
    const char *at, *end;
    bd_frame *frame;
} bd_cursor;

bd_token bd_frame_token(bd_frame *frame, const char *at);
const char *bd_frame_skip(bd_frame *frame, const char *at, size_t tokens, unsigned depth);
bool bd_frame_refuse_rest(bd_frame *frame, const char *at) BD_COLD;

/* A function that is not inlined takes these two, and makes a cursor of its own. */
BD_INLINE bd_cursor bd_cursor_at(bd_frame *frame, const char *at) {
    return (bd_cursor){at, frame->bytes.data + frame->bytes.size, frame};
}

BD_INLINE bd_cursor bd_cursor_start(bd_frame *frame) {
    if (!frame->bytes.data)
        frame->bytes.data = "";
    return bd_cursor_at(frame, frame->bytes.data);
}

/* Gives up on the frame, for a cause that the caller has put in the error. */
BD_INLINE void bd_cursor_abandon(bd_cursor *cursor) {
    cursor->frame->failed = true;
    cursor->at = cursor->end;
}

/* Whether all went well, and the frame held nothing more. */
BD_INLINE bool bd_cursor_finish(const bd_cursor *cursor) {
    return !cursor->frame->failed &&
           (cursor->at == cursor->end || bd_frame_refuse_rest(cursor->frame, cursor->at));
}

/* A container never claims more entries than the frame has bytes. */
BD_INLINE bd_token bd_next(bd_cursor *cursor) {
    bd_token token = bd_frame_token(cursor->frame, cursor->at);
    cursor->at = token.next;
    return token;
}

/* Moves past what a token holds, if it is a container. `depth` counts the containers around the token. */
BD_INLINE void bd_skip_inside(bd_cursor *cursor, bd_token token, unsigned depth) {
    if (BD_UNLIKELY(token.type == BD_TOKEN_ARRAY || token.type == BD_TOKEN_MAP))
        cursor->at = bd_frame_skip(cursor->frame, cursor->at,
                                   (size_t)token.size * (token.type == BD_TOKEN_MAP ? 2 : 1), depth);
}

/* The rest give the same token as bd_next(), and sooner where it is of the kind that they name: each first
 * byte that they list gets its own copy of the parser, which the compiler cuts down to a few instructions. */

#define BD_TAKE_IF_STARTS(cursor, first, last)                                                               \
    if (BD_LIKELY((cursor)->at < (cursor)->end &&                                                            \
                  (uint8_t)(*(uint8_t *)(cursor)->at - (first)) <= (last) - (first))) {                      \
        bd_token token = bd_token_parse((cursor)->at, (cursor)->end);                                        \
        if (BD_LIKELY(token.type != BD_TOKEN_CUT_SHORT)) {                                                   \
            (cursor)->at = token.next;                                                                       \
            return token;                                                                                    \
        }                                                                                                    \
    }

BD_INLINE bd_token bd_next_number(bd_cursor *cursor) {
    BD_TAKE_IF_STARTS(cursor, 0xcb, 0xcb) /* float64 */
    BD_TAKE_IF_STARTS(cursor, 0xca, 0xca) /* float32 */
    BD_TAKE_IF_STARTS(cursor, 0x00, 0x7f) /* to 127 */
    BD_TAKE_IF_STARTS(cursor, 0xcd, 0xcd) /* uint16 */
    BD_TAKE_IF_STARTS(cursor, 0xcc, 0xcc) /* uint8 */
    BD_TAKE_IF_STARTS(cursor, 0xce, 0xce) /* uint32 */
    return bd_next(cursor);
}

BD_INLINE bd_token bd_next_text(bd_cursor *cursor) {
    BD_TAKE_IF_STARTS(cursor, 0xa0, 0xbf) /* to 31 bytes */
    return bd_next(cursor);
}

BD_INLINE bd_token bd_next_container(bd_cursor *cursor) {
    BD_TAKE_IF_STARTS(cursor, 0x80, 0x8f) /* a map, to 15 entries */
    BD_TAKE_IF_STARTS(cursor, 0x90, 0x9f) /* an array */
    return bd_next(cursor);
}

#endif
