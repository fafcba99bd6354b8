/* The public library against a real daemon. */
#include "bayesd/client.h"

#include "support/daemon.h"
#include "wire/json.h"

#include <math.h>
#include <signal.h>

TestSuite(client, .timeout = 300);

static const double unit_noise = 1;

static bayesd_client *connect_to(const test_daemon *d, bayesd_options options) {
    daemon_export(d);
    bayesd_error error;
    bayesd_client *client = bayesd_open(&options, &error);
    cr_assert_not_null(client, "%s", error.message);
    return client;
}

static void add(bayesd_client *client, const char *name, double value) {
    cr_assert(bayesd_add(client, &(bayesd_reading){.name = name, .value = value, .var = &unit_noise}), "%s",
              bayesd_last_error(client)->message);
}

Test(client, a_request_sees_the_readings_added_before_it) {
    test_daemon *d = daemon_start(NULL);
    bayesd_client *client = connect_to(d, (bayesd_options){.timeout_s = PATIENCE_S});
    add(client, "a", 1);
    add(client, "a", 4);
    add(client, "a", NAN);
    bayesd_bytes reply;
    cr_assert(bayesd_ask(client, "get", "a", NULL, &reply));
    cr_assert_eq(bayesd_number(reply, "mean", 0), 2.5);
    cr_assert(isnan(bayesd_number(reply, "mean", 1)));
    bayesd_bytes model = bayesd_text(reply, "model");
    cr_assert(bd_text_is((bd_text){model.data, model.size}, "normal"));
    cr_assert_eq(bayesd_text(reply, "mean").size, 0);
    bayesd_counts counts = bayesd_count(client);
    cr_assert(counts.accepted == 2 && counts.missing == 1 && counts.pending == 0);

    cr_assert_not(bayesd_ask(client, "get", "b", NULL, &reply));
    cr_assert_str_eq(bayesd_last_error(client)->code, "unknown_name");
    cr_assert_gt(reply.size, 0);
    cr_assert_not(
        bayesd_ask(client, "get", "a", (bayesd_field[]){{BAYESD_NUMBER, NULL, .number = 1}, {0}}, &reply));
    cr_assert_eq(reply.size, 0);

    cr_assert_eq(daemon_stat(d, "producers"), 1);
    cr_assert(bayesd_close(client, NULL));
    cr_assert_eq(daemon_stat(d, "producers"), 0);
    daemon_stop(d);
}

static void describe_rejection(void *text, const bayesd_rejection *rejection) {
    *(const char **)text = text_of("%d %s %s", (int)rejection->tag, rejection->name, rejection->error.code);
}

Test(client, a_rejection_comes_back_with_its_name_and_tag) {
    test_daemon *d = daemon_start(NULL);
    const char *heard = "";
    bayesd_client *client = connect_to(
        d, (bayesd_options){.timeout_s = PATIENCE_S, .on_rejection = describe_rejection, .context = &heard});
    for (int i = 0; i < 10000; i++)
        add(client, "a", 0);
    cr_assert(bayesd_add(client, &(bayesd_reading){.name = "b", .var = &(double){-1}, .tag = 77}));
    cr_assert(bayesd_flush(client));
    cr_assert_str_eq(heard, "77 b bad_reading");
    cr_assert(bayesd_count(client).accepted == 10000 && bayesd_count(client).rejected == 1);
    cr_assert(bayesd_close(client, NULL));
    daemon_stop(d);
}

Test(client, a_spec_is_written_as_fields) {
    test_daemon *d = daemon_start(NULL);
    bayesd_client *client = connect_to(d, (bayesd_options){.timeout_s = PATIENCE_S});
    bayesd_field alert[] = {{BAYESD_TEXT, "id", .text = "hot"}, {BAYESD_NUMBER, "above", .number = 80}, {0}};
    bayesd_field alerts[] = {{BAYESD_MAP, NULL, .fields = alert}, {0}};
    bayesd_field spec[] = {{BAYESD_TEXT, "model", .text = "linear"},
                           {BAYESD_NUMBER, "features", .number = 2},
                           {BAYESD_FLAG, "intercept", .number = 0},
                           {0}};
    cr_assert(bayesd_define(client, "a", spec), "%s", bayesd_last_error(client)->message);
    cr_assert_eq(json_array_size(value_at(daemon_get(d, "a"), "mean")), 2);
    spec[0].text = "normal";
    spec[1] = (bayesd_field){BAYESD_LIST, "alerts", .fields = alerts};
    spec[2] = (bayesd_field){0};
    cr_assert(bayesd_define(client, "b", spec), "%s", bayesd_last_error(client)->message);
    cr_assert_eq(number_at(daemon_get(d, "b"), "alerts.0.above"), 80);
    alerts[0] = (bayesd_field){BAYESD_LIST, NULL, .fields = alerts};
    cr_assert_not(bayesd_define(client, "c", spec));
    cr_assert_str_eq(bayesd_last_error(client)->code, "limit");
    cr_assert(bayesd_close(client, NULL));
    daemon_stop(d);
}

