#include "bayesctl/command.h"
#include "bayesctl/ctl.h"

#include <signal.h>

TestSuite(commands, .timeout = 300);

Test(commands, every_command_has_help_with_an_example) {
    const char *overview = succeeded(run_program(NULL, ARGS(BAYESCTL, "--help")));
    for (const ctl_command *const *command = ctl_commands; *command; command++) {
        const char *name = (*command)->name;
        assert_holds(overview, text_of("\n  %s ", name));
        const char *help = succeeded(run_program(NULL, ARGS(BAYESCTL, name, "--help")));
        assert_holds(help, "Examples:\n");
        assert_holds(strstr(help, "Examples:\n"), text_of("bayesctl %s", name));
    }
}

Test(commands, mistakes_and_a_missing_daemon_are_explained) {
    test_daemon *d = daemon_new(NULL);
    assert_fails(daemon_ctl(d, NULL, ARGS("gte")), 2, "unknown command \"gte\"");
    assert_fails(daemon_ctl(d, NULL, ARGS("get")), 2, "get needs NAME");
    assert_fails(daemon_ctl(d, NULL, ARGS("get", "a", "b")), 2, "unexpected argument \"b\"");
    assert_fails(daemon_ctl(d, NULL, ARGS("get", "a", "--fast")), 2, "unknown option --fast");
    assert_fails(daemon_ctl(d, NULL, ARGS("get", "a", "--time", "5")), 2, "unknown option --time");
    assert_fails(daemon_ctl(d, NULL, ARGS("list", "--limit")), 2, "--limit needs a value");
    assert_fails(daemon_ctl(d, NULL, ARGS("draws", "a", "--count", "1.5")), 2, "whole number");
    assert_fails(daemon_ctl(d, NULL, ARGS("define", "a", "{model")), 2, "bad JSON");
    assert_fails(daemon_ctl(d, NULL, ARGS("stats", "--control", "7752")), 1, "tcp://HOST:PORT");
    assert_fails(daemon_ctl(d, NULL, ARGS("stats")), 1, text_of("no daemon answers at %s", d->control));
    assert_fails(daemon_ctl(d, NULL, ARGS("watch", "--timeout", "0.1")), 1, d->feed);
    assert_fails(daemon_ctl(d, NULL, ARGS("push", "a", "1", "--timeout", "0.1")), 1, "no daemon answers");
}

Test(commands, a_parameter_from_define_to_delete) {
    test_daemon *d = daemon_start(NULL);
    CTL(d, "define", "tank/*", "normal", "noise_var=0.25", "unit=°C", "alerts.hot.above=70");
    assert_holds(CTL(d, "templates"), "noise_var=0.25");
    CTL(d, "push", "tank/a", "71.2", "70.8", "71.5", "70.9");
    const char *shown = CTL(d, "get", "tank/a");
    assert_holds(shown, "71.10 ± 0.25   70.61 to 71.59  °C");
    assert_holds(shown, "FIRING");
    assert_holds(CTL(d, "list", "--firing"), "71.10 ± 0.25 °C  ok, ALERT hot");
    assert_holds(CTL(d, "predict", "tank/a"), "new reading  71.10 ± 0.56");
    const char *draws = CTL(d, "draws", "tank/a", "--count", "3", "--seed", "1");
    const char *again = CTL(d, "draws", "tank/a", "--count", "3", "--seed", "1");
    cr_assert_str_eq(draws, again);
    cr_assert_float_eq(strtod(draws, NULL), 71.1, 1.5);
    assert_holds(CTL(d, "stats"), "accepted");

    assert_fails(daemon_ctl(d, NULL, PATIENTLY("define", "tank/a", "poisson")), 1, "reset");
    CTL(d, "reset", "tank/a");
    cr_assert_eq(readings_of(d, "tank/a"), 0);
    CTL(d, "define", "tank/a", "poisson", "--reset");
    CTL(d, "delete", "tank/a");
    CTL(d, "delete", "tank/*");
    assert_fails(daemon_ctl(d, NULL, PATIENTLY("get", "tank/a")), 1, "tank/a");
    cr_assert_eq(number_at(parse_json(CTL(d, "stats", "--json")), "templates"), 0);
    daemon_stop(d);
}

Test(commands, refit_shows_components_and_return_levels) {
    test_daemon *d = daemon_start(NULL);
    CTL(d, "define", "peak", "gumbel", "refit_every=0", "quantiles=[0.9]");
    CTL(d, "push", "peak", "4.0", "3.8", "3.7", "3.9", "4.4", "4.1", "3.6", "4.2", "3.9", "4.7", "3.8",
        "4.0");
    const char *shown = CTL(d, "refit", "peak");
    assert_holds(shown, "\nscale ");
    assert_holds(shown, "\nreturn level 100 ");
    assert_holds(shown, "\nquantile 0.9 ");
    assert_holds(shown, "method=laplace");
    assert_holds(CTL(d, "draws", "peak", "--count", "1"), "\t");
    daemon_stop(d);
}

