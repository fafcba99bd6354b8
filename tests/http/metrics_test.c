#include "support/web.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

TestSuite(metrics, .timeout = 300);

/* Gives every metric a series. */
static test_daemon *start_populated(void) {
    test_daemon *d = daemon_start(NULL);
    daemon_ok(
        d, "{'op': 'define', 'name': 'flood', 'spec': {'model': 'gumbel', 'return_periods': [10, 10, 2.5], "
           "'quantiles': [0.5], 'alerts': [{'id': 'high', 'of': 'loc', 'above': 0}, {'of': 'loc', 'below': "
           "0}]}}");
    daemon_ok(
        d, "{'op': 'observe', 'readings': {'name': 'flood', 'value': [4, 3, 5, 7, 4.5, 3.5, 6, 4, 9, 5]}}");
    daemon_ok(d, "{'op': 'refit', 'name': 'flood'}");
    daemon_ok(d, "{'op': 'define', 'name': 'unfed', 'spec': {'model': 'normal'}}");
    daemon_ok(d, "{'op': 'observe', 'readings': {'name': %s, 'value': 0.1, 'var': 4}}", "\"a\\\"b\\\\<é>}\"");
    return d;
}

static void expect_valid(const char *exposition) {
    run_result check = run_shell("promtool check metrics < %s", scratch_file("metrics", exposition));
    cr_expect_eq(check.status, 0, "%s%s", check.out, check.err);
}

Test(metrics, the_series_pass_promtool_and_hold_the_summaries) {
    static const char *const lines[] = {
        "\nbayesd_mean{name=\"a\\\"b\\\\<é>}\"} 0.1\n",
        "\nbayesd_mean{name=\"unfed\"} NaN\n",
        "\nbayesd_variance{name=\"unfed\"} +Inf\n",
        "\nbayesd_upper{name=\"flood\",component=\"scale\"} ",
        "\nbayesd_status{name=\"unfed\",status=\"warming\"} 1\n",
        "\nbayesd_quantile{name=\"flood\",p=\"0.5\"} ",
        "\nbayesd_return_level{name=\"flood\",period=\"10\"} ",
        "\nbayesd_alert_firing{name=\"flood\",component=\"loc\",id=\"high\"} 1\n",
        "\nbayesd_parameters{status=\"warming\"} 1\n",
        "\nbayesd_readings_accepted_total 11\n",
    };
    test_daemon *d = start_populated();
    const char *exposition = web_request(d, "/metrics", NULL).body;
    expect_valid(exposition);
    for (size_t i = 0; i < sizeof lines / sizeof *lines; i++)
        cr_expect_eq(count_occurrences(exposition, lines[i]), 1, "%s in\n%s", lines[i], exposition);
    static const char level[] = "\nbayesd_return_level_upper{name=\"flood\",period=\"10\"} ";
    cr_expect_eq(strtod(strstr(exposition, level) + strlen(level), NULL),
                 number_at(daemon_get(d, "flood"), "return_levels.0.upper"));
    cr_expect_eq(count_occurrences(web_request(d, "/metrics?prefix=un", NULL).body, "\nbayesd_mean{"), 1);
    daemon_stop(d);
}

Test(metrics, a_hundred_thousand_parameters_come_once_each) {
    test_daemon *d = daemon_start(NULL);
    web_observe_many(d, 100000, 1);
    const char *exposition = web_request(d, "/metrics", NULL).body;
    cr_expect_eq(count_occurrences(exposition, "\nbayesd_mean{"), 100000);
    cr_expect_eq(count_occurrences(exposition, "\nbayesd_mean{name=\"many/099999\"} 1\n"), 1);
    expect_valid(web_request(d, "/metrics?prefix=many/00", NULL).body);
    daemon_stop(d);
}

/* The series that Prometheus gives; none while it is starting. */
static json_t *query(int port, const char *expression) {
    run_result result = run_program(NULL, ARGS("curl", "-sf", "--noproxy", "*", "--data-urlencode",
                                               text_of("query=%s", expression),
                                               text_of("http://127.0.0.1:%d/api/v1/query", port)));
    return result.status == 0 ? value_at(parse_json(result.out), "data.result") : NULL;
}

static const char *with_any_name(const char *expression) {
    const char *variable = strstr(expression, "$name");
    return variable
               ? text_of("%.*s.+%s", (int)(variable - expression), expression, variable + strlen("$name"))
               : expression;
}

static void expect_grafana_panels_to_have_data(int port) {
    json_t *panels = value_at(parse_json(file_text(SOURCE_DIR "/tools/grafana/bayesd.json")), "panels");
    cr_assert_gt(json_array_size(panels), 0);
    for (size_t i = 0; i < json_array_size(panels); i++) {
        json_t *targets = value_at(json_array_get(panels, i), "targets");
        for (size_t j = 0; j < json_array_size(targets); j++) {
            const char *expression = with_any_name(string_at(json_array_get(targets, j), "expr"));
            WAIT_UNTIL(json_array_size(query(port, expression)) > 0);
        }
    }
}

Test(metrics, prometheus_scrapes_them_and_the_grafana_panels_find_their_series) {
    test_daemon *d = start_populated();
    web_observe_many(d, 2500, 2);
    int port = reserve_port();
    const char *config =
        scratch_file("prometheus.yml", text_of("scrape_configs: [{job_name: bayesd, scrape_interval: 2s, "
                                               "static_configs: [{targets: ['%s']}]}]\n",
                                               d->http));
    process *prometheus =
        process_start(ARGS("prometheus", "--config.file", config, "--storage.tsdb.path", scratch_path("tsdb"),
                           "--web.listen-address", text_of("127.0.0.1:%d", port)));
    WAIT_UNTIL(strcmp(string_at(query(port, "sum(bayesd_mean{name=~'many/.*'})"), "0.value.1"), "5000") == 0);
    cr_expect_str_eq(string_at(query(port, "bayesd_mean == 0.1"), "0.metric.name"), "a\"b\\<é>}");
    expect_grafana_panels_to_have_data(port);
    process_stop(prometheus, SIGTERM);
    daemon_stop(d);
}
