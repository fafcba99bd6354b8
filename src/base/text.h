/* Borrowed strings, and the rules for text that came from a user. */
#ifndef BD_BASE_TEXT_H
#define BD_BASE_TEXT_H

#include "base/error.h"

#include <stddef.h>
#include <string.h>

enum { BD_MAX_NAME = 255 };

/* Bytes owned by someone else, with no terminator. data is NULL where there is no text at all. */
typedef struct {
    const char *data;
    size_t size;
} bd_text;

/* The arguments for "%.*s". */
#define BD_TEXT_ARGS(text) (int)((text).size < BD_MAX_NAME ? (text).size : BD_MAX_NAME), (text).data

static inline bd_text bd_text_of(const char *string) {
    return (bd_text){string, strlen(string)};
}

static inline bool bd_text_equal(bd_text a, bd_text b) {
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static inline bool bd_text_is(bd_text text, const char *string) {
    return bd_text_equal(text, bd_text_of(string));
}

static inline bool bd_text_starts(bd_text text, bd_text prefix) {
    return text.size >= prefix.size && bd_text_equal((bd_text){text.data, prefix.size}, prefix);
}

/* A name that outlives its source. */
typedef struct {
    char data[BD_MAX_NAME];
    unsigned char size;
} bd_name_copy;

/* The name has at most BD_MAX_NAME bytes. */
static inline void bd_name_keep(bd_name_copy *copy, bd_text name) {
    copy->size = (unsigned char)name.size;
    if (name.size > 0)
        memcpy(copy->data, name.data, name.size);
}

static inline bd_text bd_name_kept(const bd_name_copy *copy) {
    return (bd_text){copy->data, copy->size};
}

/* Byte order, as memcmp gives it. */
int bd_text_compare(bd_text a, bd_text b);

/* Whether the text is UTF-8 with no control characters. */
bool bd_text_printable(bd_text text);

/* Turns control characters and bytes that are not UTF-8 into '?'. */
void bd_make_printable(char *string);

/* Whether the text can name a parameter; if not, fails with the code and the reason. */
bool bd_check_name(bd_text name, bd_code code, bd_error *error);

#endif
