#include "bayesctl/ctl.h"

#include <math.h>
#include <signal.h>

TestSuite(push, .timeout = 300);

Test(push, arguments_may_be_negative_or_missing) {
    test_daemon *d = daemon_start(NULL);
    const char *out = CTL(d, "push", "a", "-1.5", "NA", "--sd", "2", "-.5", "--time", "-100");
    cr_assert_str_eq(out, "2 accepted, 1 missing, 0 rejected\n");
    daemon_kill(d);
    daemon_restart(d);
    json_t *summary = daemon_get(d, "a");
    cr_assert(number_at(summary, "mean") == -1 && number_at(summary, "var") == 2);
    cr_assert_eq(number_at(summary, "time"), -100);
    daemon_stop(d);
}

Test(push, words_mean_what_they_do_in_a_file) {
    test_daemon *d = daemon_start(NULL);
    const char *out = CTL(d, "push", "a", "Yes", "no", "ON", "true", "missing", "--sd", "1");
    cr_assert_str_eq(out, "4 accepted, 1 missing, 0 rejected\n");
    cr_assert_eq(number_at(daemon_get(d, "a"), "mean"), 0.75);
    assert_fails(daemon_ctl(d, NULL, ARGS("push", "a", "-", "5")), 2, "\"-\" is not a number");
    daemon_stop(d);
}

Test(push, a_time_may_be_an_iso_date) {
    test_daemon *d = daemon_start(NULL);
    succeeded(daemon_ctl(
        d, "a 1\nb 1 time=1970-01-02T01:00+01:00\n{\"name\": \"c\", \"value\": 1, \"time\": \"1970-01-02\"}",
        PATIENTLY("push", "--time", "1970-01-01 00:01:30")));
    cr_assert_eq(number_at(daemon_get(d, "a"), "time"), 90);
    cr_assert_eq(number_at(daemon_get(d, "b"), "time"), 86400);
    cr_assert_eq(number_at(daemon_get(d, "c"), "time"), 86400);
    assert_fails(daemon_ctl(d, NULL, ARGS("push", "a", "1", "--time", "01/02/03")), 2, "a date such as");
    assert_fails(daemon_ctl(d, NULL, ARGS("push", "a", "1", "--time", "2023-02-30")), 2, "a date such as");
    assert_fails(daemon_ctl(d, NULL, ARGS("push", "a", "1", "time=20240517")), 2, "write 2024-05-17");
    daemon_stop(d);
}

Test(push, one_bad_argument_sends_nothing) {
    test_daemon *d = daemon_start(NULL);
    assert_fails(daemon_ctl(d, NULL, ARGS("push", "a", "1", "2,5")), 2, "\"2,5\" is not a number");
    assert_fails(daemon_ctl(d, NULL, ARGS("push", "a", "1", "vra=2")), 2, "unknown key \"vra\"");
    assert_fails(daemon_ctl(d, NULL, ARGS("push", "a", "1", "var=2", "--sd", "1")), 2, "given twice");
    assert_fails(daemon_ctl(d, NULL, ARGS("push", "a", "1", "--x", "1,,2")), 2, "commas between");
    assert_fails(daemon_ctl(d, NULL, ARGS("push", "a*", "1")), 2, "'*'");
    assert_fails(daemon_ctl(d, "1\n", ARGS("push", "boiler/temp")), 1, "--name");
    cr_assert_eq(daemon_stat(d, "parameters"), 0);
    daemon_stop(d);
}

Test(push, lines_reach_every_kind_of_model) {
    test_daemon *d = daemon_start(NULL);
    CTL(d, "define", "line", "linear", "features=2", "noise_var=1");
    CTL(d, "define", "curve", "model=polynomial", "degree=1", "noise_var=1");
    CTL(d, "define", "share", "bernoulli", "prior.alpha=1", "prior.beta=1");
    CTL(d, "define", "rate", "{\"model\": \"poisson\", \"prior\": {\"shape\": 1, \"rate\": 1}}");
    succeeded(daemon_ctl(d,
                         "\xef\xbb\xbfline 1 x=0,0\r\n\n# a comment\n  line\t3 x=1,0\n"
                         "{\"name\": \"line\", \"value\": -2, \"x\": [0, 1]}\n"
                         "curve 5 t=0\ncurve 7 t=1\nshare 2 trials=8\nrate 9 exposure=4",
                         PATIENTLY("push")));
    cr_assert_float_eq(number_at(parse_json(CTL(d, "predict", "line", "--x", "-2,1", "--json")), "mean"), -6,
                       1e-9);
    cr_assert_float_eq(number_at(parse_json(CTL(d, "predict", "curve", "--t", "3", "--json")), "mean"), 11,
                       1e-9);
    cr_assert_float_eq(number_at(daemon_get(d, "share"), "mean"), 0.3, 1e-12);
    cr_assert_float_eq(number_at(daemon_get(d, "rate"), "mean"), 2, 1e-12);
    daemon_stop(d);
}

Test(push, a_bad_line_is_named_and_the_rest_count) {
    test_daemon *d = daemon_start(NULL);
    const char *input =
        text_of("a 1\n\na \x1b[2J\na 2 var=-1\n%0200000d\n{\"name\": \"a\"}\n%0300d 1\n7\na 3 sd=1\n", 0, 0);
    run_result result = daemon_ctl(d, input, PATIENTLY("push", "--var", "1", "--json"));
    assert_fails(result, 1, "line 3: the value \"?[2J\" is not a number");
    assert_holds(result.err, "line 4: ");
    assert_holds(result.err, "line 5: the line is over");
    assert_holds(result.err, "line 6: there is no value");
    assert_holds(result.err, "line 7: a name has at most 255 bytes");
    assert_holds(result.err, "line 8: \"7\" is not NAME VALUE");
    cr_assert_str_eq(result.out, "{\"accepted\":2,\"missing\":0,\"rejected\":6}\n");
    cr_assert_eq(number_at(daemon_get(d, "a"), "mean"), 2);
    daemon_stop(d);
}

Test(push, a_slow_source_is_delivered_line_by_line_through_a_restart) {
    test_daemon *d = daemon_start(NULL);
    process *push = daemon_ctl_start(d, PATIENTLY("push", "--name", "a"));
    process_write(push, "1\n2");
    WAIT_UNTIL(readings_of(d, "a") == 1);
    daemon_kill(d);
    process_write(push, "1\n5\n9");
    daemon_restart(d);
    WAIT_UNTIL(readings_of(d, "a") == 3);
    kill(push->pid, SIGINT);
    WAIT_UNTIL(!process_running(push));
    assert_fails(process_wait(push), 1, "stopped before the end");
    cr_assert_eq(number_at(daemon_get(d, "a"), "mean"), 9, "the unfinished line must not count");
    daemon_stop(d);
}

Test(push, no_ack_uses_the_ingest_socket) {
    test_daemon *d = daemon_start(NULL);
    const char *out = CTL(d, "push", "a", "1", "2", "--no-ack", "--control", daemon_new(NULL)->control);
    cr_assert_str_eq(out, "2 sent, 0 rejected\n");
    WAIT_UNTIL(readings_of(d, "a") == 2);
    daemon_stop(d);
}
