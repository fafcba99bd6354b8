/* An open file, with all that is known of how to read it. */
#ifndef BAYESCTL_FILES_SOURCE_H
#define BAYESCTL_FILES_SOURCE_H

#include "base/buffer.h"
#include "bayesctl/files/plan.h"

typedef struct {
    file_options options; /* the decimal mark and the time format are filled in as they are settled */
    data_table table;
    column_plan plan;
    double missing_numbers[MAX_REPEATS];
    size_t missing_number_count;
    int64_t after_ms;  /* readings up to this time are left out; INT64_MIN for none */
    bool count_time;   /* without times, rows are to lie a second apart */
    bd_text only_name; /* of the one parameter; no data where there may be several */
    bd_buffer name;
} file_source;

/* Opens the call's first argument. Release with source_close(), also after a failure. */
bool source_open(file_source *source, ctl_call *call);
void source_close(file_source *source);

/* The parameter that a row's so-manieth value belongs to. It lasts until the row ends or this is called
 * again. Its data is NULL where memory ran out. */
bd_text source_name(file_source *source, const table_row *row, size_t value);

/* Puts the file's path before the message of a failure. Returns false. */
bool source_blame(const file_source *source, bd_error *error);

#endif
