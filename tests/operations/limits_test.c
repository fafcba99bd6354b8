#include "support/operator.h"

#include <signal.h>
#include <stdlib.h>
#include <zmq.h>

TestSuite(limits, .timeout = 300);

/* A sanitizer reserves terabytes of addresses. */
static bool can_be_confined(void) {
    return !strstr(run_program(NULL, ARGS("nm", "-D", BAYESD)).out, "san_init");
}

/* As under `ulimit -v`. */
static test_daemon *start_within(int megabytes, const char *const *flags) {
    test_daemon *d = daemon_new(join_words(ARGS("--workers", "1"), flags));
    if (can_be_confined())
        d->wrapper = join_words(ARGS("prlimit", text_of("--as=%d000000", megabytes)), NULL);
    daemon_launch(d);
    daemon_await(d);
    return d;
}

static test_daemon *start_confined(const char *const *flags) {
    return start_within(1000, flags);
}

/* The daemon must still take readings. */
static void finish(test_daemon *d) {
    daemon_ask(d, "{'op': 'delete', 'name': 'a'}");
    cr_assert_eq(number_at(observe_value(d, "a", 1), "accepted"), 1);
    daemon_stop(d);
}

static const char *repeated(const char *part, size_t times) {
    size_t size = strlen(part);
    char *text = keep_for_test(calloc(size * times + 1, 1));
    for (size_t i = 0; i < size * times; i++)
        text[i] = part[i % size];
    return text;
}

Test(limits, parameters_templates_and_producers) {
    test_daemon *d =
        start_confined(ARGS("--max-parameters", "2", "--max-templates", "1", "--max-producers", "1"));
    json_t *reply = daemon_ok(d, "{'op': 'observe', 'producer': 'p', 'seq': 1, 'readings': {'name': ['a', "
                                 "'b', 'c', 'a'], 'value': [1, 2, 3, 4]}}");
    cr_assert_eq(number_at(reply, "accepted"), 3);
    expect_code(value_at(reply, "errors.0"), "limit");
    expect_code(daemon_ask(d, "{'op': 'define', 'name': 'c', 'spec': {'model': 'gev'}}"), "limit");

    daemon_ok(d, "{'op': 'define', 'name': 'x*', 'spec': {'model': 'gev'}}");
    daemon_ok(d, "{'op': 'define', 'name': 'x*', 'spec': {'model': 'gumbel'}}");
    expect_code(daemon_ask(d, "{'op': 'define', 'name': 'y*', 'spec': {'model': 'gev'}}"), "limit");

    const char *second = "{\"op\": \"observe\", \"producer\": \"q\", \"seq\": 1, \"readings\": {\"name\": "
                         "\"b\", \"value\": 1}}";
    expect_code(daemon_ask(d, "%s", second), "limit");
    daemon_ok(d, "{'op': 'retire', 'producer': 'p'}");
    daemon_ok(d, "%s", second);
    cr_assert_eq(number_at(daemon_get(d, "b"), "n"), 2);
    finish(d);
}

/* One reading for each of 200 names. */
static json_t *observe_page(test_daemon *d, int page) {
    json_t *names = json_array();
    for (int i = 0; i < 200; i++)
        json_array_append_new(names, json_sprintf("wide/%d/%d", page, i));
    return daemon_ok(d, "{'op': 'observe', 'readings': {'name': %s, 'value': [%s1], 'x': [%s1]}}",
                     json_text(keep_for_test(names)), repeated("1,", 199), repeated("1,", 63));
}

Test(limits, with_memory_full_the_daemon_still_stores_and_deletes) {
    if (!can_be_confined())
        cr_skip_test("needs a limit on addresses");
    test_daemon *d = start_within(200, NULL);
    daemon_ok(d, "{'op': 'define', 'name': 'wide/*', 'spec': {'model': 'linear', 'features': 64}}");
    json_t *reply = observe_page(d, 0);
    for (int page = 1; number_at(reply, "rejected") == 0; page++)
        reply = observe_page(d, page);
    expect_code(value_at(reply, "errors.0"), "limit");
    cr_assert_eq(number_at(observe_page(d, 0), "accepted"), 200);
    daemon_ok(d, "{'op': 'reset', 'name': 'wide/0/1'}");
    double parameters = daemon_stat(d, "parameters");
    daemon_restart(d);
    cr_assert_eq(daemon_stat(d, "parameters"), parameters);
    for (int i = 0; i < 20; i++)
        daemon_ok(d, "{'op': 'delete', 'name': 'wide/0/%d'}", i);
    finish(d);
}

