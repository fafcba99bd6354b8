/* msgpack-c's streaming parser, which allocates nothing, reduced to three callbacks.
 *
 * The including file first declares a type `walk_user`, and afterwards defines the callbacks declared here;
 * they are compiled into the parser. A callback that returns false, having set the error, ends the walk. */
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
    union {
        double number; /* 0 or 1 for a bool */
        const char *text;
    };
    uint32_t size; /* a text's bytes, a container's entries */
    token_type type;
} token;

typedef struct {
    walk_user *user;
    bd_error *error;
    size_t size;     /* of all the bytes */
    unsigned depth;  /* 1 for the outermost container and its entries */
    token last_text; /* when a container opens under a string key: that key */
} walker;

static inline bool on_open(walker *walk, token container);
/* These follow the entry's own callbacks, where it is a container. */
static inline bool on_array_entry(walker *walk, token value);
static inline bool on_map_entry(walker *walk, token key, token value);

static inline bd_text token_text(token text) {
    return (bd_text){text.text, text.size};
}

#define WALK_NUMBER(name, c_type)                                                                            \
    static inline int walk_on##name(walker *walk, c_type value, token *out) {                                \
        (void)walk;                                                                                          \
        *out = (token){.type = TOKEN_NUMBER, .number = (double)value};                                       \
        return 0;                                                                                            \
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
        *out = (token){.type = (token_kind), .number = (value)};                                             \
        return 0;                                                                                            \
    }
WALK_CONSTANT(_nil, TOKEN_NIL, 0)
WALK_CONSTANT(_false, TOKEN_BOOL, 0)
WALK_CONSTANT(_true, TOKEN_BOOL, 1)

static inline token walk_on_root(walker *walk) {
    (void)walk;
    return (token){.type = TOKEN_NIL};
}

static inline int walk_on_str(walker *walk, const char *start, const char *text, unsigned size, token *out) {
    /* An empty string comes with no usable pointer. */
    *out = (token){.type = TOKEN_TEXT, .text = size ? text : start, .size = size};
    walk->last_text = *out;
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

static inline int walk_open(walker *walk, token container, token *out) {
    *out = container;
    if (container.size > walk->size)
        bd_fail(walk->error, BD_BAD_FRAME, "a header claims %u items in %zu bytes", container.size,
                walk->size);
    else if (++walk->depth > BD_MAX_NESTING)
        bd_fail(walk->error, BD_LIMIT, "the frame is nested over %d deep", BD_MAX_NESTING);
    else if (on_open(walk, container))
        return 0;
    return -1;
}

static inline int walk_on_array(walker *walk, unsigned size, token *out) {
    return walk_open(walk, (token){.type = TOKEN_ARRAY, .size = size}, out);
}

static inline int walk_on_map(walker *walk, unsigned size, token *out) {
    return walk_open(walk, (token){.type = TOKEN_MAP, .size = size}, out);
}

static inline int walk_on_array_item(walker *walk, token *array, token value) {
    (void)array;
    walk->depth -= value.type >= TOKEN_ARRAY;
    return on_array_entry(walk, value) ? 0 : -1;
}

static inline int walk_on_map_item(walker *walk, token *map, token key, token value) {
    (void)map;
    if (key.type >= TOKEN_ARRAY) {
        bd_fail(walk->error, BD_BAD_FRAME, "a map has an array or a map for a key");
        return -1;
    }
    walk->depth -= value.type >= TOKEN_ARRAY;
    return on_map_entry(walk, key, value) ? 0 : -1;
}

#define msgpack_unpack_struct(name) struct walk_parser##name
#define msgpack_unpack_func(result, name) static inline result walk_parser##name
#define msgpack_unpack_callback(name) walk_on##name
#define msgpack_unpack_object token
#define msgpack_unpack_user walker
#include <msgpack/unpack_template.h>

/* Walks the value that starts at *offset, and moves the offset past it. */
static inline bool walk_value(walk_user *user, bd_text bytes, size_t *offset, token *value, bd_error *error) {
    if (bytes.size == 0)
        return bd_fail(error, BD_BAD_FRAME, "the frame is empty");
    struct walk_parser_context parser;
    parser.user = (walker){.user = user, .error = error, .size = bytes.size};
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
