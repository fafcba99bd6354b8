/* A real bayesd for a test to talk to. As in process.h, results are never freed by the caller, and whatever
 * goes wrong fails the test. JSON is formatted as by printf; in the format itself ' stands for ".
 *
 *     test_daemon *d = daemon_start(NULL);
 *     daemon_ok(d, "{'op': 'observe', 'readings': {'name': 'a', 'value': %g, 'var': 1}}", 2.5);
 *     cr_assert_eq(number_at(daemon_get(d, "a"), "mean"), 2.5);
 *     daemon_stop(d);
 */
#ifndef TESTS_SUPPORT_DAEMON_H
#define TESTS_SUPPORT_DAEMON_H

#include "base/text.h"
#include "support/process.h"

#include <jansson.h>

#define BAYESD BINARY_DIR "/bayesd"
#define BAYESCTL BINARY_DIR "/bayesctl"
#define JSON_FORMAT(position) __attribute__((format(printf, (position), (position) + 1)))

typedef struct {
    const char *ingest, *feed, *control; /* tcp://127.0.0.1:PORT */
    const char *http;                    /* 127.0.0.1:PORT */
    int http_port;
    const char *state;          /* NULL: no --state */
    const char *const *flags;   /* these follow the flags above, which are left out where NULL */
    const char *const *wrapper; /* words before the program, such as ARGS("prlimit", "--as=1000000000") */
    process *process;
    void *requests, *pusher; /* ZeroMQ sockets, connected when first needed */
} test_daemon;

/* Starts one on its own ports and state folder, and waits until it answers. The flags may be NULL. */
test_daemon *daemon_start(const char *const *flags);

/* The same in steps, for changing the fields first, or for a daemon that will not answer a plain request. */
test_daemon *daemon_new(const char *const *flags);
void daemon_launch(test_daemon *d);
void daemon_await(test_daemon *d);

/* SIGTERM; it must exit with 0. End every test so, or a sanitizer's report goes unseen. */
void daemon_stop(test_daemon *d);
void daemon_kill(test_daemon *d);

/* Stops it if it runs, then starts it again on the same ports and state. */
void daemon_restart(test_daemon *d);

const char *daemon_log(const test_daemon *d);

/* The reply to a control request. NaN and infinities come back as null. */
json_t *daemon_ask(test_daemon *d, const char *format, ...) JSON_FORMAT(2);
json_t *daemon_ask_bytes(test_daemon *d, const void *bytes, size_t size);

/* As daemon_ask(), where the reply must be `ok`. */
json_t *daemon_ok(test_daemon *d, const char *format, ...) JSON_FORMAT(2);

json_t *daemon_get(test_daemon *d, const char *name);
double daemon_stat(test_daemon *d, const char *key);

/* Sends one frame to ingest. To see it applied: WAIT_UNTIL(daemon_stat(d, "accepted") == 1); */
void daemon_push(test_daemon *d, const char *format, ...) JSON_FORMAT(2);
void daemon_push_bytes(test_daemon *d, const void *bytes, size_t size);

/* A SUB socket whose subscription has arrived. Finding that out takes a few readings of a parameter
 * `~probe`, which is deleted again; `accepted` counts them, and feed_receive() skips their messages. */
void *daemon_subscribe(test_daemon *d, const char *topic);

typedef struct {
    const char *topic; /* NULL: nothing came */
    json_t *body;
} feed_message;

/* The next message, which must come. */
feed_message feed_receive(void *subscriber);
feed_message feed_receive_within(void *subscriber, double seconds);

/* Points the BAYESD_ variables of this test and its children at the daemon. */
void daemon_export(const test_daemon *d);

/* Runs bayesctl against the daemon: daemon_ctl(d, NULL, ARGS("get", "a")). The input may be NULL. */
run_result daemon_ctl(const test_daemon *d, const char *input, const char *const *arguments);
process *daemon_ctl_start(const test_daemon *d, const char *const *arguments);

/* A ZeroMQ socket that waits PATIENCE_S at most and does not linger; connected unless the endpoint is NULL.
 */
void *test_socket(int type, const char *endpoint);
void send_json(void *socket, const char *format, ...) JSON_FORMAT(2);

/* The last frame of the next message, decoded. */
json_t *receive_json(void *socket);

/* The JSON as msgpack. */
bd_text packed_json(const char *format, ...) JSON_FORMAT(1);
bd_text packed_json_list(const char *format, va_list arguments) __attribute__((format(printf, 1, 0)));

json_t *parse_json(const char *text);
const char *json_text(const json_t *value);

/* Follows a path such as "fit.nll" or "mean.0". NULL, NaN and "" where nothing of the type is there. */
json_t *value_at(const json_t *root, const char *path);
double number_at(const json_t *root, const char *path);
const char *string_at(const json_t *root, const char *path);

#endif
