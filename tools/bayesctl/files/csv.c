/* Cells point into the window, and nothing is copied. libcsv, which copies, takes 43 instructions a byte:
 * as many as all that is done to a row here. */
#include "bayesctl/files/csv.h"

#include <inttypes.h>

csv_dialect csv_dialect_of(char separator) {
    csv_dialect dialect = {.separator = separator, .ends_cell = {['\n'] = true, ['\r'] = true}};
    dialect.ends_cell[(unsigned char)separator] = true;
    dialect.ends_cell['\t'] |= separator == ' ';
    return dialect;
}

static bool ends_cell(const csv_dialect *dialect, char byte) {
    return dialect->ends_cell[(unsigned char)byte];
}

static char *skip_padding(const csv_dialect *dialect, char *at) {
    while (is_padding(*at) && (*at != dialect->separator || *at == ' '))
        at++;
    return at;
}

/* NULL where the quote is not closed at the end of a cell. */
static char *find_closing_quote(const csv_dialect *dialect, const input_window *window, char *opening) {
    char *at = opening + 1;
    while ((at = memchr(at, '"', (size_t)(window->end - at))) && at[1] == '"')
        at += 2;
    return at && (ends_cell(dialect, at[1]) || ends_cell(dialect, *skip_padding(dialect, at + 1))) ? at
                                                                                                   : NULL;
}

static bd_text unquote(input_window *window, char *start, const char *closing) {
    char *out = start;
    for (const char *at = start; at < closing; at += *at == '"' ? 2 : 1) {
        window->line += *at == '\n' || (*at == '\r' && at[1] != '\n');
        *out++ = *at;
    }
    return (bd_text){start, (size_t)(out - start)};
}

/* Returns the byte that ends the cell. */
static char *read_cell(const csv_dialect *dialect, input_window *window, char *at, table_row *row,
                       bd_text *cell) {
    char *start = at = skip_padding(dialect, at);
    if (*start == '"') {
        char *closing = find_closing_quote(dialect, window, start);
        if (closing) {
            *cell = without_padding(unquote(window, start + 1, closing));
            return ends_cell(dialect, closing[1]) ? closing + 1 : skip_padding(dialect, closing + 1);
        }
        row->damage = "a quote is not closed at the end of its cell";
    }
    while (!ends_cell(dialect, *at))
        at++;
    *cell = without_padding((bd_text){start, (size_t)(at - start)});
    return at;
}

bool csv_next(const csv_dialect *dialect, input_window *window, table_row *row, bd_error *error) {
    if (!window_fill(window, error))
        return false;
    *row = (table_row){.cells = row->cells, .line = window->line};
    char *at = window->next;
    for (size_t column = 0; column < MAX_COLUMNS; column++, at++) {
        at = read_cell(dialect, window, at, row, &row->cells[column]);
        if (row->cells[column].size > 0)
            row->count = column + 1;
        if (*at == '\n' || *at == '\r') {
            row->parted = column > 0;
            return window_end_line(window, at, error);
        }
    }
    return bd_fail(error, BD_LIMIT, "line %" PRIu64 " has more cells than the limit of %d", row->line,
                   MAX_COLUMNS);
}
