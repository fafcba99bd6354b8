/* `bayesctl push FILE` against a real daemon. */
#include "support/daemon.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>

TestSuite(push, .timeout = 600);

static run_result push(const test_daemon *d, const char *path, const char *const *options) {
    return daemon_ctl(d, NULL, join_words(ARGS("push", path), options));
}

static void expect_push(const test_daemon *d, const char *path, const char *const *options,
                        const char *counts) {
    run_result run = push(d, path, options);
    cr_expect_eq(run.status, 0, "%s", run.err);
    cr_expect(strstr(run.out, text_of("\n%s\n", counts)), "no \"%s\" in: %s", counts, run.out);
}

static void expect_refusal(const test_daemon *d, const char *path, const char *words) {
    run_result run = push(d, path, NULL);
    cr_expect_eq(run.status, 1, "%s", run.out);
    cr_expect(strstr(run.err, words), "no \"%s\" in: %s", words, run.err);
}

static void expect_state(test_daemon *d, const char *name, double count, double mean) {
    json_t *summary = daemon_get(d, name);
    cr_expect_eq(number_at(summary, "n"), count, "%s", json_text(summary));
    cr_expect_float_eq(number_at(summary, "mean"), mean, 1e-6, "%s", json_text(summary));
}

/* Each digit is a row: that day of January, with that value. */
static const char *days(const char *name, const char *digits) {
    const char *text = "date,flow\n";
    for (; *digits; digits++)
        text = text_of("%s2024-01-0%c,%c\n", text, *digits, *digits);
    return scratch_file(name, text);
}

Test(push, names_parameters) {
    test_daemon *d = daemon_start(NULL);
    const char *wide = scratch_file("wide.csv", "time,a,b,note\n2024-01-01,1,,x\n2024-01-02,3,5,y\n");
    expect_push(d, wide, ARGS("--name", "site"), "3 accepted, 1 missing, 0 rejected");
    expect_state(d, "site/a", 2, 2);
    expect_state(d, "site/b", 1, 5);
    expect_push(d, wide, ARGS("--name", "one", "--value", "A"), "2 accepted, 0 missing, 0 rejected");
    expect_state(d, "one", 2, 2);
    const char *rooms = scratch_file("rooms.csv", "room,heat,damp\nk\u00fcche,1,2\nku\u0308che,3,4\n");
    expect_push(d, rooms, ARGS("--name-column", "room"), "4 accepted, 0 missing, 0 rejected");
    expect_state(d, "k\u00fcche/damp", 2, 3);
    expect_push(d, scratch_file("gauge.csv", "value\n7\n"), NULL, "1 accepted, 0 missing, 0 rejected");
    expect_state(d, "gauge", 1, 7);
    const char *lines =
        scratch_file("a.jsonl", "{\"name\": \"j\", \"value\": 4, \"var\": 2, \"time\": 17e8}\n");
    expect_push(d, lines, NULL, "1 accepted, 0 missing, 0 rejected");
    cr_expect_eq(number_at(daemon_get(d, "j"), "var"), 2);
    cr_expect_eq(number_at(daemon_get(d, "j"), "time"), 17e8);
    daemon_stop(d);
}

Test(push, gives_the_lines_of_its_own_rejections_and_the_daemons) {
    test_daemon *d = daemon_start(NULL);
    const char *path = scratch_file("a.csv", "name,value,sd\na,1,1\n\na,2,-1\na,x,1\nb*,3,1\na,NA,1\na,,1\n");
    run_result run = push(d, path, ARGS("--json"));
    json_t *report = parse_json(run.out);
    cr_expect_eq(run.status, 1);
    cr_expect_eq(number_at(report, "accepted"), 1);
    cr_expect_eq(number_at(report, "missing"), 2);
    cr_expect_eq(number_at(report, "rejected"), 3);
    for (int i = 0; i < 3; i++)
        cr_expect_eq(number_at(report, text_of("errors.%d.line", i)), 4 + i, "%s", run.out);
    cr_expect(json_equal(value_at(report, "missing_lines"), parse_json("[[7, 8]]")), "%s", run.out);
    daemon_stop(d);
}

Test(push, sends_nothing_of_an_ambiguous_file) {
    test_daemon *d = daemon_start(NULL);
    expect_refusal(d, scratch_file("a.csv", "date;flow\n2024-01-01;900\n2024-01-02;1.234\n"), "--decimal");
    cr_expect_eq(daemon_stat(d, "accepted"), 0);
    daemon_stop(d);
}

Test(push, adds_only_what_is_new_to_a_file_or_its_copy) {
    test_daemon *d = daemon_start(NULL);
    expect_push(d, days("a.csv", "123"), NULL, "3 accepted, 0 missing, 0 rejected");
    daemon_restart(d);
    expect_push(d, days("a.csv", "123"), NULL, "0 accepted, 0 missing, 0 rejected, 3 already loaded");
    expect_push(d, days("a.csv", "1234"), NULL, "1 accepted, 0 missing, 0 rejected, 3 already loaded");
    const char *copy =
        scratch_file("b.csv", "Date;flow\r\n1.1.2024;1,0\r\n2.1.2024;2\r\n3.1.2024;3\r\n4.1.2024;4\r\n");
    expect_push(d, copy, NULL, "0 accepted, 0 missing, 0 rejected, 4 already loaded");
    expect_push(d, days("a.csv", "56"), NULL, "2 accepted, 0 missing, 0 rejected");
    expect_state(d, "flow", 6, 3.5);
    expect_push(d, days("a.csv", "56"), ARGS("--again"), "2 accepted, 0 missing, 0 rejected");
    daemon_stop(d);
}

