#include "support/sensors.h"

TestSuite(self_checks, .timeout = 600);

static bool has_status(test_daemon *d, const char *name, const char *status) {
    return strcmp(string_at(daemon_get(d, name), "status"), status) == 0;
}

Test(self_checks, a_dead_sensor_is_stale_until_it_speaks) {
    test_daemon *d = daemon_start(NULL);
    void *events = daemon_subscribe(d, "event/status/a/");
    daemon_ok(d, "{'op': 'define', 'name': 'a', 'spec': {'model': 'poisson', 'stale_after': 0.5}}");
    daemon_ok(d, "{'op': 'observe', 'readings': {'name': 'a', 'value': 1}}");
    while (strcmp(string_at(feed_receive(events).body, "status"), "stale") != 0)
        continue;
    cr_assert(has_status(d, "a", "stale"));
    cr_assert_eq(number_at(daemon_get(d, "a"), "mean"), 1.5);
    daemon_ok(d, "{'op': 'observe', 'readings': {'name': 'a', 'value': 1}}");
    cr_assert_str_eq(string_at(feed_receive(events).body, "status"), "ok");
    daemon_stop(d);
}

Test(self_checks, a_three_sigma_step_is_a_misfit_within_50_readings) {
    test_daemon *d = daemon_start(NULL);
    const int histories[] = {30, 100, 3000};
    for (int run = 0; run < 12; run++) {
        sensor source = sensor_new(0);
        source.name = text_of("step%d", run);
        source.random = (bd_random){(uint64_t)run};
        daemon_ok(d, "{'op': 'define', 'name': '%s', 'spec': {'model': 'normal', 'noise_var': %s}}",
                  source.name, run % 2 ? "1" : "null");
        sensor_send(d, &source, histories[run % 3]);
        source.truth += run % 4 < 2 ? 3 : -3;
        sensor_send(d, &source, 50);
        json_t *summary = daemon_get(d, source.name);
        cr_assert_str_eq(string_at(summary, "status"), "misfit", "%s", json_text(summary));
        cr_assert(strstr(string_at(summary, "message"), "level"));
    }
    daemon_stop(d);
}

Test(self_checks, a_step_after_only_ten_readings_is_nearly_always_noticed) {
    enum { RUNS = 40 };
    test_daemon *d = daemon_start(NULL);
    int noticed = 0;
    for (int run = 0; run < RUNS; run++) {
        sensor source = sensor_new(0);
        source.name = text_of("young%d", run);
        source.random = (bd_random){(uint64_t)run};
        sensor_send(d, &source, 10);
        source.truth += 3;
        bool misfit = false;
        for (int sent = 0; sent < 50 && !misfit; sent += 5) {
            sensor_send(d, &source, 5);
            misfit = has_status(d, source.name, "misfit");
        }
        noticed += misfit;
    }
    cr_assert_geq(noticed, 34, "%d of %d", noticed, RUNS); /* 38 are expected, with an sd of 1.4 */
    daemon_stop(d);
}

Test(self_checks, understated_noise_shows_in_coverage_and_as_a_misfit) {
    test_daemon *d = daemon_start(NULL);
    sensor source = sensor_new(0);
    daemon_ok(d, "{'op': 'define', 'name': 'normal', 'spec': {'model': 'normal', 'noise_var': 0.1}}");
    sensor_send(d, &source, 1000);
    cr_assert(has_status(d, "normal", "misfit"));
    ASSERT_CLOSE(number_at(daemon_get(d, "normal"), "coverage"), erf(1.96 * sqrt(0.1 / 2)), 0.4);
    daemon_stop(d);
}

Test(self_checks, a_true_model_is_covered_and_rarely_a_misfit) {
    enum { SUMMARIES = 200 };
    test_daemon *d = daemon_start(NULL);
    for (size_t i = 0; i < SENSORS; i++) {
        sensor source = sensor_attach(d, i);
        int misfits = 0;
        double coverage = 0;
        for (int look = 0; look < SUMMARIES; look++) {
            sensor_send(d, &source, 40);
            /* Fits on request make the outcome independent of the machine's speed. */
            json_t *summary = i == SENSORS - 1 ? daemon_ok(d, "{'op': 'refit', 'name': '%s'}", source.name)
                                               : daemon_get(d, source.name);
            misfits += strcmp(string_at(summary, "status"), "misfit") == 0;
            coverage += look > 0 ? number_at(summary, "coverage") / (SUMMARIES - 1) : 0;
        }
        cr_assert_lt(misfits, SUMMARIES / 100, "%s: %d misfits", source.name, misfits);
        ASSERT_CLOSE(coverage, 0.95, 0.015);
    }
    daemon_stop(d);
}
