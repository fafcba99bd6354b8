#include "support/operator.h"

TestSuite(restart, .timeout = 300);

static void crash_and_restart(test_daemon *d) {
    daemon_kill(d);
    daemon_restart(d);
}

Test(restart, models_go_on_as_if_never_stopped) {
    test_daemon *steady = daemon_start(ARGS("--ephemeral")), *restarted = daemon_start(NULL);
    define_every_model(steady);
    define_every_model(restarted);
    for (int last = 100; last <= 300; last += 100) {
        observe_every_model(steady, last - 99, last);
        observe_every_model(restarted, last - 99, last);
        (last == 200 ? daemon_restart : crash_and_restart)(restarted);
    }
    for (const char *const *name = ARGS("bernoulli", "level", "linear", "normal", "normal/learned", "poisson",
                                        "polynomial", "room/kitchen");
         *name; name++)
        cr_assert_str_eq(json_text(timeless_summary(restarted, *name)),
                         json_text(timeless_summary(steady, *name)));
    /* Fits start from wherever the last one happened to end, so they agree only to their tolerance. */
    expect_same_estimates(settled_summaries(restarted), settled_summaries(steady), 0.2);
    daemon_stop(steady);
    daemon_stop(restarted);
}

Test(restart, templates_specs_and_deletions_come_back) {
    test_daemon *d = daemon_start(NULL);
    daemon_ok(
        d, "{'op': 'define', 'name': 'kept/*', 'spec': {'model': 'normal', 'prior': {'mean': 0, 'var': 1}}}");
    daemon_ok(d, "{'op': 'define', 'name': 'dropped/*', 'spec': {'model': 'poisson'}}");
    daemon_ok(d, "{'op': 'define', 'name': 'empty', 'spec': {'model': 'gev', 'method': 'mle'}}");
    for (const char *const *name = ARGS("deleted", "reset", "reborn"); *name; name++)
        observe_value(d, *name, 5);
    crash_and_restart(d);
    for (const char *const *name = ARGS("deleted", "reborn", "dropped/*"); *name; name++)
        daemon_ok(d, "{'op': 'delete', 'name': '%s'}", *name);
    daemon_ok(d, "{'op': 'reset', 'name': 'reset'}");
    observe_value(d, "reborn", 7);
    crash_and_restart(d);

    expect_code(daemon_ask(d, "{'op': 'get', 'name': 'deleted'}"), "unknown_name");
    cr_assert_eq(number_at(daemon_get(d, "reset"), "n"), 0);
    cr_assert_eq(number_at(daemon_get(d, "reborn"), "mean"), 7);
    cr_assert_str_eq(string_at(daemon_get(d, "empty"), "spec.method"), "mle");
    cr_assert_eq(daemon_stat(d, "templates"), 1);
    observe_value(d, "kept/a", 6);
    cr_assert_float_eq(number_at(daemon_get(d, "kept/a"), "mean"), 3, 1e-12);
    daemon_stop(d);
}

static json_t *observe_as(test_daemon *d, const char *producer, int seq) {
    return daemon_ask(d,
                      "{'op': 'observe', 'producer': '%s', 'seq': %d, 'readings': {'name': 'a', 'value': [1, "
                      "2, null, 'x'], 'var': 1}}",
                      producer, seq);
}

Test(restart, producers_come_back) {
    test_daemon *d = daemon_start(NULL);
    observe_as(d, "kept", 7);
    observe_as(d, "retired", 7);
    daemon_ok(d, "{'op': 'retire', 'producer': 'retired'}");
    crash_and_restart(d);
    cr_assert_eq(daemon_stat(d, "producers"), 1);
    json_t *again = observe_as(d, "kept", 7);
    cr_assert(json_is_true(value_at(again, "duplicate")));
    cr_assert(number_at(again, "accepted") == 2 && number_at(again, "missing") == 1 &&
              number_at(again, "rejected") == 1);
    json_t *stale = observe_as(d, "kept", 6);
    expect_code(stale, "stale_seq");
    cr_assert_eq(number_at(stale, "last_seq"), 7);
    cr_assert_eq(number_at(daemon_get(d, "a"), "n"), 4);
    daemon_stop(d);
}

Test(restart, an_alert_between_its_thresholds_keeps_firing) {
    test_daemon *d = daemon_start(NULL);
    daemon_ok(
        d,
        "{'op': 'define', 'name': 'a', 'spec': {'model': 'normal', 'alerts': [{'id': 'hot', 'above': 0}]}}");
    observe_value(d, "a", 3);
    observe_value(d, "a", -2);
    crash_and_restart(d);
    json_t *alert = value_at(daemon_get(d, "a"), "alerts.0");
    cr_assert_float_eq(number_at(alert, "current"), 0.76025, 1e-4);
    cr_assert(json_is_true(value_at(alert, "firing")));
    cr_assert_eq(daemon_stat(d, "alerts_firing"), 1);
    daemon_stop(d);
}

Test(restart, pushed_readings_reach_the_disk_unasked) {
    test_daemon *d = daemon_start(NULL);
    double commits = daemon_stat(d, "commits");
    daemon_push(d, "{'name': 'a', 'value': 1, 'var': 1}");
    WAIT_UNTIL(daemon_stat(d, "commits") > commits);
    crash_and_restart(d);
    daemon_push(d, "{'name': 'a', 'value': 3, 'var': 1}");
    WAIT_UNTIL(number_at(daemon_get(d, "a"), "n") == 2);
    daemon_restart(d);
    cr_assert_eq(number_at(daemon_get(d, "a"), "mean"), 2);
    daemon_stop(d);
}

Test(restart, the_default_folder_is_under_xdg_state_home_unless_ephemeral) {
    test_daemon *d = daemon_new(ARGS("--ephemeral"));
    d->wrapper = ARGS("env", text_of("XDG_STATE_HOME=%s", scratch_path("home")));
    daemon_launch(d);
    observe_value(d, "a", 1);
    cr_assert_neq(run_program(NULL, ARGS("ls", scratch_path("home"))).status, 0);
    d->flags = NULL;
    daemon_restart(d);
    cr_assert_eq(daemon_stat(d, "parameters"), 0);
    expect_mention(string_at(daemon_ok(d, "{'op': 'flush'}"), "store"), "/home/bayesd/bayesd.db");
    daemon_stop(d);
}
