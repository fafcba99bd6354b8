#include "support/daemon.h"

TestSuite(steady, .timeout = 300);

enum { READINGS_A_ROUND = 8 };

/* Every shape of frame, and every model in closed form. */
static void send_rounds(test_daemon *d, void *updates, int rounds) {
    for (int round = 0; round < rounds; round++) {
        double value = round * 7 % 10;
        daemon_push(d, "{'name': 'normal', 'value': %g}", value);
        daemon_push(d, "{'name': 'level', 'value': [%g, 4], 'var': 9}", value);
        daemon_push(d,
                    "[{'name': 'linear', 'value': %g, 'x': [%d]}, {'name': 'polynomial', 'value': %g},"
                    " {'name': 'bernoulli', 'value': %g, 'trials': 20}, {'name': 'poisson', 'value': %g},"
                    " {'name': 'normal', 'value': 5}]",
                    value, round % 3, value, value, value);
        for (int i = 0; i < READINGS_A_ROUND; i++)
            feed_receive(updates);
    }
}

/* The store is off: it allocates for each commit, however many readings that holds. */
Test(steady, readings_allocate_nothing_outside_libzmq) {
    const char *log = scratch_file("allocations", "");
    test_daemon *d = daemon_new(ARGS("--ephemeral"));
    d->wrapper = ARGS("env", "LD_PRELOAD=" COUNTER, text_of("ALLOCATION_LOG=%s", log));
    daemon_launch(d);
    const char *specs[][2] = {{"level", ", \"drift\": 1"},
                              {"linear", ", \"features\": 1"},
                              {"polynomial", ", \"degree\": 1"},
                              {"bernoulli", ""},
                              {"poisson", ""}};
    for (size_t i = 0; i < sizeof specs / sizeof *specs; i++)
        daemon_ok(d, "{'op': 'define', 'name': '%s', 'spec': {'model': '%s'%s}}", specs[i][0], specs[i][0],
                  specs[i][1]);
    void *updates = daemon_subscribe(d, "each/");
    send_rounds(d, updates, 300);
    size_t before = strlen(file_text(log));
    cr_assert_gt(before, 0, "the counter is not loaded");
    send_rounds(d, updates, 1000);
    size_t after = strlen(file_text(log));
    daemon_stop(d);
    cr_assert_eq(after, before, "%zu allocations", after - before);
}