Test(client, batches_fit_the_lowest_frame_limit) {
    enum { READINGS = 200000 };
    test_daemon *d = daemon_start(ARGS("--max-frame", "128K"));
    for (int unacknowledged = 0; unacknowledged <= 1; unacknowledged++) {
        const char *heard = "";
        bayesd_client *client = connect_to(d, (bayesd_options){.timeout_s = PATIENCE_S,
                                                               .unacknowledged = unacknowledged,
                                                               .on_rejection = describe_rejection,
                                                               .context = &heard});
        for (int i = 0; i < READINGS; i++)
            add(client, "a", i);
        cr_assert(bayesd_add(client, &(bayesd_reading){.name = "b", .var = &(double){-1}, .tag = 77}));
        cr_assert(bayesd_close(client, NULL));
        cr_assert_str_eq(heard, unacknowledged ? "" : "77 b bad_reading");
        WAIT_UNTIL(daemon_stat(d, "accepted") == READINGS * (1 + unacknowledged));
    }
    cr_assert_float_eq(number_at(daemon_get(d, "a"), "mean"), (READINGS - 1) / 2.0, 1e-6);
    daemon_export(d);
    run_result file = run_shell("seq 100000 | %s push - --name c", BAYESCTL);
    cr_assert_not_null(strstr(file.out, "100000 accepted"), "%s", file.err);
    daemon_stop(d);
}

Test(client, readings_count_once_and_in_order_through_kills) {
    enum { ROUNDS = 5, READINGS = 20000 };
    test_daemon *d = daemon_start(NULL);
    /* A counter that came out of order would look like a restart, and raise the rate. */
    daemon_ok(d, "{'op': 'define', 'name': 'c', 'spec': {'model': 'poisson', 'cumulative': true}}");
    bayesd_client *client = connect_to(d, (bayesd_options){.timeout_s = PATIENCE_S});
    double tick = 0;
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < READINGS; i++) {
            tick++;
            cr_assert(bayesd_add(client, &(bayesd_reading){.name = "c", .value = 3 * tick, .time = &tick}));
        }
        cr_assert(bayesd_pump(client));
        if (round % 2 == 1) /* then the batch in flight is on disk, and its receipt unread */
            daemon_ok(d, "{'op': 'flush'}");
        daemon_kill(d);
        daemon_restart(d);
    }
    cr_assert(bayesd_flush(client), "%s", bayesd_last_error(client)->message);
    cr_assert_eq(bayesd_count(client).accepted, ROUNDS * READINGS);
    cr_assert_eq(number_at(daemon_get(d, "c"), "n"), ROUNDS * READINGS);
    cr_assert_float_eq(number_at(daemon_get(d, "c"), "mean"), 3, 1e-4);
    cr_assert(bayesd_close(client, NULL));
    daemon_stop(d);
}

Test(client, a_flush_that_timed_out_can_be_repeated) {
    test_daemon *d = daemon_start(NULL);
    bayesd_client *client = connect_to(d, (bayesd_options){.timeout_s = PATIENCE_S});
    cr_assert(bayesd_ask(client, "stats", NULL, NULL, NULL));
    kill(d->process->pid, SIGSTOP);
    bayesd_set_timeout(client, 0.3);
    add(client, "a", 1);
    cr_assert_not(bayesd_flush(client));
    cr_assert_str_eq(bayesd_last_error(client)->code, "unavailable");
    cr_assert_eq(bayesd_count(client).pending, 1);
    kill(d->process->pid, SIGCONT);
    bayesd_set_timeout(client, PATIENCE_S);
    cr_assert(bayesd_close(client, NULL));
    cr_assert_eq(number_at(daemon_get(d, "a"), "n"), 1);
    daemon_stop(d);
}

Test(client, a_submitted_batch_says_where_to_resume) {
    test_daemon *d = daemon_start(NULL);
    bayesd_client *client = connect_to(d, (bayesd_options){.timeout_s = PATIENCE_S});
    bd_writer batch = {0};
    bd_put_json_text(&batch, NULL, bd_text_of("{\"name\": \"a\", \"value\": [1, 2, 3]}"), &(bd_error){0});
    bayesd_bytes reply;
    cr_assert_not(bayesd_settle(client, &reply));
    cr_assert(bayesd_submit(client, "loader", 5, batch.bytes.data, batch.bytes.size));
    cr_assert_not(bayesd_submit(client, "loader", 6, batch.bytes.data, batch.bytes.size));
    cr_assert(bayesd_settle(client, &reply));
    cr_assert_eq(bayesd_number(reply, "accepted", 0), 3);
    cr_assert(bayesd_submit(client, "loader", 1, batch.bytes.data, batch.bytes.size));
    cr_assert_not(bayesd_settle(client, &reply));
    cr_assert_str_eq(bayesd_last_error(client)->code, "stale_seq");
    cr_assert_eq(bayesd_number(reply, "last_seq", 0), 5);
    bd_writer_free(&batch);
    cr_assert(bayesd_close(client, NULL));
    daemon_stop(d);
}

