/* msgpack-c's streaming parser, which allocates nothing, reduced to three callbacks.
 *
 * The including file first declares a type `walk_user`, and afterwards defines the callbacks declared here;
 * they are compiled into the parser. */
#ifndef BD_WIRE_WALK_H
#define BD_WIRE_WALK_H

#include "wire/writer.h"

#include <msgpack/unpack_define.h>

typedef enum {
    TOKEN_NIL,
    TOKEN_NUMBER,
    TOKEN_BOOL,
    TOKEN_TEXT,
    TOKEN_OTHER,
    TOKEN_ARRAY,
    TOKEN_MAP
} token_type;

typedef struct {
    uint64_t bits; /* a number's, or a text's address: a union would keep tokens out of registers */
    uint32_t size; /* a text's bytes, a container's entries */
    token_type type;
} token;

typedef struct {
    walk_user *user;
    bd_error *error;
    size_t size; /* of all the bytes */
    const token *outermost;
} walker;

/* Returns the container's role, a number that the includer gives a meaning to, or -1 after setting the error.
 * The outermost has the parent role -1. `key` is the one that it lies under, if its parent is a map. */
static inline int on_open(walker *walk, int parent_role, token key, token opened);
/* These follow the entry's own callbacks, where it is a container. */
static inline void on_array_entry(walk_user *decoder, int role, token value);
static inline void on_map_entry(walk_user *decoder, int role, token key, token value);

/* 0 or 1 for a bool. */
static inline double token_number(token number) {
    double value;
    memcpy(&value, &number.bits, sizeof value);
    return value;
}

/* {NULL, 0} for anything but a text. */
static inline bd_text token_text(token text) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return text.type == TOKEN_TEXT ? (bd_text){(const char *)(uintptr_t)text.bits, text.size} : (bd_text){0};
}

static inline int walk_scalar(token_type type, double value, token *out) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    *out = (token){.bits = bits, .type = type};
    return 0;
}

#define WALK_NUMBER(name, c_type)                                                                            \
    static inline int walk_on##name(walker *walk, c_type value, token *out) {                                \
        (void)walk;                                                                                          \
        return walk_scalar(TOKEN_NUMBER, (double)value, out);                                                \
    }
WALK_NUMBER(_uint8, uint8_t)
WALK_NUMBER(_uint16, uint16_t)
WALK_NUMBER(_uint32, uint32_t)
WALK_NUMBER(_uint64, uint64_t)
WALK_NUMBER(_int8, int8_t)
WALK_NUMBER(_int16, int16_t)
WALK_NUMBER(_int32, int32_t)
WALK_NUMBER(_int64, int64_t)
WALK_NUMBER(_float, float)
WALK_NUMBER(_double, double)

#define WALK_CONSTANT(name, token_kind, value)                                                               \
    static inline int walk_on##name(walker *walk, token *out) {                                              \
        (void)walk;                                                                                          \
        return walk_scalar(token_kind, value, out);                                                          \
    }
WALK_CONSTANT(_nil, TOKEN_NIL, 0)
WALK_CONSTANT(_false, TOKEN_BOOL, 0)
WALK_CONSTANT(_true, TOKEN_BOOL, 1)

static inline token walk_on_root(walker *walk) {
    (void)walk;
    return (token){.type = TOKEN_NIL};
}

static inline int walk_on_str(walker *walk, const char *start, const char *text, unsigned size, token *out) {
    (void)walk;
    /* An empty string comes with no usable pointer. */
    *out = (token){.bits = (uintptr_t)(size ? text : start), .size = size, .type = TOKEN_TEXT};
    return 0;
}

static inline int walk_on_bin(walker *walk, const char *start, const char *bytes, unsigned size, token *out) {
    (void)walk, (void)start, (void)bytes, (void)size;
    *out = (token){.type = TOKEN_OTHER};
    return 0;
}

static inline int walk_on_ext(walker *walk, const char *start, const char *bytes, unsigned size, token *out) {
    /* The size counts the type byte, so 0 is a claim of 2^32 - 1 that has wrapped. */
    return size == 0 ? -1 : walk_on_bin(walk, start, bytes, size, out);
}

static inline int walk_open(walker *walk, token opened, token *out);

static inline int walk_on_array(walker *walk, unsigned size, token *out) {
    return walk_open(walk, (token){.type = TOKEN_ARRAY, .size = size}, out);
}

static inline int walk_on_map(walker *walk, unsigned size, token *out) {
    return walk_open(walk, (token){.type = TOKEN_MAP, .size = size}, out);
}

/* A container's `bits` hold its role. */
static inline int walk_on_array_item(walker *walk, const token *array, token value) {
    on_array_entry(walk->user, (int)array->bits, value);
    return 0;
}

static inline int walk_on_map_item(walker *walk, const token *map, token key, token value) {
    on_map_entry(walk->user, (int)map->bits, key, value);
    return 0;
}

#define msgpack_unpack_struct(name) struct walk_parser##name
#define msgpack_unpack_func(result, name) static inline result walk_parser##name
#define msgpack_unpack_callback(name) walk_on##name
#define msgpack_unpack_object token
#define msgpack_unpack_user walker
#include <msgpack/unpack_template.h>

/* `out` is the first member of an entry in the parser's stack, where the parent lies just below. */
static inline int walk_open(walker *walk, token opened, token *out) {
    const struct walk_parser_stack *self = (const struct walk_parser_stack *)out;
    ptrdiff_t depth = self - (const struct walk_parser_stack *)walk->outermost;
    if (opened.size > walk->size) {
        bd_fail(walk->error, BD_BAD_FRAME, "a header claims %u items in %zu bytes", opened.size, walk->size);
        return -1;
    }
    if (depth >= BD_MAX_NESTING) {
        bd_fail(walk->error, BD_LIMIT, "the frame is nested over %d deep", BD_MAX_NESTING);
        return -1;
    }
    bool has_key = depth > 0 && self[-1].ct == MSGPACK_CT_MAP_VALUE;
    int role = on_open(walk, depth > 0 ? (int)self[-1].obj.bits : -1,
                       has_key ? self[-1].map_key : (token){.type = TOKEN_NIL}, opened);
    *out = (token){.bits = (uint64_t)role, .size = opened.size, .type = opened.type};
    return role;
}

/* Walks the value that starts at *offset, and moves the offset past it. */
static inline bool walk_value(walk_user *user, bd_text bytes, size_t *offset, token *value, bd_error *error) {
    if (bytes.size == 0)
        return bd_fail(error, BD_BAD_FRAME, "the frame is empty");
    struct walk_parser_context parser;
    parser.user =
        (walker){.user = user, .error = error, .size = bytes.size, .outermost = &parser.stack[0].obj};
    walk_parser_init(&parser);
    int result = walk_parser_execute(&parser, bytes.data, bytes.size, offset);
    *value = walk_parser_data(&parser);
    if (result == 0)
        return bd_fail(error, BD_BAD_FRAME, "the frame ends inside a msgpack value");
    return result > 0 || bd_fail(error, BD_BAD_FRAME, "byte %zu of the frame is not valid msgpack", *offset);
}

/* Walks a frame, which must be exactly one value. */
static inline bool walk_frame(walk_user *user, bd_text frame, token *value, bd_error *error) {
    size_t end = 0;
    if (!walk_value(user, frame, &end, value, error))
        return false;
    return end == frame.size ||
           bd_fail(error, BD_BAD_FRAME, "%zu bytes follow the frame's msgpack value%s", frame.size - end,
                   frame.data[0] == '{' || frame.data[0] == '[' ? "; send msgpack, not JSON" : "");
}

#endif
