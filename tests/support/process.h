/* Runs programs for a test. Whatever is returned here lasts until the test ends and is never freed by the
 * caller. Children die with the test, and whatever goes wrong fails it. Call from the test's own thread. */
#ifndef TESTS_SUPPORT_PROCESS_H
#define TESTS_SUPPORT_PROCESS_H

#include "base/clock.h"

#include <criterion/criterion.h>
#include <stdarg.h>
#include <sys/types.h>

/* How long anything is waited for; a loaded machine under sanitizers must stay well within it. */
enum { PATIENCE_S = 60 };

/* A list of words that ends with NULL: ARGS("ls", "-l"). */
#define ARGS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Evaluates the condition again and again until it holds. */
#define WAIT_UNTIL(condition)                                                                                \
    for (double wait_start_s = bd_steady_seconds(); !(condition);)                                           \
    pause_or_give_up(wait_start_s, #condition)

typedef struct {
    pid_t pid;          /* 0 once it has ended */
    int input;          /* a pipe to its stdin; -1 once closed */
    int output, errors; /* files that collect its stdout and stderr */
    int status;         /* once it has ended: its exit status, or 128 plus the signal */
} process;

typedef struct {
    int status; /* the exit status, or 128 plus the signal */
    const char *out, *err;
} run_result;

/* Runs a program, found on PATH, to its end. The input may be NULL. */
run_result run_program(const char *input, const char *const *argv);

/* The same for a command line of bash, with no input. */
run_result run_shell(const char *format, ...) __attribute__((format(printf, 1, 2)));

process *process_start(const char *const *argv);
void process_write(process *child, const char *text);
bool process_running(process *child);

/* All that it has written so far. */
const char *process_output(const process *child);
const char *process_errors(const process *child);

/* Closes its stdin and waits for its end. A sanitizer's report on its stderr fails the test. */
run_result process_wait(process *child);

/* Sends the signal first. */
run_result process_stop(process *child, int signal_number);

/* A loopback port that nobody else is given while the test runs. A server binds it with SO_REUSEADDR, as
 * nearly all do; until one does, connections are refused. */
int reserve_port(void);

/* A path in this test's own folder, which is removed at the end; "" is the folder itself. */
const char *scratch_path(const char *name);

/* Writes the text to such a path, and returns the path. */
const char *scratch_file(const char *name, const char *text);

const char *file_text(const char *path);
const char *text_of(const char *format, ...) __attribute__((format(printf, 1, 2)));
const char *text_of_list(const char *format, va_list arguments) __attribute__((format(printf, 1, 0)));

/* The first list of words, then the second. Either may be NULL. */
const char *const *join_words(const char *const *first, const char *const *second);

/* Takes over any allocation, so that it does not count as a leak. */
void *keep_for_test(void *allocation);

void pause_or_give_up(double start_s, const char *condition);

#endif
