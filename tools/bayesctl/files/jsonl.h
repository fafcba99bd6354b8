/* Reads JSON Lines as a table. Nested values are columns too: "power.watts", "x.1". */
#ifndef BAYESCTL_FILES_JSONL_H
#define BAYESCTL_FILES_JSONL_H

#include "bayesctl/files/input.h"
#include "bayesctl/files/row.h"
#include "wire/json.h"

/* Start from {.columns = ...}; release with jsonl_free(). */
typedef struct {
    json_t *columns;  /* borrowed: maps a key to its column, and gains the keys that it lacks */
    bd_writer packed; /* the line, as msgpack */
    bd_document document;
    bd_buffer numbers; /* the text of the cells that are not strings */
    bd_buffer key;
    bd_error damage;
} jsonl_reader;

/* False at the end of the file, or with an error. */
bool jsonl_next(jsonl_reader *reader, input_window *window, table_row *row, bd_error *error);
void jsonl_free(jsonl_reader *reader);

#endif
