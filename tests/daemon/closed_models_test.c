/* The closed-form models through a real daemon. */
#include "support/sensors.h"

TestSuite(closed_models, .timeout = 600);

enum { LEARNING_LEVEL = SENSORS - 1 };

static void assert_same(const json_t *got, const json_t *want) {
    cr_assert(json_equal(got, want), "%s is not %s", json_text(got), json_text(want));
}

/* The first message at or past that count; for `bulk/`, whose last update is. */
static json_t *receive_up_to(void *subscriber, const char *name, double n) {
    for (;;) {
        json_t *body = feed_receive(subscriber).body, *names = value_at(body, "name");
        const char *last = json_is_array(names) ? text_of(".%zu", json_array_size(names) - 1) : "";
        if (strcmp(string_at(body, text_of("name%s", last)), name) == 0 &&
            number_at(body, text_of("n%s", last)) >= n)
            return body;
    }
}

static json_t *last_of(const json_t *array) {
    return json_array_get(array, json_array_size(array) - 1);
}

Test(closed_models, each_model_is_on_each_feed) {
    test_daemon *d = daemon_start(NULL);
    void *each = daemon_subscribe(d, "each/"), *bulk = daemon_subscribe(d, "bulk/");
    void *latest = daemon_subscribe(d, "latest/");
    for (size_t i = 0; i < LEARNING_LEVEL; i++) {
        sensor source = sensor_attach(d, i);
        sensor_send(d, &source, 200);
        json_t *summary = daemon_get(d, source.name), *mean = value_at(summary, "mean");
        cr_assert_eq(json_array_size(mean), source.components);
        cr_assert_eq(json_array_size(value_at(summary, "cov")), source.components);

        json_t *update = receive_up_to(each, source.name, 200),
               *columns = receive_up_to(bulk, source.name, 200);
        assert_same(value_at(update, "mean"), mean);
        assert_same(last_of(value_at(columns, "mean")), mean);
        assert_same(last_of(value_at(columns, "var")), value_at(update, "var"));
        assert_same(value_at(receive_up_to(latest, source.name, 200), "mean"), mean);
        cr_assert(isfinite(number_at(update, "z")));
        double error = number_at(update, source.components ? "mean.0" : "mean") - source.truth;
        cr_assert_lt(fabs(error), 4 * sqrt(number_at(update, source.components ? "var.0" : "var")), "%s",
                     source.name);
    }
    daemon_stop(d);
}

/* All that a summary and a prediction say, but for what follows the wall clock or a stopwatch. */
static json_t *knowledge(test_daemon *d, const sensor *source) {
    const char *where = strcmp(source->name, "linear") == 0 ? "\"x\": [1, 2]" : "\"time\": 1600001000";
    json_t *known = daemon_ok(d, "{'op': 'predict', 'name': '%s', %s}", source->name, where);
    json_t *summary = daemon_get(d, source->name);
    for (const char *const *key = ARGS("n", "time", "cov", "coverage", "noise_var", "drift"); *key; key++)
        json_object_set(known, *key, value_at(summary, *key));
    return known;
}

Test(closed_models, a_restart_changes_no_bit) {
    test_daemon *steady = daemon_start(NULL), *restarted = daemon_start(NULL);
    sensor sources[2][SENSORS];
    for (size_t i = 0; i < SENSORS; i++) {
        sources[0][i] = sensor_attach(steady, i);
        sources[1][i] = sensor_attach(restarted, i);
    }
    for (int round = 0; round < 3; round++) {
        for (size_t i = 0; i < SENSORS; i++) {
            sensor_send(steady, &sources[0][i], 70);
            sensor_send(restarted, &sources[1][i], 70);
        }
        daemon_ok(steady, "{'op': 'refit', 'name': 'learning'}");
        daemon_ok(restarted, "{'op': 'refit', 'name': 'learning'}");
        daemon_restart(restarted);
        for (size_t i = 0; i < SENSORS; i++) {
            json_t *got = knowledge(restarted, &sources[1][i]), *want = knowledge(steady, &sources[0][i]);
            assert_same(got, want);
        }
    }
    daemon_stop(steady);
    daemon_stop(restarted);
}

