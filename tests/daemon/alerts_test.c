#include "support/sensors.h"

TestSuite(alerts, .timeout = 600);

/* The half-life is so short that the posterior is Normal(the last value, 1). */
static test_daemon *start_with_alert(void) {
    test_daemon *d = daemon_start(NULL);
    daemon_ok(d,
              "{'op': 'define', 'name': 'a', 'spec': {'model': 'normal', 'noise_var': 1, 'half_life': 0.001,"
              " 'alerts': [{'id': 'hot', 'above': 10}]}}");
    return d;
}

static bool firing_after(test_daemon *d, double value) {
    static int time_s;
    daemon_ok(d, "{'op': 'observe', 'readings': {'name': 'a', 'value': %g, 'time': %d}}", value, ++time_s);
    json_t *summary = daemon_get(d, "a");
    ASSERT_CLOSE(number_at(summary, "alerts.0.current"), erfc((10 - value) * M_SQRT1_2) / 2, 1e-9);
    return json_is_true(value_at(summary, "alerts.0.firing"));
}

static void expect_event(void *events, bool firing) {
    feed_message event = feed_receive(events);
    cr_assert_str_eq(event.topic, "event/alert/a/");
    cr_assert_str_eq(string_at(event.body, "id"), "hot");
    cr_assert_eq(json_is_true(value_at(event.body, "firing")), firing, "%s", json_text(event.body));
}

Test(alerts, fire_and_clear_with_hysteresis) {
    test_daemon *d = start_with_alert();
    void *events = daemon_subscribe(d, "event/alert/");
    for (int round = 0; round < 2; round++) {
        cr_assert_not(firing_after(d, 11.6));
        cr_assert(firing_after(d, 11.7));
        cr_assert(firing_after(d, 10.1));
        cr_assert(firing_after(d, 13));
        cr_assert_not(firing_after(d, 9.9));
        expect_event(events, true);
        expect_event(events, false);
    }
    daemon_stop(d);
}

Test(alerts, neither_fire_again_nor_stick_after_a_restart) {
    test_daemon *d = start_with_alert();
    for (int killed = 0; killed < 2; killed++) {
        cr_assert(firing_after(d, 13));
        cr_assert(firing_after(d, 10.5));
        if (killed)
            daemon_kill(d);
        daemon_restart(d);
        cr_assert(json_is_true(value_at(daemon_get(d, "a"), "alerts.0.firing")));
        void *events = daemon_subscribe(d, "event/alert/");
        cr_assert(firing_after(d, 13));
        cr_assert_not(firing_after(d, 9));
        expect_event(events, false);
    }
    daemon_stop(d);
}

Test(alerts, work_for_every_model) {
    test_daemon *d = daemon_start(NULL);
    for (size_t i = 0; i < SENSORS - 1; i++) {
        sensor source = sensor_attach(d, i);
        sensor_send(d, &source, 300);
        const char *of = source.components ? ", \"of\": \"b0\"" : "";
        double limit = source.truth + fmax(fabs(source.truth), 0.1) + 5 * (i == 1);
        json_t *spec = parse_json(source.spec);
        json_object_set(
            spec, "alerts",
            parse_json(text_of("[{\"id\": \"low\", \"below\": %g%s}, {\"id\": \"high\", \"above\": %g%s}]",
                               limit, of, limit, of)));
        daemon_ok(d, "{'op': 'define', 'name': '%s', 'spec': %s}", source.name, json_text(spec));
        source.time_s = bd_wall_seconds() + 3600; /* ahead, so that the level does not widen */
        sensor_send(d, &source, 1);
        json_t *summary = daemon_get(d, source.name);
        cr_assert(json_is_true(value_at(summary, "alerts.0.firing")), "%s", json_text(summary));
        cr_assert(json_is_false(value_at(summary, "alerts.1.firing")));
        ASSERT_CLOSE(number_at(summary, "alerts.0.current") + number_at(summary, "alerts.1.current"), 1,
                     1e-12);
    }
    daemon_stop(d);
}

Test(alerts, clear_when_a_silent_level_has_become_uncertain) {
    test_daemon *d = daemon_start(NULL);
    daemon_ok(d, "{'op': 'define', 'name': 'a', 'spec': {'model': 'level', 'noise_var': 1, 'drift': 100,"
                 " 'alerts': [{'id': 'hot', 'above': 10, 'clear': 0.9}]}}");
    void *events = daemon_subscribe(d, "event/alert/");
    daemon_ok(d, "{'op': 'observe', 'readings': {'name': 'a', 'value': 20}}");
    expect_event(events, true);
    expect_event(events, false);
    daemon_stop(d);
}
