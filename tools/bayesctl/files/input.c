#include "bayesctl/files/input.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { WINDOW_BYTES = 4 * MAX_ROW_BYTES, COPY_BYTES = 1 << 16 };

static bool fail_system(bd_error *error, const char *action) {
    return bd_fail(error, BD_BAD_REQUEST, "cannot %s: %s", action, strerror(errno));
}

static bool copy_stream(int stream, FILE *copy, uint64_t *size, bd_error *error) {
    char bytes[COPY_BYTES];
    ssize_t got = 0;
    while ((got = read(stream, bytes, sizeof bytes)) > 0)
        *size += fwrite(bytes, 1, (size_t)got, copy);
    if (got < 0)
        return fail_system(error, "read it");
    return (fflush(copy) == 0 && !ferror(copy)) || fail_system(error, "write a temporary copy");
}

/* Settling what is ambiguous takes a second look, which a stream does not allow. */
static bool replace_with_copy(input_file *file, bd_error *error) {
    FILE *copy = tmpfile();
    if (!copy)
        return fail_system(error, "make a temporary copy");
    file->piped = true;
    bool ok = copy_stream(file->descriptor, copy, &file->size, error) &&
              (dup2(fileno(copy), file->descriptor) >= 0 || fail_system(error, "make a temporary copy"));
    fclose(copy);
    return ok;
}

bool input_open(input_file *file, const char *path, bd_error *error) {
    bool is_stdin = strcmp(path, "-") == 0;
    *file = (input_file){.descriptor = is_stdin ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC)};
    struct stat status;
    if (file->descriptor < 0 || fstat(file->descriptor, &status) != 0)
        return fail_system(error, "open it");
    if (is_stdin || !S_ISREG(status.st_mode))
        return replace_with_copy(file, error);
    file->size = (uint64_t)status.st_size;
    return true;
}

void input_close(input_file *file) {
    if (file->descriptor >= 0)
        close(file->descriptor);
    file->descriptor = -1;
}

bool window_open(input_window *window, const input_file *file, input_place start, bd_error *error) {
    char *bytes = malloc(WINDOW_BYTES + 1);
    *window = (input_window){file, bytes, bytes, bytes, start.offset, start.line};
    return bytes || bd_fail_memory(error);
}

void window_close(input_window *window) {
    free(window->bytes);
    window->bytes = NULL;
}

static bool slide(input_window *window, bd_error *error) {
    size_t kept = (size_t)(window->end - window->next);
    uint64_t left = window->file->size - window->end_offset;
    size_t wanted = left < WINDOW_BYTES - kept ? (size_t)left : WINDOW_BYTES - kept;
    memmove(window->bytes, window->next, kept);
    ssize_t got = pread(window->file->descriptor, window->bytes + kept, wanted, (off_t)window->end_offset);
    if (got < 0)
        return fail_system(error, "read it");
    if ((size_t)got < wanted)
        return bd_fail(error, BD_BAD_REQUEST, "the file was cut short while it was being read");
    window->next = window->bytes;
    window->end = window->bytes + kept + wanted;
    window->end_offset += wanted;
    *window->end = '\n';
    return true;
}

bool window_fill(input_window *window, bd_error *error) {
    if (window->end - window->next > MAX_ROW_BYTES + 1)
        return true;
    return (window->end_offset == window->file->size || slide(window, error)) && window->next < window->end;
}

bool window_end_line(input_window *window, char *at, bd_error *error) {
    if (at - window->next > MAX_ROW_BYTES)
        return bd_fail(error, BD_LIMIT, "line %" PRIu64 " is longer than the limit of %d bytes", window->line,
                       MAX_ROW_BYTES);
    if (at[0] == '\r' && at[1] == '\n')
        at++;
    window->next = at < window->end ? at + 1 : window->end;
    window->line++;
    return true;
}

input_place window_place(const input_window *window) {
    return (input_place){window->end_offset - (uint64_t)(window->end - window->next), window->line};
}