Test(closed_models, a_level_learns_its_variances_unasked) {
    test_daemon *d = daemon_start(NULL);
    sensor source = sensor_attach(d, LEARNING_LEVEL);
    void *each = daemon_subscribe(d, "each/learning/");
    sensor_send(d, &source, 500);
    while (!value_at(feed_receive(each).body, "refit"))
        continue;
    WAIT_UNTIL(number_at(daemon_get(d, "learning"), "fit.n") > 470);
    json_t *summary = daemon_get(d, "learning");
    cr_assert_str_eq(string_at(summary, "status"), "ok");
    ASSERT_CLOSE(number_at(summary, "noise_var"), 1, 0.25);
    ASSERT_CLOSE(number_at(summary, "drift"), 0.09, 0.6);
    daemon_stop(d);
}

Test(closed_models, a_robust_level_publishes_a_step_but_not_a_spike) {
    test_daemon *d = daemon_start(NULL);
    daemon_ok(d, "{'op': 'define', 'name': 'a', 'spec': {'model': 'level', 'robust': true, 'noise_var': 1, "
                 "'drift': 0}}");
    void *events = daemon_subscribe(d, "event/change/");
    daemon_ok(d, "{'op': 'observe', 'readings': {'name': 'a', 'value': [5, 5, 900, 5, 40, 40, 40, 40],"
                 " 'time': [1, 2, 3, 4, 5, 6, 7, 8]}}");
    feed_message event = feed_receive(events);
    cr_assert_str_eq(event.topic, "event/change/a/");
    cr_assert_str_eq(string_at(event.body, "kind"), "change");
    cr_assert_eq(number_at(event.body, "from"), 5);
    cr_assert_eq(number_at(event.body, "to"), 40);
    cr_assert_eq(number_at(daemon_get(d, "a"), "mean"), 40);
    daemon_stop(d);
}

Test(closed_models, a_silent_level_widens) {
    test_daemon *d = daemon_start(NULL);
    double then_s = floor(bd_wall_seconds()) - 1000;
    daemon_ok(d, "{'op': 'define', 'name': 'a', 'spec': {'model': 'level', 'noise_var': 1, 'drift': 2}}");
    daemon_ok(d, "{'op': 'observe', 'readings': {'name': 'a', 'value': 5, 'time': %.0f}}", then_s);
    cr_assert_eq(number_at(daemon_ok(d, "{'op': 'predict', 'name': 'a', 'time': %.0f}", then_s + 10), "var"),
                 21);
    double var = number_at(daemon_get(d, "a"), "var");
    cr_assert(var >= 2001 && var <= 1 + 2 * (bd_wall_seconds() - then_s), "%g", var);
    WAIT_UNTIL(number_at(daemon_get(d, "a"), "var") > var);
    cr_assert_gt(number_at(feed_receive(daemon_subscribe(d, "latest/a/")).body, "var"), var);
    daemon_stop(d);
}

Test(closed_models, a_regression_gives_its_curve_history_and_draws) {
    test_daemon *d = daemon_start(NULL);
    daemon_ok(
        d, "{'op': 'define', 'name': 'a', 'spec': {'model': 'polynomial', 'degree': 1, 'noise_var': 1e-12}}");
    daemon_ok(d, "{'op': 'observe', 'readings': {'name': 'a', 'value': [3, 5, 11], 't': [1, 2, 5], 'time': "
                 "[1, 2, 3]}}");
    json_t *plot = daemon_ok(d, "{'op': 'plot', 'name': 'a'}");
    cr_assert_eq(number_at(plot, "curve.x.0"), 1);
    cr_assert_eq(number_at(plot, "curve.x.100"), 5);
    ASSERT_CLOSE(number_at(plot, "curve.mean.50"), 7, 1e-12);
    cr_assert(number_at(plot, "curve.lower.50") < 7 && number_at(plot, "curve.upper.50") > 7);
    json_t *history = daemon_ok(d, "{'op': 'history', 'name': 'a'}");
    cr_assert_eq(number_at(history, "x.2"), 5);
    ASSERT_CLOSE(number_at(history, "mean.2"), 11, 1e-12);
    ASSERT_CLOSE(number_at(daemon_ok(d, "{'op': 'draws', 'name': 'a', 'count': 3}"), "draws.2.1"), 2, 1e-4);
    daemon_stop(d);
}
