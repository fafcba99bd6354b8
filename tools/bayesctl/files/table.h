/* A file seen as a table with titled columns, whether it holds CSV or JSON Lines. */
#ifndef BAYESCTL_FILES_TABLE_H
#define BAYESCTL_FILES_TABLE_H

#include "bayesctl/files/csv.h"
#include "bayesctl/files/jsonl.h"

/* How many rows are looked at to find the separator, the header and what the columns hold. */
enum { SAMPLE_ROWS = 1000 };

typedef struct {
    input_file file;
    char separator;       /* CSV only */
    json_t *json_columns; /* JSON Lines only */
    input_place start;    /* of the rows under the header */
    char **titles;        /* one for each column; empty where it has none */
    size_t width;
    uint64_t header_line; /* 0 where there is none */
} data_table;

/* Adds a column. */
bool table_add_title(data_table *table, bd_text title, bd_error *error);

/* Returns how many columns match the title best, and gives the first. */
size_t table_find(const data_table *table, bd_text title, size_t *column);

void table_close(data_table *table);

typedef struct {
    input_window window;
    csv_dialect csv;
    jsonl_reader json;
    table_row row;
} table_cursor;

/* Release with cursor_close(), also after a failure. */
bool cursor_open(table_cursor *cursor, const data_table *table, bd_error *error);
void cursor_close(table_cursor *cursor);

/* Reads the next row that is not empty. False at the end of the file, or with an error. */
bool cursor_next(table_cursor *cursor, bd_error *error);

/* Returns whether to go on. The cursor holds the row. */
typedef bool row_visitor(void *context, const table_cursor *cursor);

/* Shows the visitor at most so many rows, from the first. False where there is an error afterwards. */
bool table_visit(const data_table *table, uint64_t most, row_visitor *visit, void *context, bd_error *error);

#endif
