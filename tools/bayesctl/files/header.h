/* Finds a CSV table's header, under whatever titles and export details come first. */
#ifndef BAYESCTL_FILES_HEADER_H
#define BAYESCTL_FILES_HEADER_H

#include "bayesctl/files/options.h"
#include "bayesctl/files/table.h"

/* How many of the row's first cells hold a number or a date, counting no further than `most`. */
size_t count_data_cells(const table_row *row, size_t most);

typedef struct {
    uint64_t line;       /* of the header; 0 where there is none */
    uint64_t first_data; /* the first line that is as wide as the table; 0 where there is none */
    size_t width;        /* of most rows of data */
} header_place;

bool header_find(const data_table *table, const file_options *options, header_place *place, bd_error *error);

/* Gives the table its titles, which are "column1" and so on without a header, and moves its start. */
bool header_take(data_table *table, header_place place, bd_error *error);

#endif
