/* One msgpack token at a time, from msgpack-c's streaming parser: a scalar, or a container's header.
 *
 * The parser is a template that takes callbacks. Ours stop it at every header, so it keeps no stack and
 * allocates nothing. Where it is inlined and the first byte is known, the compiler keeps only that case. */
#ifndef BD_WIRE_TOKEN_H
#define BD_WIRE_TOKEN_H

#include "base/hints.h"
#include "base/text.h"

#include <msgpack.h>
#include <msgpack/unpack_define.h>

typedef enum {
    BD_TOKEN_NIL,
    BD_TOKEN_NUMBER,
    BD_TOKEN_BOOL,
    BD_TOKEN_TEXT,
    BD_TOKEN_OTHER,
    BD_TOKEN_ARRAY,
    BD_TOKEN_MAP,
    BD_TOKEN_CUT_SHORT,
    BD_TOKEN_INVALID,
} bd_token_type;

typedef struct {
    bd_token_type type;
    uint32_t size;    /* a text's bytes, a container's entries */
    double number;    /* 0 or 1 for a bool */
    const char *next; /* the byte after it, which is also the end of a text */
} bd_token;

/* {NULL, 0} for anything but a text. */
BD_INLINE bd_text bd_token_text(bd_token token) {
    return token.type == BD_TOKEN_TEXT ? (bd_text){token.next - token.size, token.size} : (bd_text){0};
}

/* The callbacks fill the parser's `user`, which is the token; its own objects are unused. */
enum { TOKEN_GO_ON = 0, TOKEN_REFUSE = -1, TOKEN_STOP_AT_HEADER = -100 };

#define TOKEN_CALLBACK(name, made, result, ...)                                                              \
    BD_INLINE int token_on##name(bd_token *token, __VA_ARGS__) {                                             \
        *token = made;                                                                                       \
        return result;                                                                                       \
    }
#define TOKEN_UNUSED __attribute__((unused))
#define TOKEN_OBJECT TOKEN_UNUSED char *object
#define TOKEN_SCALAR(name, kind, value, ...)                                                                 \
    TOKEN_CALLBACK(name, ((bd_token){.type = kind, .number = (double)value}), TOKEN_GO_ON, __VA_ARGS__)
#define TOKEN_NUMBER(name, c_type) TOKEN_SCALAR(name, BD_TOKEN_NUMBER, value, c_type value, TOKEN_OBJECT)
#define TOKEN_BYTES(name, kind, result)                                                                      \
    TOKEN_CALLBACK(name, ((bd_token){.type = kind, .size = size}), result, TOKEN_UNUSED const char *start,   \
                   TOKEN_UNUSED const char *bytes, unsigned size, TOKEN_OBJECT)
#define TOKEN_HEADER(name, kind)                                                                             \
    TOKEN_CALLBACK(name, ((bd_token){.type = kind, .size = size}), TOKEN_STOP_AT_HEADER, unsigned size,      \
                   TOKEN_OBJECT)

TOKEN_SCALAR(_nil, BD_TOKEN_NIL, 0, TOKEN_OBJECT)
TOKEN_SCALAR(_false, BD_TOKEN_BOOL, 0, TOKEN_OBJECT)
TOKEN_SCALAR(_true, BD_TOKEN_BOOL, 1, TOKEN_OBJECT)
TOKEN_NUMBER(_uint8, uint8_t)
TOKEN_NUMBER(_uint16, uint16_t)
TOKEN_NUMBER(_uint32, uint32_t)
TOKEN_NUMBER(_uint64, uint64_t)
TOKEN_NUMBER(_int8, int8_t)
TOKEN_NUMBER(_int16, int16_t)
TOKEN_NUMBER(_int32, int32_t)
TOKEN_NUMBER(_int64, int64_t)
TOKEN_NUMBER(_float, float)
TOKEN_NUMBER(_double, double)
TOKEN_BYTES(_str, BD_TOKEN_TEXT, TOKEN_GO_ON)
TOKEN_BYTES(_bin, BD_TOKEN_OTHER, TOKEN_GO_ON)
/* This size counts the type byte, so 0 is a claim of 2^32 - 1 that has wrapped. */
TOKEN_BYTES(_ext, BD_TOKEN_OTHER, size == 0 ? TOKEN_REFUSE : TOKEN_GO_ON)
TOKEN_HEADER(_array, BD_TOKEN_ARRAY)
TOKEN_HEADER(_map, BD_TOKEN_MAP)
#define token_on_root(token) 0
#define token_on_array_item(token, array, item) TOKEN_REFUSE
#define token_on_map_item(token, map, key, item) TOKEN_REFUSE

#define msgpack_unpack_struct(name) struct token_parser##name
#define msgpack_unpack_func(result, name) BD_INLINE result token_parser##name
#define msgpack_unpack_callback(name) token_on##name
#define msgpack_unpack_object char
#define msgpack_unpack_user bd_token
#include <msgpack/unpack_template.h>

BD_INLINE bd_token bd_token_parse(const char *at, const char *end) {
    struct token_parser_context parser;
    token_parser_init(&parser);
    size_t taken = 0;
    int result = token_parser_execute(&parser, at, (size_t)(end - at), &taken);
    if (result <= 0 && result != TOKEN_STOP_AT_HEADER)
        return (bd_token){.type = result == 0 ? BD_TOKEN_CUT_SHORT : BD_TOKEN_INVALID, .next = at + taken};
    bd_token token = parser.user;
    /* Once stopped, the parser rests on the header's last byte. */
    token.next = at + taken + (result == TOKEN_STOP_AT_HEADER);
    return token;
}

#endif
