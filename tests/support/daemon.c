#include "support/daemon.h"

#include "wire/json.h"

#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <zmq.h>

#define PROBE "~probe"

/* Declares `name` as the JSON text that a variadic function's format and arguments give. */
#define FORMATTED_JSON(name, format)                                                                         \
    va_list arguments;                                                                                       \
    va_start(arguments, format);                                                                             \
    const char *(name) = format_json(format, arguments);                                                     \
    va_end(arguments)

static const char *format_json(const char *format, va_list arguments) {
    char *quoted = keep_for_test(strdup(format));
    for (char *quote = quoted; (quote = strchr(quote, '\''));)
        *quote = '"';
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
    return text_of_list(quoted, arguments);
#pragma GCC diagnostic pop
}

json_t *parse_json(const char *text) {
    json_error_t error;
    json_t *value = json_loads(text, JSON_DECODE_ANY, &error);
    cr_assert(value, "%s in: %s", error.text, text);
    return keep_for_test(value);
}

const char *json_text(const json_t *value) {
    return value ? keep_for_test(json_dumps(value, JSON_ENCODE_ANY)) : "(absent)";
}

json_t *value_at(const json_t *root, const char *path) {
    size_t size = strcspn(path, ".");
    json_t *inner = json_is_array(root) ? json_array_get(root, strtoul(path, NULL, 10))
                                        : json_object_getn(root, path, size);
    return path[size] ? value_at(inner, path + size + 1) : inner;
}

double number_at(const json_t *root, const char *path) {
    const json_t *value = value_at(root, path);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

const char *string_at(const json_t *root, const char *path) {
    const json_t *value = value_at(root, path);
    return json_is_string(value) ? json_string_value(value) : "";
}

void *test_socket(int type, const char *endpoint) {
    static void *context;
    if (!context)
        context = zmq_ctx_new();
    void *socket = zmq_socket(context, type);
    cr_assert(socket, "cannot make a socket");
    const int options[][2] = {{ZMQ_LINGER, 0},
                              {ZMQ_RECONNECT_IVL, 10},
                              {ZMQ_RCVTIMEO, PATIENCE_S * 1000},
                              {ZMQ_SNDTIMEO, PATIENCE_S * 1000}};
    for (size_t i = 0; i < sizeof options / sizeof *options; i++)
        zmq_setsockopt(socket, options[i][0], &options[i][1], sizeof(int));
    cr_assert(!endpoint || zmq_connect(socket, endpoint) == 0, "cannot connect to %s", endpoint);
    return socket;
}

static void send_bytes(void *socket, const void *bytes, size_t size) {
    cr_assert(zmq_send(socket, bytes, size, 0) >= 0, "cannot send: %s", zmq_strerror(zmq_errno()));
}

static bd_text packed_text(const char *text) {
    bd_writer packed = {0};
    bd_error error = {0};
    cr_assert(bd_put_json_text(&packed, NULL, bd_text_of(text), &error), "%s in: %s", error.message, text);
    return (bd_text){keep_for_test(packed.bytes.data), packed.bytes.size};
}

bd_text packed_json_list(const char *format, va_list arguments) {
    return packed_text(format_json(format, arguments));
}

bd_text packed_json(const char *format, ...) {
    FORMATTED_JSON(text, format);
    return packed_text(text);
}

static void send_json_text(void *socket, const char *text) {
    bd_text packed = packed_text(text);
    send_bytes(socket, packed.data, packed.size);
}

void send_json(void *socket, const char *format, ...) {
    FORMATTED_JSON(text, format);
    send_json_text(socket, text);
}

json_t *receive_json(void *socket) {
    zmq_msg_t frame;
    zmq_msg_init(&frame);
    do
        cr_assert(zmq_msg_recv(&frame, socket, 0) >= 0, "nothing came: %s", zmq_strerror(zmq_errno()));
    while (zmq_msg_more(&frame));
    bd_document document = {0};
    bd_error error = {0};
    cr_assert(bd_document_parse(&document, zmq_msg_data(&frame), zmq_msg_size(&frame), &error), "%s",
              error.message);
    json_t *value = keep_for_test(bd_object_to_json(&document.root));
    bd_document_free(&document);
    zmq_msg_close(&frame);
    return value;
}

static bool readable_within(void *socket, double seconds) {
    zmq_pollitem_t item = {.socket = socket, .events = ZMQ_POLLIN};
    return zmq_poll(&item, 1, seconds > 0 ? lround(seconds * 1000) : 0) > 0;
}

static const char *reserve_endpoint(void) {
    return text_of("tcp://127.0.0.1:%d", reserve_port());
}

test_daemon *daemon_new(const char *const *flags) {
    test_daemon *d = keep_for_test(calloc(1, sizeof *d));
    d->ingest = reserve_endpoint();
    d->feed = reserve_endpoint();
    d->control = reserve_endpoint();
    d->http_port = reserve_port();
    d->http = text_of("127.0.0.1:%d", d->http_port);
    d->state = scratch_path(text_of("state-%d", d->http_port));
    d->flags = join_words(flags, NULL);
    for (const char *const *flag = d->flags; *flag; flag++)
        if (strcmp(*flag, "--ephemeral") == 0)
            d->state = NULL;
    return d;
}

static void disconnect(void **socket) {
    if (*socket)
        zmq_close(*socket);
    *socket = NULL;
}

void daemon_launch(test_daemon *d) {
    disconnect(&d->requests);
    disconnect(&d->pusher);
    const char *settings[][2] = {{"--ingest", d->ingest},
                                 {"--feed", d->feed},
                                 {"--control", d->control},
                                 {"--http", d->http},
                                 {"--state", d->state}};
    const char *const *argv = join_words(d->wrapper, ARGS(BAYESD));
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++)
        if (settings[i][1])
            argv = join_words(argv, ARGS(settings[i][0], settings[i][1]));
    d->process = process_start(join_words(argv, d->flags));
}

