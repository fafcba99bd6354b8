/* One pass over a file, reading by reading. What is missing or unreadable goes to the tally instead. */
#ifndef BAYESCTL_FILES_READER_H
#define BAYESCTL_FILES_READER_H

#include "bayesctl/files/source.h"
#include "bayesctl/files/tally.h"
#include "wire/reading.h"

#include <math.h>

typedef struct {
    bd_text name;
    double value;
    double time_s;              /* only where the reader is `timed` */
    double extras[EXTRA_ROLES]; /* of the roles in the plan; NaN for noise that is not given */
    double x[BD_MAX_FEATURES];
    uint64_t line;
} file_reading;

typedef enum { CELL_READ, CELL_MISSING, CELL_BAD } cell_outcome;

typedef struct {
    file_source *source;
    table_cursor cursor;
    time_format time;
    bool timed;
    column_role extras[EXTRA_ROLES]; /* those in the plan */
    size_t extra_count;

    size_t next_value;        /* among the row's */
    cell_outcome row_outcome; /* of the cells that its values share */
    bd_error row_fault;
    uint64_t rows;

    file_reading reading;
    uint64_t count;    /* of the readings so far */
    uint64_t checksum; /* of what they say, however it is spelt */
    double newest_s;   /* of their times, leaving out those that lie too far ahead to be accepted */
    double previous_s, tomorrow_s;
    bd_error failure; /* why the pass ended early */
    file_tally tally;
} file_reader;

/* Release with reader_free(). NULL on failure. */
file_reader *reader_new(file_source *source, bd_error *error);
void reader_free(file_reader *reader);

/* Moves to the next reading. False at the end of the file, or with a failure. */
bool reader_next(file_reader *reader);

/* Makes the reader's failure the caller's, if it has one. */
bool reader_check(const file_reader *reader, bd_error *error);

/* Rounded, and kept within 60 bits. */
static inline int64_t to_milliseconds(double seconds) {
    return llrint(seconds < -1e14 ? -1e17 : seconds > 1e14 ? 1e17 : seconds * 1e3);
}

#endif
