#include "support/operator.h"

#include <signal.h>

TestSuite(config, .timeout = 300);

static run_result check(const char *text) {
    return run_program(
        NULL, ARGS((BAYESD), "--check-config", "--ephemeral", "--config", scratch_file("c.ini", text)));
}

static void reload(const test_daemon *d, const char *text) {
    scratch_file("c.ini", text);
    cr_assert_eq(kill(d->process->pid, SIGHUP), 0);
}

Test(config, defines_what_define_would) {
    const char *long_name = text_of("plant/%0200d", 7);
    const char *path = scratch_file(
        "c.ini",
        text_of(
            "\xEF\xBB\xBF[Parameter boiler/temp[0]] ; the old one\r\n"
            "  Model = level\r\n  prior.mean = 20  # degrees\r\n\tprior.var: .5\r\n  noise-var=1e-2\r\n"
            "  robust = yes\r\n  unit = \"1\"\r\n  alerts.Hot.above = +80\r\n  alerts.Hot.probability = "
            "0.9\r\n\r\n"
            "[template river/*]\nmodel = gev\nreturn_periods = [10, 50]\nblock = year\nblock_start = 10-01\n"
            "[parameter %s]\nmodel = normal",
            long_name));
    test_daemon *d = daemon_start(ARGS("--config", path));
    daemon_ok(d, "{'op': 'define', 'name': 'twin', 'spec': {'model': 'level', 'prior': {'mean': 20, 'var': "
                 "0.5}, 'noise_var': 0.01,"
                 "'robust': true, 'unit': '1', 'alerts': [{'id': 'Hot', 'above': 80, 'probability': 0.9}]}}");
    cr_assert(json_equal(value_at(daemon_get(d, "boiler/temp[0]"), "spec"),
                         value_at(daemon_get(d, "twin"), "spec")));
    json_t *template = value_at(daemon_ok(d, "{'op': 'templates'}"), "templates.0");
    cr_assert_str_eq(string_at(template, "spec.block_start"), "10-01");
    cr_assert_eq(number_at(template, "spec.return_periods.1"), 50);
    cr_assert_str_eq(string_at(daemon_get(d, long_name), "model"), "normal");
    daemon_stop(d);
}

Test(config, flags_override_the_file_whose_paths_are_its_own) {
    test_daemon *d = daemon_new(NULL);
    const char *path = scratch_file(
        "c.ini", text_of("state = \"kept\"\n[daemon]\ncontrol = %s\nmax_parameters = 1\nmax-templates = 1\n",
                         d->control));
    const char *control = d->control;
    d->control = d->state = NULL;
    d->flags = ARGS("--max-parameters", "2", "--config", path);
    daemon_launch(d);
    d->control = control;
    cr_assert_eq(
        number_at(
            daemon_ok(d, "{'op': 'observe', 'readings': {'name': ['a', 'b', 'c'], 'value': [1, 2, 3]}}"),
            "accepted"),
        2);
    cr_assert_eq(run_program(NULL, ARGS("ls", scratch_path("kept/bayesd.db"))).status, 0);
    daemon_stop(d);
}

