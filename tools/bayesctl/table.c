#include "bayesctl/table.h"

#include "bayesctl/output.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <uniwidth.h>

enum { GAP = 2 };

static int width_of(const char *text) {
    return u8_strwidth((const uint8_t *)text, "UTF-8");
}

void ctl_cell(ctl_table *table, const char *format, ...) {
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int size = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (size < 0) {
        table->cells.failed = true;
        return;
    }
    bd_make_printable(text);
    int *widest = &table->widths[table->count++ % strlen(table->layout)];
    int width = width_of(text);
    *widest = width > *widest ? width : *widest;
    bd_buffer_append(&table->cells, text, strlen(text) + 1);
    free(text);
}

void ctl_cells(ctl_table *table, ...) {
    va_list cells;
    va_start(cells, table);
    for (const char *text = va_arg(cells, const char *); text; text = va_arg(cells, const char *))
        ctl_cell(table, "%s", text);
    va_end(cells);
}

/* Returns the next row. Spaces are held back until text follows them, so that no line ends in any. */
static const char *print_row(const ctl_table *table, const char *cell) {
    int spaces = 0;
    for (size_t column = 0; table->layout[column]; column++, cell += strlen(cell) + 1) {
        int slack = table->widths[column] - width_of(cell);
        bool right = table->layout[column] == 'r';
        spaces += right ? slack : 0;
        if (*cell) {
            printf("%*s%s", spaces, "", cell);
            spaces = 0;
        }
        spaces += (right ? 0 : slack) + (table->widths[column] > 0 ? GAP : 0);
    }
    putchar('\n');
    return cell;
}

void ctl_table_print(ctl_table *table) {
    if (table->cells.failed)
        ctl_exit_out_of_memory();
    const char *row = table->cells.data;
    for (size_t rows = table->count / strlen(table->layout); rows > 0; rows--)
        row = print_row(table, row);
    bd_buffer_free(&table->cells);
    table->count = 0;
}
