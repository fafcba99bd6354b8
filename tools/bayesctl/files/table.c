#include "bayesctl/files/table.h"

#include "bayesctl/files/words.h"

#include <stdlib.h>

bool table_add_title(data_table *table, bd_text title, bd_error *error) {
    if (!table->titles && !(table->titles = calloc(MAX_COLUMNS, sizeof *table->titles)))
        return bd_fail_memory(error);
    char *copy = strndup(title.data, title.size);
    if (!copy)
        return bd_fail_memory(error);
    /* Spreadsheets let a title run over several lines. */
    for (char *at = copy; (at = strpbrk(at, "\r\n\t"));)
        *at = ' ';
    table->titles[table->width++] = copy;
    return true;
}

size_t table_find(const data_table *table, bd_text title, size_t *column) {
    title_match best = MATCH_NONE;
    size_t matches = 0;
    for (size_t i = 0; i < table->width; i++) {
        title_match match = match_title(bd_text_of(table->titles[i]), title);
        if (match > best) {
            best = match;
            matches = 0;
            *column = i;
        }
        matches += match == best && match != MATCH_NONE;
    }
    return matches;
}

void table_close(data_table *table) {
    for (size_t column = 0; column < table->width; column++)
        free(table->titles[column]);
    free(table->titles);
    json_decref(table->json_columns);
    input_close(&table->file);
}

bool cursor_open(table_cursor *cursor, const data_table *table, bd_error *error) {
    *cursor = (table_cursor){.csv = csv_dialect_of(table->separator),
                             .json.columns = table->json_columns,
                             .row.cells = malloc(MAX_COLUMNS * sizeof(bd_text))};
    return (cursor->row.cells || bd_fail_memory(error)) &&
           window_open(&cursor->window, &table->file, table->start, error);
}

void cursor_close(table_cursor *cursor) {
    window_close(&cursor->window);
    jsonl_free(&cursor->json);
    free(cursor->row.cells);
    cursor->row.cells = NULL;
}

bool cursor_next(table_cursor *cursor, bd_error *error) {
    table_row *row = &cursor->row;
    while (cursor->json.columns ? jsonl_next(&cursor->json, &cursor->window, row, error)
                                : csv_next(&cursor->csv, &cursor->window, row, error))
        if (row->count > 0 || row->damage)
            return true;
    return false;
}

bool table_visit(const data_table *table, uint64_t most, row_visitor *visit, void *context, bd_error *error) {
    table_cursor cursor;
    bool more = cursor_open(&cursor, table, error);
    for (uint64_t seen = 0; more && seen < most; seen++)
        more = cursor_next(&cursor, error) && visit(context, &cursor);
    cursor_close(&cursor);
    return error->code == BD_NO_ERROR;
}
