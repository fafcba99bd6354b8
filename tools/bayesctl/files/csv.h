/* Splits rows as RFC 4180 does, with any separator and any line end. */
#ifndef BAYESCTL_FILES_CSV_H
#define BAYESCTL_FILES_CSV_H

#include "bayesctl/files/input.h"
#include "bayesctl/files/row.h"

#include <limits.h>

typedef struct {
    char separator; /* a space stands for any run of blanks; a line feed leaves rows whole */
    bool ends_cell[UCHAR_MAX + 1];
} csv_dialect;

csv_dialect csv_dialect_of(char separator);

/* False at the end of the file, or with an error. */
bool csv_next(const csv_dialect *dialect, input_window *window, table_row *row, bd_error *error);

#endif
