#include "support/web.h"

#include <dirent.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

TestSuite(stream, .timeout = 300);

static process *open_stream(const test_daemon *d, const char *query) {
    return process_start(
        ARGS("curl", "-sSN", "--noproxy", "*", text_of("http://%s/api/stream%s", d->http, query)));
}

static bool has_shown(const process *stream, const char *text) {
    return strstr(process_output(stream), text) != NULL;
}

static void observe_all(test_daemon *d, int value) {
    daemon_ok(d,
              "{'op': 'observe', 'readings': {'name': ['a/b', 'ab', 'b', 'a'], 'value': [%d, %d, %d, %d], "
              "'var': 1}}",
              value + 100, value + 200, value + 300, value);
}

Test(stream, each_stream_starts_with_its_summaries_and_follows_them) {
    test_daemon *d = daemon_start(NULL);
    observe_all(d, 1);
    process *first = open_stream(d, "?prefix=a");
    WAIT_UNTIL(has_shown(first, "\"mean\":1.0,") && has_shown(first, "\"mean\":201.0,"));
    process *again = open_stream(d, "?prefix=a");
    process *one = open_stream(d, "?name=a");
    process *below = open_stream(d, "?prefix=a/");
    WAIT_UNTIL(has_shown(again, "\"mean\":201.0,") && has_shown(one, "\"mean\":1.0,") &&
               has_shown(below, "\"mean\":101.0,"));
    process_stop(first, SIGTERM);
    observe_all(d, 3);
    WAIT_UNTIL(has_shown(again, "\"mean\":2.0,") && has_shown(one, "\"mean\":2.0,") &&
               has_shown(below, "\"mean\":102.0,"));

    daemon_stop(d);
    cr_expect_not(has_shown(again, "\"name\":\"b\""));
    cr_expect_not(has_shown(one, "\"name\":\"a/b\"") || has_shown(one, "\"name\":\"ab\""));
    cr_expect_not(has_shown(below, "\"name\":\"a\""));
    cr_expect(has_shown(one, "\n\ndata: {\"name\":\"a\","), "%s", process_output(one));
}

/* Whether the next line is the first to show one of many/ with n = 2. */
static bool reads_second_state(FILE *events, bool *current) {
    static const char start[] = "data: {\"name\":\"many/";
    char line[1000];
    cr_assert(fgets(line, sizeof line, events), "the stream has ended");
    if (strncmp(line, start, strlen(start)) != 0 || !strstr(line, "\"n\":2,"))
        return false;
    bool *seen = &current[strtol(line + strlen(start), NULL, 10)];
    bool is_first = !*seen;
    *seen = true;
    return is_first;
}

Test(stream, a_client_that_fell_behind_still_comes_to_every_last_state) {
    enum { PARAMETERS = 40000 }; /* their summaries are more than the kernel's buffers hold */
    test_daemon *d = daemon_start(NULL);
    web_observe_many(d, PARAMETERS, 1);
    FILE *events = fdopen(web_stall(d, "GET /api/stream HTTP/1.0\r\n\r\n"), "r");
    cr_assert_eq(fgetc(events), 'H');
    web_observe_many(d, PARAMETERS, 3);
    process *prompt = open_stream(d, "?name=many/039999");
    WAIT_UNTIL(has_shown(prompt, "\"n\":2,"));

    static bool current[PARAMETERS];
    for (size_t left = PARAMETERS; left > 0;)
        left -= reads_second_state(events, current);
    fclose(events);
    daemon_stop(d);
}

/* Small packets keep the kernel's buffers small, as on a slow network. */
static FILE *open_narrow_stream(const test_daemon *d) {
    static const char request[] = "GET /api/stream HTTP/1.0\r\n\r\n";
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons((uint16_t)d->http_port),
                                  .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int connection = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    setsockopt(connection, IPPROTO_TCP, TCP_MAXSEG, &(int){1460}, sizeof(int));
    setsockopt(connection, SOL_SOCKET, SO_RCVBUF, &(int){16384}, sizeof(int));
    cr_assert_eq(connect(connection, (struct sockaddr *)&address, sizeof address), 0);
    cr_assert_eq(write(connection, request, strlen(request)), (ssize_t)strlen(request));
    return fdopen(connection, "r");
}

Test(stream, busy_parameters_do_not_keep_a_slow_client_from_the_quiet_ones) {
    enum { QUIET = 10000, BUSY = 3000, LINES_PER_PAUSE = 2000, MOST_LINES = 20 * (QUIET + BUSY) };
    test_daemon *d = daemon_start(NULL);
    web_observe_many(d, QUIET, 1);
    FILE *events = open_narrow_stream(d);
    cr_assert_eq(fgetc(events), 'H');
    web_observe_many(d, QUIET, 3);
    json_t *names = keep_for_test(json_array());
    json_t *values = keep_for_test(json_array());
    for (int i = 0; i < BUSY; i++) {
        json_array_append_new(names, json_sprintf("other/%d", i));
        json_array_append_new(values, json_integer(i));
    }

    static bool current[QUIET];
    for (size_t left = QUIET, lines = 0; left > 0; lines++) {
        cr_assert_lt(lines, MOST_LINES, "%zu never came", left);
        if (lines % LINES_PER_PAUSE == 0) {
            daemon_ok(d, "{'op':'observe','readings':{'name':%s,'value':%s}}", json_text(names),
                      json_text(values));
            usleep(120000); /* a round of latest/ fills the mailbox */
        }
        left -= reads_second_state(events, current);
    }
    fclose(events);
    daemon_stop(d);
}

static size_t count_threads(const test_daemon *d) {
    DIR *tasks = opendir(text_of("/proc/%d/task", d->process->pid));
    size_t count = 0;
    while (readdir(tasks))
        count++;
    closedir(tasks);
    return count;
}

Test(stream, an_idle_stream_ends_once_its_client_has_gone) {
    test_daemon *d = daemon_start(NULL);
    process *stream = open_stream(d, "");
    WAIT_UNTIL(has_shown(stream, "retry:"));
    size_t threads = count_threads(d);
    process_stop(stream, SIGTERM);
    WAIT_UNTIL(count_threads(d) < threads);
    daemon_stop(d);
}