void daemon_await(test_daemon *d) {
    daemon_ok(d, "{'op': 'stats'}");
}

test_daemon *daemon_start(const char *const *flags) {
    test_daemon *d = daemon_new(flags);
    daemon_launch(d);
    daemon_await(d);
    return d;
}

void daemon_stop(test_daemon *d) {
    run_result end = process_stop(d->process, SIGTERM);
    cr_assert_eq(end.status, 0, "bayesd ended with status %d:\n%s", end.status, end.err);
}

void daemon_kill(test_daemon *d) {
    run_result end = process_stop(d->process, SIGKILL);
    cr_assert_eq(end.status, 128 + SIGKILL, "bayesd had ended with status %d:\n%s", end.status, end.err);
}

void daemon_restart(test_daemon *d) {
    if (d->process->pid > 0)
        daemon_stop(d);
    daemon_launch(d);
    daemon_await(d);
}

const char *daemon_log(const test_daemon *d) {
    return process_errors(d->process);
}

static void *connected(void **socket, int type, const char *endpoint) {
    if (!*socket)
        *socket = test_socket(type, endpoint);
    return *socket;
}

static json_t *await_reply(test_daemon *d) {
    double start_s = bd_steady_seconds();
    while (!readable_within(d->requests, 0.1)) {
        if (!process_running(d->process))
            cr_assert_fail("bayesd ended with status %d:\n%s", d->process->status, daemon_log(d));
        if (bd_steady_seconds() - start_s > PATIENCE_S)
            cr_assert_fail("bayesd does not answer:\n%s", daemon_log(d));
    }
    return receive_json(d->requests);
}

json_t *daemon_ask_bytes(test_daemon *d, const void *bytes, size_t size) {
    send_bytes(connected(&d->requests, ZMQ_REQ, d->control), bytes, size);
    return await_reply(d);
}

json_t *daemon_ask(test_daemon *d, const char *format, ...) {
    FORMATTED_JSON(request, format);
    send_json_text(connected(&d->requests, ZMQ_REQ, d->control), request);
    return await_reply(d);
}

json_t *daemon_ok(test_daemon *d, const char *format, ...) {
    FORMATTED_JSON(request, format);
    json_t *reply = daemon_ask(d, "%s", request);
    cr_assert(json_is_true(value_at(reply, "ok")), "%.300s gave %s", request, json_text(reply));
    return reply;
}

