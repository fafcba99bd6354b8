#include "support/process.h"

#include "base/buffer.h"

#include <fcntl.h>
#include <ftw.h>
#include <netinet/in.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* Each test is a process of its own, so these start empty in each. */
static bd_buffer kept, children;
static const char *scratch_folder;

void *keep_for_test(void *allocation) {
    cr_assert(allocation && bd_buffer_append(&kept, &allocation, sizeof allocation), "out of memory");
    return allocation;
}

const char *text_of_list(const char *format, va_list arguments) {
    char *text;
    return keep_for_test(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

const char *text_of(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = text_of_list(format, arguments);
    va_end(arguments);
    return text;
}

static size_t count_words(const char *const *words) {
    size_t count = 0;
    while (words && words[count])
        count++;
    return count;
}

const char *const *join_words(const char *const *first, const char *const *second) {
    size_t head = count_words(first), total = head + count_words(second);
    const char **words = keep_for_test(calloc(total + 1, sizeof *words));
    for (size_t i = 0; i < total; i++)
        words[i] = text_of("%s", i < head ? first[i] : second[i - head]);
    return words;
}

void pause_or_give_up(double start_s, const char *condition) {
    double waited_s = bd_steady_seconds() - start_s;
    if (waited_s > PATIENCE_S)
        cr_assert_fail("gave up waiting until %s", condition);
    usleep(waited_s < 0.5 ? 2000 : 20000);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)type, (void)walk;
    return remove(path);
}

__attribute__((destructor)) static void clean_up(void) {
    process **started = (process **)children.data;
    for (size_t i = 0; i < children.size / sizeof(void *); i++)
        if (started[i]->pid > 0) {
            kill(-started[i]->pid, SIGKILL);
            waitpid(started[i]->pid, NULL, 0);
        }
    if (scratch_folder)
        nftw(scratch_folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_path(const char *name) {
    if (!scratch_folder) {
        char folder[] = P_tmpdir "/bayesd-test-XXXXXX";
        cr_assert(mkdtemp(folder), "cannot make a scratch folder");
        scratch_folder = text_of("%s", folder);
    }
    return *name ? text_of("%s/%s", scratch_folder, name) : scratch_folder;
}

const char *scratch_file(const char *name, const char *text) {
    const char *path = scratch_path(name);
    FILE *file = fopen(path, "we");
    cr_assert(file && fputs(text, file) >= 0 && fclose(file) == 0, "cannot write %s", path);
    return path;
}

static const char *text_in(int descriptor) {
    bd_buffer text = {0};
    char block[1 << 16];
    for (ssize_t size; (size = pread(descriptor, block, sizeof block, (off_t)text.size)) > 0;)
        bd_buffer_append(&text, block, (size_t)size);
    bd_buffer_append(&text, "", 1);
    return keep_for_test(text.failed ? NULL : text.data);
}

const char *file_text(const char *path) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    cr_assert(descriptor >= 0, "cannot read %s", path);
    const char *text = text_in(descriptor);
    close(descriptor);
    return text;
}

/* Linux hands a bound port to nobody who asks for any port, yet lets a listener that names it share it with
 * a socket that does not listen. So the socket stays open. */
int reserve_port(void) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    int holder = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), on = 1;
    cr_assert(holder >= 0 && setsockopt(holder, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
                  bind(holder, (struct sockaddr *)&address, size) == 0 &&
                  getsockname(holder, (struct sockaddr *)&address, &size) == 0,
              "cannot reserve a port");
    return ntohs(address.sin_port);
}

static void become(const char *const *argv, int input, const process *child) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setpgid(0, 0);
    /* A shell's background job ignores SIGINT, and programs would inherit that. */
    signal(SIGINT, SIG_DFL);
    signal(SIGPIPE, SIG_DFL);
    dup2(input, STDIN_FILENO);
    dup2(child->output, STDOUT_FILENO);
    dup2(child->errors, STDERR_FILENO);
    execvp(argv[0], (char *const *)argv);
    perror(argv[0]);
    _exit(127);
}

static int collecting_file(void) {
    int descriptor = memfd_create("output", MFD_CLOEXEC);
    cr_assert(descriptor >= 0 && fcntl(descriptor, F_SETFL, O_APPEND) == 0, "cannot collect output");
    return descriptor;
}

process *process_start(const char *const *argv) {
    signal(SIGPIPE, SIG_IGN);
    int ends[2];
    cr_assert(pipe2(ends, O_CLOEXEC) == 0, "cannot make a pipe");
    process *child = keep_for_test(malloc(sizeof *child));
    *child = (process){.input = ends[1], .output = collecting_file(), .errors = collecting_file()};
    child->pid = fork();
    if (child->pid == 0)
        become(argv, ends[0], child);
    close(ends[0]);
    cr_assert(child->pid > 0 && bd_buffer_append(&children, &child, sizeof(void *)), "cannot start %s",
              argv[0]);
    return child;
}

/* A program may end without reading all of its input; its status tells the rest. */
void process_write(process *child, const char *text) {
    ssize_t written = 0;
    for (size_t left = strlen(text); left > 0 && written >= 0; left -= (size_t)written, text += written)
        written = write(child->input, text, left);
}

bool process_running(process *child) {
    int status;
    if (child->pid > 0 && waitpid(child->pid, &status, WNOHANG) == child->pid) {
        child->pid = 0;
        child->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    }
    return child->pid > 0;
}

const char *process_output(const process *child) {
    return text_in(child->output);
}

const char *process_errors(const process *child) {
    return text_in(child->errors);
}

run_result process_wait(process *child) {
    if (child->input >= 0)
        close(child->input);
    child->input = -1;
    WAIT_UNTIL(!process_running(child));
    run_result result = {child->status, process_output(child), process_errors(child)};
    cr_assert(!strstr(result.err, "Sanitizer: ") && !strstr(result.err, ": runtime error: "), "%s",
              result.err);
    return result;
}

run_result process_stop(process *child, int signal_number) {
    if (process_running(child))
        kill(child->pid, signal_number);
    return process_wait(child);
}

run_result run_program(const char *input, const char *const *argv) {
    process *child = process_start(argv);
    if (input)
        process_write(child, input);
    run_result result = process_wait(child);
    close(child->output);
    close(child->errors);
    return result;
}

run_result run_shell(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *command = text_of_list(format, arguments);
    va_end(arguments);
    return run_program(NULL, ARGS("bash", "-o", "pipefail", "-c", command));
}
