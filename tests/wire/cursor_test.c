/* The cursor's tokens, against msgpack-c's own tree. */
#include "support/process.h"
#include "wire/cursor.h"
#include "wire/document.h"

#include <math.h>
#include <stdlib.h>

TestSuite(cursor, .timeout = 120);

enum { LONGEST = 40, KINDS = 4 };

static bd_token next_by(int kind, bd_cursor *cursor) {
    switch (kind) {
    case 0:
        return bd_next_number(cursor);
    case 1:
        return bd_next_text(cursor);
    case 2:
        return bd_next_container(cursor);
    default:
        return bd_next(cursor);
    }
}

static void expect_same(bd_token token, const msgpack_object *object) {
    cr_assert_eq(token.type == BD_TOKEN_NIL, object->type == MSGPACK_OBJECT_NIL);
    cr_assert_eq(token.type == BD_TOKEN_ARRAY, object->type == MSGPACK_OBJECT_ARRAY);
    cr_assert_eq(token.type == BD_TOKEN_MAP, object->type == MSGPACK_OBJECT_MAP);
    cr_assert_eq(token.type == BD_TOKEN_TEXT, object->type == MSGPACK_OBJECT_STR);
    cr_assert(bd_text_equal(bd_token_text(token), bd_object_text(object)));
    cr_assert_eq(token.type == BD_TOKEN_BOOL && token.number == 1, bd_object_true(object));
    if (token.type == BD_TOKEN_NUMBER)
        cr_assert_eq(token.number, bd_object_number(object));
    else
        cr_assert(isnan(bd_object_number(object)));
}

static void compare(bd_text bytes) {
    msgpack_unpacked tree;
    msgpack_unpacked_init(&tree);
    size_t end = 0;
    bool whole = msgpack_unpack_next(&tree, bytes.data, bytes.size, &end) == MSGPACK_UNPACK_SUCCESS;
    for (int kind = 0; kind < KINDS; kind++) {
        bd_error error = {0};
        bd_frame frame = {.bytes = bytes, .error = &error};
        bd_cursor cursor = bd_cursor_start(&frame);
        bd_token token = next_by(kind, &cursor);
        bd_skip_inside(&cursor, token, 0);
        cr_assert_eq(!frame.failed, whole, "%zu bytes from %#x on", bytes.size, (uint8_t)bytes.data[0]);
        cr_assert_eq(bd_cursor_finish(&cursor), whole && end == bytes.size);
        if (whole)
            expect_same(token, &tree.data);
    }
    msgpack_unpacked_destroy(&tree);
}

/* The bytes that follow make small counts, so that the tree stays small. */
Test(cursor, every_first_byte_and_length_reads_as_msgpack_unpack_has_it) {
    for (int first = 0; first < 256; first++) {
        for (size_t size = 1; size <= LONGEST; size++) {
            char *bytes = keep_for_test(calloc(size, 1));
            bytes[0] = (char)first;
            for (size_t i = 4; i < size; i++)
                bytes[i] = (char)(i - 1);
            compare((bd_text){bytes, size});
        }
    }
}
