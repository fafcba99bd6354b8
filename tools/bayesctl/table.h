/* Text in aligned columns. */
#ifndef BAYESCTL_TABLE_H
#define BAYESCTL_TABLE_H

#include "base/buffer.h"

enum { CTL_MAX_COLUMNS = 8 };

/* Start from {.layout = ...}. */
typedef struct {
    const char *layout; /* a letter for each column: l or r, the side that it is aligned to */
    bd_buffer cells;    /* each with its terminator */
    size_t count;
    int widths[CTL_MAX_COLUMNS];
} ctl_table;

/* Adds the next cell, row by row, made printable. */
void ctl_cell(ctl_table *table, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Adds a cell for each string, up to a NULL. */
void ctl_cells(ctl_table *table, ...) __attribute__((sentinel));

/* Prints the rows and releases them. Rows added later keep the widths so far. */
void ctl_table_print(ctl_table *table);

#endif
