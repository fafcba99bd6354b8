/* A file's bytes, through a window of fixed size. Any number of windows may be open on one file. */
#ifndef BAYESCTL_FILES_INPUT_H
#define BAYESCTL_FILES_INPUT_H

#include "base/text.h"

#include <stdint.h>

enum { MAX_ROW_BYTES = 1 << 20 };

typedef struct {
    int descriptor;
    uint64_t size; /* when it was opened: what is appended later is left for next time */
    bool piped;    /* it is a temporary copy of a stream */
} input_file;

/* "-" is stdin. Release with input_close(). */
bool input_open(input_file *file, const char *path, bd_error *error);
void input_close(input_file *file);

typedef struct {
    uint64_t offset;
    uint64_t line; /* from 1 */
} input_place;

typedef struct {
    const input_file *file;
    char *bytes;
    char *next, *end; /* the unread bytes, which the reader may overwrite; *end is a line feed */
    uint64_t end_offset;
    uint64_t line; /* of `next` */
} input_window;

/* Release with window_close(), also after a failure. */
bool window_open(input_window *window, const input_file *file, input_place start, bd_error *error);
void window_close(input_window *window);

/* Brings MAX_ROW_BYTES into view, or all that is left. False at the end of the file, or with an error. */
bool window_fill(input_window *window, bd_error *error);

/* Moves past the line end at `at`, which is LF, CR, CRLF or `end`. Fails where the row was too long. */
bool window_end_line(input_window *window, char *at, bd_error *error);

input_place window_place(const input_window *window);

#endif