Test(commands, list_joins_its_pages_and_aligns_wide_characters) {
    test_daemon *d = daemon_start(NULL);
    daemon_export(d);
    succeeded(run_shell("seq -f 'p/%%04g 1' 2500 | " BAYESCTL " push --timeout 60"));
    json_t *all = parse_json(CTL(d, "list", "--json")),
           *some = parse_json(CTL(d, "list", "--json", "--limit", "1001"));
    cr_assert_eq(json_array_size(value_at(all, "parameters")), 2500);
    cr_assert_str_eq(string_at(all, "parameters.2499.name"), "p/2500");
    cr_assert_eq(json_array_size(value_at(some, "parameters")), 1001);
    succeeded(daemon_ctl(d, "w/温度 1\nw/abcd 2\n", PATIENTLY("push", "--var", "1")));
    const char *table = CTL(d, "list", "w/");
    cr_assert_str_eq(table, "NAME    MODEL   N  ESTIMATE ± SD  STATUS\n"
                            "w/abcd  normal  1  2.0 ± 1.0      ok\n"
                            "w/温度  normal  1  1.0 ± 1.0      ok\n");
    daemon_stop(d);
}

/* Pushes until the watcher, whose subscription takes a moment to arrive, has printed the text. */
static void push_until_seen(test_daemon *d, const process *watch, const char *reading, const char *text) {
    WAIT_UNTIL((daemon_push(d, "%s", reading), strstr(process_output(watch), text)));
}

Test(commands, watch_follows_a_name_and_those_below_it) {
    test_daemon *d = daemon_start(NULL);
    succeeded(daemon_ctl(d, "t1/in 5\nt10 6\n", PATIENTLY("push", "--var", "1")));
    cr_assert_eq(number_at(parse_json(CTL(d, "watch", "t1", "--count", "1", "--json")), "mean"), 5);
    assert_holds(CTL(d, "watch", "t1/", "--count", "1"),
                 "t1/in                 n=1       ok       5.0 ± 1.0\n");

    process *each = daemon_ctl_start(d, PATIENTLY("watch", "--each"));
    push_until_seen(d, each, "{\"name\": \"t10\", \"value\": 6.5, \"var\": 1}", "value=6.5");
    succeeded(process_stop(each, SIGINT));
    process *events = daemon_ctl_start(d, PATIENTLY("watch", "--events", "t10"));
    push_until_seen(d, events, "{\"name\": \"t10\", \"value\": 1, \"vra\": 1}", "  rejected  ");
    succeeded(process_stop(events, SIGTERM));
    daemon_stop(d);
}

static const char *complete(const char *words, const char *word, const char *previous) {
    return succeeded(run_shell("PATH=" BINARY_DIR ":$PATH; . " SOURCE_DIR "/tools/bayesctl/completion.bash; "
                               "COMP_WORDS=(%s '%s'); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); "
                               "_bayesd_complete ${COMP_WORDS[0]} '%s' '%s'; echo \"${COMPREPLY[*]}\"",
                               words, word, word, previous));
}

Test(commands, completion_offers_commands_options_and_names) {
    test_daemon *d = daemon_start(NULL);
    daemon_export(d);
    CTL(d, "push", "tank $a", "1");
    assert_holds(complete("bayesctl", "re", "bayesctl"), "refit reset\n");
    assert_holds(complete("bayesctl watch", "--e", "watch"), "--each --events\n");
    assert_holds(complete("bayesd", "--ing", "bayesd"), "--ingest\n");
    WAIT_UNTIL(strcmp(complete("bayesctl get", "ta", "get"), "tank\\ \\$a\n") == 0);
    daemon_stop(d);
}

Test(commands, man_pages_come_from_the_help) {
    const char *folder = scratch_path("");
    succeeded(run_shell("ln -s " BAYESD " " BAYESCTL " %s && " SOURCE_DIR "/tools/bayesctl/manual.sh %s",
                        folder, folder));
    assert_holds(file_text(scratch_path("man1/bayesd.1")), "\\-\\-ingest");
    assert_holds(file_text(scratch_path("man1/bayesctl.1")), "bayesctl-mqtt(1)");
    assert_holds(file_text(scratch_path("man1/bayesctl-mqtt.1")), "bayesctl-mqtt \\- bridge an MQTT broker");
}