Test(config, a_check_names_the_line_and_the_cause) {
    static const char *const cases[][3] = {
        {"# top\ninjest = x\n", "c.ini:2:", "injest is not a flag"},
        {"workers = many\n", "c.ini:1:", "whole number"},
        {"max-parameters = 1.000\n", "c.ini:1:", "whole number"},
        {"feed-wait = 0,25\n", "c.ini:1:", "seconds"},
        {"max-frame = 1 TB\n", "c.ini:1:", "bytes"},
        {"workers = 1\nworkers = 2\n", "c.ini:2:", "twice"},
        {"insecure = perhaps\n", "c.ini:1:", "true or false"},
        {"feed = 7751\n", "c.ini:1:", "tcp://HOST:PORT"},
        {"http = 127.0.0.1:77530\n", "c.ini:1:", "HOST:PORT"},
        {"config = other.ini\n", "c.ini:1:", "command line"},
        {"# a\r[parameter a]\r", "c.ini:1:", "CR alone"},
        {"\n[boiler]\n", "c.ini:2:", "[parameter NAME]"},
        {"[parameter a\n", "c.ini:1:", "]"},
        {"[template a]\n", "c.ini:1:", "*"},
        {"[parameter a*b]\nmodel = normal\n", "c.ini:1:", "*"},
        {"[parameter a]\nmodel = gev\n[parameter a]\n", "c.ini:3:", "line 1"},
        {"[parameter a]\nmodel gev\n\n", "c.ini:2:", "key = value"},
        {"[parameter a]\nmodel = gauss\n", "c.ini:2:", "model"},
        {"[parameter a]\nmodel = normal\nunit = K\nnoise_vra = 1\n", "c.ini:4:", "noise_vra"},
        {"[parameter a]\nmodel = normal\nnoise_var = 0,5\n", "c.ini:3:", "noise_var"},
        {"[parameter a]\nmodel = normal\nnoise_var =\n", "c.ini:3:", "no value"},
        {"[parameter a]\nmodel = normal\nprior.mean = 0\nprior.var = -1\n", "c.ini:4:", "var"},
        {"[parameter a]\nmodel = normal\nprior = 1\nprior.var = 1\n", "c.ini:4:", "twice"},
        {"[parameter a]\nmodel = normal\nalerts.above = 1\n", "c.ini:3:", "alerts.hot.above"},
        {"[parameter a]\nmodel = gev\nquantiles = [0.5,\n", "c.ini:3:", "malformed"},
        {"key = absent.key\nclients = absent\n", "absent.key", "No such file"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        run_result result = check(cases[i][0]);
        cr_assert_neq(result.status, 0, "%s", cases[i][0]);
        expect_mention(result.err, cases[i][1]);
        expect_mention(result.err, cases[i][2]);
    }
    expect_mention(check(text_of("\nstate = %070000d\n", 1)).err, "c.ini:2: the line has over");
    cr_assert_eq(check("").status, 0);
    cr_assert_eq(check("max-frame = 1.5 MiB\nhttp = Off\nstate = overridden\nfeed-wait = 0\n").status, 0);
}

Test(config, a_bad_command_line_names_the_flag) {
    static const char *const cases[][2] = {
        {"--bogus", "--bogus"},
        {"-xy", "-x"},
        {"extra", "extra"},
        {"--state", "--state needs a value"},
        {"--workers 0", "--workers"},
        {"--feed-wait nan", "--feed-wait"},
        {"--key k", "--clients"},
        {"--state s --ephemeral", "contradict"},
        {"--check-config", "--config"},
        {"--config /", "directory"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        run_result result = run_shell("%s %s", BAYESD, cases[i][0]);
        cr_assert_eq(result.status, 2, "%s", cases[i][0]);
        expect_mention(result.err, cases[i][1]);
    }
    cr_assert_str_eq(run_program(NULL, ARGS(BAYESD, "--version")).out, "bayesd " BAYESD_VERSION "\n");
}

Test(config, the_manual_lists_every_flag) {
    const char *manual = file_text(SOURCE_DIR "/docs/operations.md");
    size_t flags = 0;
    for (const char *at = run_program(NULL, ARGS(BAYESD, "--help")).out; (at = strstr(at, "\n  --"));
         flags++) {
        at += strlen("\n  ");
        expect_mention(manual, text_of("`%.*s", (int)strcspn(at, " "), at));
    }
    cr_assert_gt(flags, 10);
}

Test(config, a_reload_applies_all_or_nothing_and_keeps_what_was_learned) {
    test_daemon *d = daemon_start(ARGS("--config", scratch_file("c.ini", "[parameter a]\nmodel = normal\n")));
    observe_value(d, "a", 5);
    reload(d, "[parameter a]\nmodel = normal\nalerts.hot.above = 1\n[parameter b]\nmodel = gev\n");
    WAIT_UNTIL(daemon_stat(d, "parameters") == 2);
    cr_assert_str_eq(string_at(daemon_get(d, "a"), "alerts.0.id"), "hot");

    reload(d, "[parameter c]\nmodel = gev\n[parameter b]\nmodel = gev\nmethod = best\n");
    WAIT_UNTIL(strstr(daemon_log(d), "c.ini:5:"));
    reload(d, "\n\n\n\n\n\n\n\n[parameter c]\nmodel = gev\n[parameter a]\nmodel = poisson\n");
    WAIT_UNTIL(strstr(daemon_log(d), "c.ini:11: a:") || strstr(daemon_log(d), "c.ini:12: a:"));
    cr_assert_eq(daemon_stat(d, "parameters"), 2);
    daemon_stop(d);

    expect_no_start(d, "reset");
    scratch_file("c.ini", "");
    daemon_restart(d);
    cr_assert_eq(daemon_stat(d, "parameters"), 2);
    cr_assert_eq(number_at(daemon_get(d, "a"), "mean"), 5);
    cr_assert_str_eq(string_at(daemon_get(d, "a"), "alerts.0.id"), "hot");
    daemon_stop(d);
}

Test(config, a_hangup_without_a_file_is_harmless) {
    test_daemon *d = daemon_start(NULL);
    kill(d->process->pid, SIGHUP);
    cr_assert_eq(number_at(observe_value(d, "a", 1), "accepted"), 1);
    daemon_stop(d);
}