Test(limits, a_burst_larger_than_memory_waits_at_its_sender) {
    if (!can_be_confined())
        cr_skip_test("needs a limit on addresses");
    enum { FRAMES = 200, ROWS = 200000 };
    test_daemon *d = start_within(300, NULL);
    bd_text frame = packed_json("{'name': 'a', 'value': [%s1.1]}", repeated("1.1,", ROWS - 1));
    void *push = test_socket(ZMQ_PUSH, d->ingest);
    for (int i = 0; i < FRAMES; i++)
        cr_assert_geq(zmq_send_const(push, frame.data, frame.size, 0), 0);
    WAIT_UNTIL(daemon_stat(d, "accepted") == FRAMES * ROWS);
    zmq_close(push);
    finish(d);
}

Test(limits, a_lowered_limit_drops_nothing_that_is_stored) {
    test_daemon *d = daemon_start(NULL);
    daemon_ok(d, "{'op': 'observe', 'readings': {'name': ['a', 'b', 'c'], 'value': [1, 2, 3]}}");
    d->flags = ARGS("--max-parameters", "1");
    daemon_restart(d);
    cr_assert_eq(daemon_stat(d, "parameters"), 3);
    expect_code(value_at(observe_value(d, "d", 1), "errors.0"), "limit");
    daemon_stop(d);
}

Test(limits, a_reload_past_a_limit_changes_nothing) {
    test_daemon *d = start_confined(
        ARGS("--max-parameters", "1", "--max-templates", "1", "--config", scratch_file("c.ini", "")));
    scratch_file("c.ini", "[parameter a]\nmodel = gev\n[parameter b]\nmodel = gev\n");
    kill(d->process->pid, SIGHUP);
    WAIT_UNTIL(strstr(daemon_log(d), "c.ini:3: b: the limit of 1 parameters"));
    scratch_file("c.ini", "[template a*]\nmodel = gev\n[template b*]\nmodel = gev\n");
    kill(d->process->pid, SIGHUP);
    WAIT_UNTIL(strstr(daemon_log(d), "c.ini:3: b*: the limit of 1 templates"));
    cr_assert_eq(daemon_stat(d, "parameters") + daemon_stat(d, "templates"), 0);
    finish(d);
}

Test(limits, sizes_in_specs_and_requests) {
    test_daemon *d = start_confined(NULL);
    for (const char *const *spec =
             ARGS("\"linear\", \"features\": 65", "\"linear\", \"features\": 4000000000",
                  "\"polynomial\", \"degree\": 17", "\"gev\", \"keep\": 1000001",
                  "\"gev\", \"window\": 4000000000",
                  text_of("\"gev\", \"quantiles\": [%s0.5]", repeated("0.5,", 32)));
         *spec; spec++)
        expect_code(daemon_ask(d, "{'op': 'define', 'name': 'b', 'spec': {'model': %s}}", *spec), "limit");
    daemon_ok(d, "{'op': 'define', 'name': 'b', 'spec': {'model': 'linear', 'features': 64}}");
    for (int i = 0; i < 300; i++)
        daemon_ok(d, "{'op': 'define', 'name': 'roomy/%d', 'spec': {'model': 'gev', 'keep': 1000000}}", i);
    observe_value(d, "a", 1);
    expect_code(daemon_ask(d, "{'op': 'draws', 'name': 'a', 'count': 100001}"), "limit");
    cr_assert_eq(
        json_array_size(value_at(daemon_ok(d, "{'op': 'draws', 'name': 'a', 'count': 100000}"), "draws")),
        100000);
    expect_code(daemon_ask(d, "{'op': 'list', 'limit': 10001}"), "limit");
    daemon_ok(d, "{'op': 'list', 'limit': 10000}");
    cr_assert_eq(number_at(observe_value(d, repeated("n", 255), 1), "accepted"), 1);
    expect_mention(json_text(observe_value(d, repeated("n", 256), 1)), "255");
    finish(d);
}

Test(limits, nesting_and_false_lengths) {
    test_daemon *d = start_confined(NULL);
    const char *deep = text_of("%s\x01", repeated("\x91", 100000));
    expect_code(daemon_ask_bytes(d, deep, strlen(deep)), "limit");
    const char *const *frames = ARGS(deep, "\xdd\xff\xff\xff\xff", "\xdf\xff\xff\xff\xff",
                                     "\xdb\xff\xff\xff\xff", repeated("\xdd\x01\x01\x01\x01", 10));
    size_t sent = 0;
    for (; frames[sent]; sent++) {
        cr_assert(json_is_false(value_at(daemon_ask_bytes(d, frames[sent], strlen(frames[sent])), "ok")));
        daemon_push_bytes(d, frames[sent], strlen(frames[sent]));
    }
    WAIT_UNTIL(daemon_stat(d, "rejected") >= (double)sent);
    cr_assert_eq(daemon_stat(d, "parameters"), 0);
    finish(d);
}