json_t *daemon_get(test_daemon *d, const char *name) {
    return daemon_ok(d, "{'op': 'get', 'name': %s}", json_text(keep_for_test(json_string(name))));
}

double daemon_stat(test_daemon *d, const char *key) {
    return number_at(daemon_ok(d, "{'op': 'stats'}"), key);
}

void daemon_push_bytes(test_daemon *d, const void *bytes, size_t size) {
    send_bytes(connected(&d->pusher, ZMQ_PUSH, d->ingest), bytes, size);
}

void daemon_push(test_daemon *d, const char *format, ...) {
    FORMATTED_JSON(readings, format);
    send_json_text(connected(&d->pusher, ZMQ_PUSH, d->ingest), readings);
}

static feed_message next_message(void *subscriber, double seconds) {
    if (!readable_within(subscriber, seconds))
        return (feed_message){0};
    char topic[512] = "";
    zmq_recv(subscriber, topic, sizeof topic - 1, 0);
    return (feed_message){text_of("%s", topic), receive_json(subscriber)};
}

static bool is_probe(feed_message message) {
    return message.topic &&
           (strstr(message.topic, "/" PROBE "/") || strcmp(string_at(message.body, "name.0"), PROBE) == 0);
}

/* A subscriber's topics arrive in order, so the probe's update proves the topic before it. What comes
 * sooner, as `latest/` does, is held for feed_receive(). */
typedef struct {
    void *subscriber;
    feed_message message;
} held_message;
static bd_buffer held;

static bool probe_came(test_daemon *d, void *subscriber) {
    daemon_ok(d, "{'op': 'observe', 'readings': {'name': '" PROBE "', 'value': 0, 'var': 1}}");
    for (feed_message message; (message = next_message(subscriber, 0.05)).topic;) {
        if (strcmp(message.topic, "each/" PROBE "/") == 0)
            return true;
        cr_assert(bd_buffer_append(&held, &(held_message){subscriber, message}, sizeof(held_message)));
    }
    return false;
}

void *daemon_subscribe(test_daemon *d, const char *topic) {
    static const char probe_topic[] = "each/" PROBE "/";
    void *subscriber = test_socket(ZMQ_SUB, d->feed);
    zmq_setsockopt(subscriber, ZMQ_SUBSCRIBE, topic, strlen(topic));
    zmq_setsockopt(subscriber, ZMQ_SUBSCRIBE, probe_topic, strlen(probe_topic));
    WAIT_UNTIL(probe_came(d, subscriber));
    zmq_setsockopt(subscriber, ZMQ_UNSUBSCRIBE, probe_topic, strlen(probe_topic));
    daemon_ok(d, "{'op': 'delete', 'name': '" PROBE "'}");
    return subscriber;
}

static feed_message take_held(void *subscriber) {
    held_message *messages = (held_message *)held.data;
    for (size_t i = 0; i < held.size / sizeof *messages; i++)
        if (messages[i].subscriber == subscriber) {
            messages[i].subscriber = NULL;
            return messages[i].message;
        }
    return (feed_message){0};
}

feed_message feed_receive_within(void *subscriber, double seconds) {
    double end_s = bd_steady_seconds() + seconds;
    feed_message message;
    do {
        message = take_held(subscriber);
        if (!message.topic)
            message = next_message(subscriber, end_s - bd_steady_seconds());
    } while (is_probe(message));
    return message;
}

feed_message feed_receive(void *subscriber) {
    feed_message message = feed_receive_within(subscriber, PATIENCE_S);
    cr_assert(message.topic, "nothing came on the feed");
    return message;
}

void daemon_export(const test_daemon *d) {
    setenv("BAYESD_INGEST", d->ingest, 1);
    setenv("BAYESD_FEED", d->feed, 1);
    setenv("BAYESD_CONTROL", d->control, 1);
    if (d->http)
        setenv("BAYESD_HTTP", d->http, 1);
}

run_result daemon_ctl(const test_daemon *d, const char *input, const char *const *arguments) {
    daemon_export(d);
    return run_program(input, join_words(ARGS(BAYESCTL), arguments));
}

process *daemon_ctl_start(const test_daemon *d, const char *const *arguments) {
    daemon_export(d);
    return process_start(join_words(ARGS(BAYESCTL), arguments));
}
