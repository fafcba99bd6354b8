/* One row of a file, as text. It lasts until the next is read. */
#ifndef BAYESCTL_FILES_ROW_H
#define BAYESCTL_FILES_ROW_H

#include "base/text.h"

#include <stdint.h>

enum { MAX_COLUMNS = 1 << 16 };

typedef struct {
    bd_text *cells; /* room for MAX_COLUMNS; without quotes and padding */
    size_t count;   /* up to the last cell that holds something, so 0 for an empty row */
    bool parted;    /* a separator was seen */
    uint64_t line;
    const char *damage; /* why the cells cannot be trusted; usually NULL */
} table_row;

static inline bd_text row_cell(const table_row *row, size_t column) {
    return column < row->count ? row->cells[column] : (bd_text){"", 0};
}

/* NUL is how fixed-width exports pad. */
static inline bool is_padding(char byte) {
    return (unsigned char)byte <= ' ' && (byte == ' ' || byte == '\t' || byte == '\0');
}

static inline bd_text without_padding(bd_text text) {
    while (text.size > 0 && is_padding(text.data[text.size - 1]))
        text.size--;
    while (text.size > 0 && is_padding(text.data[0]))
        text = (bd_text){text.data + 1, text.size - 1};
    return text;
}

/* Whether a line that starts so is a comment, a Markdown fence or Excel's hint of the separator. */
static inline bool is_remark(bd_text start) {
    return bd_text_starts(start, bd_text_of("#")) || bd_text_starts(start, bd_text_of("//")) ||
           bd_text_starts(start, bd_text_of("```")) || bd_text_starts(start, bd_text_of("sep="));
}

#endif
