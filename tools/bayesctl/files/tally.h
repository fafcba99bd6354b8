/* What became of a file's readings, and on which lines. */
#ifndef BAYESCTL_FILES_TALLY_H
#define BAYESCTL_FILES_TALLY_H

#include "base/error.h"
#include "wire/writer.h"

enum { REJECTIONS_KEPT = 100, RUNS_KEPT = 20 };

/* The first runs of consecutive lines. */
typedef struct {
    struct {
        uint64_t first, last;
    } runs[RUNS_KEPT];
    size_t count;
    bool more;
} line_runs;

/* Start from {0}. */
typedef struct {
    uint64_t accepted, missing, rejected;
    uint64_t loaded_before, too_early; /* readings that were left out on purpose */
    uint64_t steps_back;               /* readings that are older than the one before */
    line_runs missing_lines;
    line_runs skipped_lines; /* comments, units, totals and repeated headers */
    struct {
        uint64_t line;
        char message[BD_MESSAGE_SIZE];
    } rejections[REJECTIONS_KEPT]; /* those on the first lines, in order */
    size_t rejections_kept;
} file_tally;

void runs_add(line_runs *runs, uint64_t line);

/* Records the cause only: the caller counts. */
void tally_explain(file_tally *tally, uint64_t line, const char *message);

/* One line on stderr for each rejection that was kept, and one where time mostly runs backwards. */
void tally_warn(const file_tally *tally, const char *path);

/* The counts and the lines, for people, on stdout. */
void tally_print(const file_tally *tally);

/* The same, as keys of an open map. */
void tally_put(const file_tally *tally, bd_writer *writer);

#endif
