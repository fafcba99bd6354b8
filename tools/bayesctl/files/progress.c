#include "bayesctl/files/progress.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"

void progress_show(const file_reader *reader) {
    input_place place = window_place(&reader->cursor.window);
    if (isatty(STDERR_FILENO))
        fprintf(stderr, ERASE_LINE "%3.0f%%  line %" PRIu64 ", %" PRIu64 " accepted, %" PRIu64 " rejected",
                100 * (double)place.offset / (double)reader->source->table.file.size, reader->cursor.row.line,
                reader->tally.accepted, reader->tally.rejected);
}

void progress_clear(void) {
    if (isatty(STDERR_FILENO))
        fputs(ERASE_LINE, stderr);
}