Test(limits, frame_and_batch) {
    test_daemon *d = start_confined(ARGS("--max-frame", "2M"));
    expect_code(daemon_ask(d, "{'op': 'observe', 'readings': {'name': 'a', 'value': [%s1]}}",
                           repeated("1,", 1000000)),
                "limit");
    expect_code(daemon_ask(d, "{'op': 'get', 'name': '%s'}", repeated("n", 2 << 20)), "limit");
    daemon_push(d, "{'name': 'a', 'value': [%s1]}", repeated("1.5,", 250000));
    WAIT_UNTIL(strstr(daemon_log(d), "the limit is 2097152"));
    cr_assert_eq(daemon_stat(d, "parameters"), 0);
    json_t *full =
        daemon_ok(d, "{'op': 'observe', 'readings': {'name': 'a', 'value': [%s1]}}", repeated("1,", 999999));
    cr_assert_eq(number_at(full, "accepted"), 1000000);
    finish(d);
}

Test(limits, queued_fits) {
    test_daemon *d = start_confined(ARGS("--max-queued-fits", "2"));
    observe_value(d, "a", 1);
    enum { REQUESTS = 50 };
    void *dealer = test_socket(ZMQ_DEALER, d->control);
    /* So that they all arrive at once. */
    kill(d->process->pid, SIGSTOP);
    for (int i = 0; i < REQUESTS; i++)
        send_json(dealer, "{'op': 'draws', 'name': 'a', 'count': 50000}");
    kill(d->process->pid, SIGCONT);
    int refused = 0;
    for (int i = 0; i < REQUESTS; i++) {
        json_t *reply = receive_json(dealer);
        if (json_is_false(value_at(reply, "ok"))) {
            expect_code(reply, "limit");
            refused++;
        }
    }
    cr_assert(refused > 0 && refused <= REQUESTS - 2, "%d refused", refused);
    zmq_close(dealer);
    finish(d);
}

Test(limits, idle_parameters_expire_for_good) {
    test_daemon *d = start_confined(NULL);
    daemon_ok(d, "{'op': 'define', 'name': 'brief/*', 'spec': {'model': 'normal', 'expire_after': 0.2}}");
    observe_value(d, "lasting", 1);
    observe_value(d, "brief/a", 1);
    WAIT_UNTIL(daemon_stat(d, "parameters") == 1);
    daemon_restart(d);
    cr_assert_eq(daemon_stat(d, "parameters"), 1);
    cr_assert_eq(number_at(daemon_get(d, "lasting"), "n"), 1);
    finish(d);
}

static void send_extremes(test_daemon *d, const char *name, const char *keys) {
    static const char values[] = "[1e308, -1e308, 1e100, -1e100, 5e-324, 1e-300, 0, 1e100, 1]";
    for (const char *const *noise = ARGS("null", "5e-324", "1e-200", "1e200", "1e308"); *noise; noise++)
        daemon_ok(d, "{'op': 'observe', 'readings': {'name': '%s', 'value': %s, 'var': %s%s}}", name, values,
                  *noise, keys);
}

/* A refit model may find no optimum, and must then say so. */
Test(limits, extreme_readings_leave_every_posterior_finite) {
    test_daemon *d = start_confined(NULL);
    define_every_model(d);
    observe_every_model(d, 1, 200);
    for (const char *const *keys = ARGS("", ", \"time\": -1e12", ", \"x\": [1e100, 5e-324]", ", \"t\": 1e100",
                                        ", \"trials\": 1e100", ", \"exposure\": 5e-324");
         *keys; keys++) {
        json_t *summaries = value_at(daemon_ok(d, "{'op': 'list'}"), "parameters");
        for (size_t i = 0; i < json_array_size(summaries); i++)
            send_extremes(d, string_at(json_array_get(summaries, i), "name"), *keys);
    }
    daemon_restart(d);
    json_t *summaries = settled_summaries(d);
    for (size_t i = 0; i < json_array_size(summaries); i++) {
        json_t *summary = json_array_get(summaries, i);
        bool finite = !strstr(json_text(value_at(summary, "mean")), "null") &&
                      !strstr(json_text(value_at(summary, "var")), "null");
        bool explained = value_at(summary, "fit") && strstr("no_optimum unconverged nonregular normal_limit",
                                                            string_at(summary, "status"));
        cr_expect(finite || explained, "%s", json_text(summary));
    }
    finish(d);
}