Test(push, refuses_a_file_that_changed_in_what_was_loaded) {
    test_daemon *d = daemon_start(NULL);
    expect_push(d, days("a.csv", "234"), NULL, "3 accepted, 0 missing, 0 rejected");
    expect_refusal(d, days("a.csv", "245"), "have changed");
    expect_refusal(d, days("a.csv", "23"), "have changed");
    expect_refusal(d, days("a.csv", "1234"), "reaches back");
    expect_refusal(d, days("a.csv", "543"), "after 2024-01-04T00:00:00Z");
    expect_push(d, days("a.csv", "3456"), ARGS("--after", "last"),
                "2 accepted, 0 missing, 0 rejected, 2 left out by --after");
    expect_push(d, days("a.csv", "3456"), ARGS("--after", "last"),
                "0 accepted, 0 missing, 0 rejected, 4 left out by --after");
    expect_refusal(d, days("a.csv", "234567"), "reaches back");
    expect_state(d, "flow", 5, 4);
    daemon_stop(d);
}

Test(push, loads_anew_after_a_reset_or_a_delete) {
    test_daemon *d = daemon_start(NULL);
    expect_push(d, days("a.csv", "123"), NULL, "3 accepted, 0 missing, 0 rejected");
    daemon_ok(d, "{'op': 'reset', 'name': 'flow'}");
    expect_push(d, days("a.csv", "123"), NULL, "3 accepted, 0 missing, 0 rejected");
    daemon_ok(d, "{'op': 'delete', 'name': 'flow'}");
    expect_push(d, days("a.csv", "13"), NULL, "2 accepted, 0 missing, 0 rejected");
    expect_state(d, "flow", 2, 2);

    const char *wide = scratch_file("wide.csv", "a,b\n1,2\n");
    expect_push(d, wide, NULL, "2 accepted, 0 missing, 0 rejected");
    daemon_ok(d, "{'op': 'reset', 'name': 'a'}");
    cr_expect(strstr(push(d, wide, NULL).err, "a is empty"));
    expect_state(d, "b", 1, 2);
    daemon_stop(d);
}

Test(push, knows_a_file_without_times_by_its_path_and_a_stream_not_at_all) {
    test_daemon *d = daemon_start(NULL);
    expect_push(d, scratch_file("a.csv", "flow\n1\n"), NULL, "1 accepted, 0 missing, 0 rejected");
    expect_push(d, scratch_file("b.csv", "flow\n1\n"), NULL, "1 accepted, 0 missing, 0 rejected");
    expect_push(d, scratch_file("a.csv", "flow\n1\n4\n"), NULL,
                "1 accepted, 0 missing, 0 rejected, 1 already loaded");
    expect_refusal(d, scratch_file("a.csv", "flow\n2\n4\n"), "--again");
    double producers = daemon_stat(d, "producers");
    for (int i = 0; i < 2; i++)
        cr_expect_eq(daemon_ctl(d, "flow\n2\n", ARGS("push", "-")).status, 0);
    cr_expect_eq(daemon_stat(d, "producers"), producers);
    expect_state(d, "flow", 5, 2);
    daemon_stop(d);
}

enum { LONG_ROWS = 400000 };

/* Long names, so that it takes many batches. */
static const char *long_name(int number) {
    return text_of("%0100d", number);
}

static const char *long_file(void) {
    FILE *file = fopen(scratch_path("long.csv"), "w");
    fputs("time,name,value\r\n", file);
    for (int i = 0; i < LONG_ROWS; i++)
        fprintf(file, "%d,\"%0100d\",%d\r\n", 1600000000 + i, i % 2, i);
    fclose(file);
    return scratch_path("long.csv");
}

static process *push_some_more(test_daemon *d, const char *path) {
    double before = daemon_stat(d, "accepted");
    process *pusher = daemon_ctl_start(d, ARGS("push", path));
    WAIT_UNTIL(daemon_stat(d, "accepted") > before || !process_running(pusher));
    return pusher;
}

Test(push, counts_each_row_once_through_interruptions) {
    test_daemon *d = daemon_start(NULL);
    const char *path = long_file();
    const int signals[] = {SIGKILL, SIGINT};
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) {
        process *pusher = push_some_more(d, path);
        if (process_running(pusher))
            process_stop(pusher, signals[i]);
    }
    process *pusher = push_some_more(d, path);
    daemon_kill(d);
    daemon_restart(d);
    run_result run = process_wait(pusher);
    cr_expect_eq(run.status, 0, "%s", run.err);
    cr_expect(strstr(run.out, "already loaded"), "%s", run.out);
    expect_state(d, long_name(0), LONG_ROWS / 2.0, LONG_ROWS / 2.0 - 1);
    expect_state(d, long_name(1), LONG_ROWS / 2.0, LONG_ROWS / 2.0);
    daemon_stop(d);
}

Test(push, shows_progress_on_a_terminal_only) {
    test_daemon *d = daemon_start(NULL);
    daemon_export(d);
    run_result run = run_shell("script -qec '%s push %s' /dev/null", BAYESCTL, days("a.csv", "123"));
    cr_expect(strstr(run.out, "100%"), "%s", run.out);
    cr_expect_str_empty(push(d, days("b.csv", "45"), NULL).err);
    daemon_stop(d);
}
