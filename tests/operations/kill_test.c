/* SIGKILL at seeded random moments, under producers that retry through the C client. */
#include "bayesd/client.h"
#include "math/random.h"
#include "support/operator.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

TestSuite(kill, .timeout = 850);

enum { PRODUCERS = 3, LARGEST_BATCH = 20, LONGEST_LIFE_US = 30000 };

typedef struct {
    bd_random random;
    const char *control, *own_name;
    size_t batches, most_batches;
    double sum;
    bayesd_error error;
    pthread_t thread;
} producer;

static atomic_size_t acknowledged;
static atomic_bool stopping, failed;

/* Each value goes to three parameters. The values are multiples of 1/1024, so their sum is exact. */
static bool send_batch(producer *p, bayesd_client *client) {
    size_t count = 1 + bd_random_bits(&p->random) % LARGEST_BATCH;
    const double one = 1;
    for (size_t i = 0; i < count; i++) {
        double value = round(-1024 * log(-log(bd_random_uniform(&p->random)))) / 1024;
        p->sum += value;
        if (!bayesd_add(client, &(bayesd_reading){.name = p->own_name, .value = value, .var = &one}) ||
            !bayesd_add(client, &(bayesd_reading){.name = "shared", .value = value, .var = &one}) ||
            !bayesd_add(client, &(bayesd_reading){.name = "peaks", .value = value}))
            return false;
    }
    if (!bayesd_flush(client))
        return false;
    acknowledged += count;
    return true;
}

static void *produce(void *context) {
    producer *p = context;
    bayesd_client *client =
        bayesd_open(&(bayesd_options){.control = p->control, .timeout_s = PATIENCE_S}, &p->error);
    while (client && !stopping && p->batches < p->most_batches && send_batch(p, client))
        p->batches++;
    if (client)
        p->error = *bayesd_last_error(client);
    if (!client || bayesd_count(client).pending > 0)
        failed = true;
    bayesd_abandon(client);
    return NULL;
}

static producer new_producer(const test_daemon *d, size_t index, size_t most_batches) {
    return (producer){.random = {index + 1},
                      .control = d->control,
                      .own_name = text_of("own/%zu", index),
                      .most_batches = most_batches};
}

static test_daemon *start_with_peaks(const char *const *flags) {
    test_daemon *d = daemon_start(flags);
    daemon_ok(d, "{'op': 'define', 'name': 'peaks', 'spec': {'model': 'gev', 'refit_every': 0.01}}");
    return d;
}

/* One in four lives is cut short while the daemon starts and recovers. */
static void kill_repeatedly(test_daemon *d, size_t kills) {
    bd_random random = {2027};
    for (size_t i = 0; i < kills && !failed; i++) {
        size_t before = acknowledged;
        if (bd_random_bits(&random) % 4 > 0) {
            WAIT_UNTIL(failed || acknowledged > before);
            for (const char *const *name = ARGS("shared", "peaks"); *name; name++)
                cr_assert_geq(number_at(daemon_get(d, *name), "n"), (double)before, "after kill %zu", i);
        }
        usleep((useconds_t)(bd_random_bits(&random) % LONGEST_LIFE_US));
        daemon_kill(d);
        daemon_launch(d);
    }
}

/* The same readings, sent once to a daemon that is left alone, must give the same estimates. */
static void compare_with_undisturbed(test_daemon *d, const producer *producers) {
    test_daemon *calm = start_with_peaks(ARGS("--ephemeral"));
    for (size_t i = 0; i < PRODUCERS; i++) {
        producer again = new_producer(calm, i, producers[i].batches);
        produce(&again);
        for (const char *const *key = ARGS("n", "mean", "var"); *key; key++)
            cr_assert_eq(number_at(daemon_get(d, again.own_name), *key),
                         number_at(daemon_get(calm, again.own_name), *key));
    }
    json_t *fit = daemon_ok(d, "{'op': 'refit', 'name': 'peaks'}");
    json_t *calm_fit = daemon_ok(calm, "{'op': 'refit', 'name': 'peaks'}");
    cr_assert_eq(number_at(fit, "fit.n"), number_at(calm_fit, "n"));
    json_object_set(fit, "time", value_at(calm_fit, "time"));
    expect_same_estimates(fit, calm_fit, 0.2);
    daemon_stop(calm);
}

Test(kill, every_acknowledged_reading_counts_once) {
    test_daemon *d = start_with_peaks(NULL);
    static producer producers[PRODUCERS];
    for (size_t i = 0; i < PRODUCERS; i++) {
        producers[i] = new_producer(d, i, SIZE_MAX);
        cr_assert_eq(pthread_create(&producers[i].thread, NULL, produce, &producers[i]), 0);
    }
    kill_repeatedly(d, getenv("BAYESD_LONG") ? 200 : 20);
    stopping = true;
    double sum = 0;
    for (size_t i = 0; i < PRODUCERS; i++) {
        pthread_join(producers[i].thread, NULL);
        cr_assert_not(failed, "%s", producers[i].error.message);
        sum += producers[i].sum;
    }
    stopping = false;
    double count = (double)acknowledged;
    json_t *shared = daemon_get(d, "shared");
    cr_assert_eq(number_at(shared, "n"), count);
    cr_assert_float_eq(number_at(shared, "var") * count, 1, 1e-9);
    cr_assert_float_eq(number_at(shared, "mean"), sum / count, 1e-11);
    compare_with_undisturbed(d, producers);
    cr_log_info("%.0f values, each to three parameters", count);
    daemon_stop(d);
}