Test(client, unacknowledged_readings_arrive_by_close) {
    test_daemon *d = daemon_start(NULL);
    bayesd_client *client = connect_to(d, (bayesd_options){.timeout_s = PATIENCE_S, .unacknowledged = true});
    for (int i = 0; i < 50000; i++)
        add(client, "a", i);
    cr_assert(bayesd_close(client, NULL));
    WAIT_UNTIL(daemon_stat(d, "accepted") == 50000);
    daemon_stop(d);
}

Test(client, a_subscription_outlasts_a_restart) {
    test_daemon *d = daemon_start(NULL);
    bayesd_client *client = connect_to(d, (bayesd_options){.timeout_s = PATIENCE_S});
    bayesd_message message;
    cr_assert_eq(bayesd_receive(client, 0, &message), BAYESD_FAILED);
    add(client, "a", 2);
    cr_assert(bayesd_flush(client) && bayesd_subscribe(client, "latest/a/"));
    cr_assert_eq(bayesd_receive(client, PATIENCE_S, &message), BAYESD_MESSAGE);
    cr_assert_str_eq(text_of("%.*s", (int)message.topic.size, message.topic.data), "latest/a/");
    daemon_stop(d);
    WAIT_UNTIL(bayesd_receive(client, 1, &message) == BAYESD_DISCONNECTED);
    daemon_restart(d);
    WAIT_UNTIL(bayesd_receive(client, 1, &message) == BAYESD_MESSAGE);
    cr_assert_eq(bayesd_number(message.body, "mean", 0), 2);
    cr_assert(bayesd_close(client, NULL));
    daemon_stop(d);
}

Test(client, thousands_of_subscriptions_outlast_a_restart) {
    enum { NAMES = 5000 };
    test_daemon *d = daemon_start(NULL);
    bayesd_client *client = connect_to(d, (bayesd_options){.timeout_s = PATIENCE_S});
    for (int i = 0; i < NAMES; i++)
        cr_assert(bayesd_subscribe(client, text_of("latest/%d/", i)));
    bayesd_message message;
    daemon_stop(d);
    WAIT_UNTIL(bayesd_receive(client, 1, &message) == BAYESD_DISCONNECTED);
    daemon_restart(d);
    for (int i = 0; i < NAMES; i++)
        add(client, text_of("%d", i), i);
    cr_assert(bayesd_flush(client));
    bool heard[NAMES] = {false};
    for (int missing = NAMES; missing > 0;) {
        cr_assert_eq(bayesd_receive(client, PATIENCE_S, &message), BAYESD_MESSAGE, "%d are silent", missing);
        int i = (int)bayesd_number(message.body, "mean", 0);
        missing -= !heard[i];
        heard[i] = true;
    }
    cr_assert(bayesd_close(client, NULL));
    daemon_stop(d);
}

Test(client, a_missing_daemon_is_named) {
    test_daemon *d = daemon_new(NULL);
    for (int unacknowledged = 0; unacknowledged <= 1; unacknowledged++) {
        bayesd_client *client =
            connect_to(d, (bayesd_options){.timeout_s = 0.2, .unacknowledged = unacknowledged});
        add(client, "a", 1);
        cr_assert_not(bayesd_subscribe(client, "each/"));
        cr_assert_not_null(strstr(bayesd_last_error(client)->message, d->feed));
        bayesd_error error;
        cr_assert_not(bayesd_close(client, &error));
        cr_assert_str_eq(error.code, "unavailable");
        cr_assert_not_null(strstr(error.message, unacknowledged ? d->ingest : d->control));
    }
}

Test(client, the_library_exports_only_its_own_names_and_needs_no_engine) {
    run_result symbols = run_shell("nm -D --defined-only " BINARY_DIR "/libbayesd.so | grep ' T '");
    cr_assert_not_null(strstr(symbols.out, "bayesd_open"));
    cr_assert_null(strstr(symbols.out, " bd_"));
    run_result needs = run_shell("readelf -d " BINARY_DIR "/libbayesd.so");
    cr_assert_not_null(strstr(needs.out, "libzmq"));
    for (const char *const *name = ARGS("Rmath", "sqlite", "json", "jansson", "stdc++"); *name; name++)
        cr_assert_null(strstr(needs.out, *name), "%s", needs.out);
}
