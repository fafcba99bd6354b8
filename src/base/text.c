#include "base/text.h"

#include <unistr.h>

int bd_text_compare(bd_text a, bd_text b) {
    size_t shared = a.size < b.size ? a.size : b.size;
    int order = shared ? memcmp(a.data, b.data, shared) : 0;
    return order ? order : (a.size > b.size) - (a.size < b.size);
}

/* How many bytes at the start are printable characters. */
static size_t printable_span(bd_text text) {
    size_t span = 0;
    while (span < text.size) {
        const uint8_t *next = (const uint8_t *)text.data + span;
        ucs4_t character = *next;
        int length = character < 0x80 ? 1 : u8_mbtoucr(&character, next, text.size - span);
        if (length < 0 || character < 0x20 || (character >= 0x7f && character < 0xa0))
            break;
        span += (size_t)length;
    }
    return span;
}

bool bd_text_printable(bd_text text) {
    return printable_span(text) == text.size;
}

void bd_make_printable(char *string) {
    size_t size = strlen(string);
    for (size_t i = 0; i < size; i++) {
        i += printable_span((bd_text){string + i, size - i});
        if (i < size)
            string[i] = '?';
    }
}

bool bd_check_name(bd_text name, bd_code code, bd_error *error) {
    if (name.size == 0)
        return bd_fail(error, code, "name is missing or empty");
    if (name.size > BD_MAX_NAME)
        return bd_fail(error, code, "name has %zu bytes; the limit is %d", name.size, BD_MAX_NAME);
    if (!bd_text_printable(name))
        return bd_fail(error, code, "name must be UTF-8 with no control characters");
    if (memchr(name.data, '*', name.size))
        return bd_fail(error, code, "name \"%.*s\" holds a '*', which only ends a template",
                       BD_TEXT_ARGS(name));
    return true;
}
