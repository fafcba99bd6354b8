#include "support/daemon.h"

#include <math.h>
#include <signal.h>
#include <unistd.h>
#include <zmq.h>

TestSuite(feeds, .timeout = 480);

Test(feeds, each_gives_every_update_of_a_level_and_no_other) {
    test_daemon *d = daemon_start(NULL);
    void *subscriber = daemon_subscribe(d, "each/t1/");
    daemon_push(d, "{'name':['t1','t10','t1/a','t1'],'value':[2,0,5,4],'var':1,'time':[20,0,0,10]}");
    cr_assert_str_eq(feed_receive(subscriber).topic, "each/t1/");
    cr_assert_str_eq(feed_receive(subscriber).topic, "each/t1/a/");
    json_t *late = feed_receive(subscriber).body;
    cr_assert(number_at(late, "n") == 2 && number_at(late, "mean") == 3 && number_at(late, "var") == 0.5);
    cr_assert(number_at(late, "value") == 4 && number_at(late, "time") == 20);
    cr_assert_float_eq(number_at(late, "z"), sqrt(2), 1e-12);
    daemon_stop(d);
}

Test(feeds, bulk_gives_the_same_updates_in_small_messages) {
    test_daemon *d = daemon_start(NULL);
    void *subscriber = daemon_subscribe(d, "bulk/");
    json_t *values = keep_for_test(json_array());
    for (int i = 1; i <= 1000; i++)
        json_array_append_new(values, json_integer(i));
    daemon_push(d, "{'name':'a','value':%s,'var':1}", json_text(values));
    for (int n = 0; n < 1000;) {
        json_t *columns = feed_receive(subscriber).body;
        size_t rows = json_array_size(value_at(columns, "name"));
        cr_assert(rows > 0 && rows * 29 < 4096);
        for (size_t row = 0; row < rows && strcmp(string_at(columns, "name.0"), "a") == 0; row++) {
            cr_assert_eq(number_at(columns, text_of("n.%zu", row)), ++n);
            cr_assert_float_eq(number_at(columns, text_of("mean.%zu", row)), (n + 1) / 2.0, 1e-10);
        }
    }
    daemon_stop(d);
}

Test(feeds, every_new_subscriber_to_latest_gets_the_present_state) {
    test_daemon *d = daemon_start(NULL);
    daemon_ok(d, "{'op':'observe','readings':{'name':['a','a-1','a/b'],'value':[1,2,3],'var':1}}");
    for (int i = 0; i < 2; i++) {
        void *subscriber = test_socket(ZMQ_SUB, d->feed);
        zmq_setsockopt(subscriber, ZMQ_SUBSCRIBE, "latest/a/", 9);
        cr_assert_eq(number_at(feed_receive(subscriber).body, "mean"), 1);
        cr_assert_eq(number_at(feed_receive(subscriber).body, "mean"), 3);
    }
    daemon_stop(d);
}

Test(feeds, bad_input_is_counted_published_and_logged_and_changes_nothing) {
    test_daemon *d = daemon_start(NULL);
    void *subscriber = daemon_subscribe(d, "event/rejected/");
    const char *const frames[] = {"", "\xdd\xff\xff\xff\xff", "\x92\x82\xa4name\xa1z\xa5value\x01",
                                  "\x90\x90"};
    for (size_t i = 0; i < 4; i++) {
        daemon_push_bytes(d, frames[i], strlen(frames[i]));
        feed_message event = feed_receive(subscriber);
        cr_assert_str_eq(event.topic, "event/rejected/");
        cr_assert(number_at(event.body, "count") == 1 && *string_at(event.body, "message"));
    }
    zmq_send(d->pusher, "topic", 5, ZMQ_SNDMORE);
    daemon_push(d, "{'name':'z','value':1}");
    cr_assert(strstr(string_at(feed_receive(subscriber).body, "message"), "2 frames"));
    daemon_push(d, "{'name':'z','value':1,'v\\u001br':1}");
    cr_assert_str_eq(feed_receive(subscriber).topic, "event/rejected/z/");
    cr_assert(daemon_stat(d, "rejected") == 6 && daemon_stat(d, "parameters") == 0);
    cr_assert(strstr(daemon_log(d), "for z: unknown key \"v?r\""), "%s", daemon_log(d));
    daemon_stop(d);
}

Test(feeds, a_python_subscriber_gets_a_whole_burst_beside_one_that_has_stopped) {
    test_daemon *d = daemon_start(ARGS("--feed-wait", "5")); /* the machine may be busy with other tests */
    void *stopped = daemon_subscribe(d, "each/");
    daemon_export(d);
    run_result burst =
        run_program(NULL, ARGS("/usr/bin/python3", SOURCE_DIR "/tests/daemon/burst.py", "1000000"));
    cr_assert_str_eq(burst.out, "1000000\n", "%s%s", burst.out, burst.err);
    cr_assert_geq(daemon_stat(d, "feed_overruns"), 1);
    zmq_disconnect(stopped, d->feed); /* or the stop would wait for it */
    daemon_stop(d);
}

Test(feeds, a_flood_reaches_subscribers_who_share_out_the_names_whole_and_in_order) {
    enum { SUBSCRIBERS = 20, ROUNDS = 500 };
    test_daemon *d = daemon_start(NULL);
    void *subscribers[SUBSCRIBERS];
    bd_text frames[SUBSCRIBERS];
    for (int i = 0; i < SUBSCRIBERS; i++) {
        subscribers[i] = daemon_subscribe(d, text_of("each/s%d/", i));
        frames[i] = packed_json("{'name':'s%d','value':1,'var':1}", i);
    }
    for (int i = 0; i < ROUNDS * SUBSCRIBERS; i++)
        daemon_push_bytes(d, frames[i % SUBSCRIBERS].data, frames[i % SUBSCRIBERS].size);
    for (int i = 0; i < SUBSCRIBERS; i++)
        for (int n = 1; n <= ROUNDS; n++)
            cr_assert_eq(number_at(feed_receive(subscribers[i]).body, "n"), n);
    daemon_stop(d);
}

Test(feeds, with_no_wait_a_stopped_subscriber_costs_only_its_own_updates) {
    test_daemon *d = daemon_start(ARGS("--feed-wait", "0"));
    daemon_subscribe(d, "each/");
    json_t *values = keep_for_test(json_array());
    for (int i = 0; i < 100000; i++)
        json_array_append_new(values, json_integer(i));
    while (daemon_stat(d, "feed_overruns") == 0)
        daemon_ok(d, "{'op':'observe','readings':{'name':'a','value':%s}}", json_text(values));
    void *subscriber = daemon_subscribe(d, "each/b/");
    daemon_push(d, "{'name':'b','value':1}");
    cr_assert_str_eq(feed_receive(subscriber).topic, "each/b/");
    daemon_stop(d);
}

Test(feeds, a_stop_first_drains_what_has_arrived) {
    test_daemon *d = daemon_start(NULL);
    daemon_push(d, "{'name':'a','value':0}");
    WAIT_UNTIL(daemon_stat(d, "accepted") == 1);
    kill(d->process->pid, SIGSTOP);
    for (int i = 0; i < 500; i++)
        daemon_push(d, "{'name':'a','value':%d}", i);
    kill(d->process->pid, SIGINT);
    kill(d->process->pid, SIGCONT);
    cr_assert_eq(process_wait(d->process).status, 0);
    daemon_restart(d);
    cr_assert_eq(number_at(daemon_get(d, "a"), "n"), 501);
    daemon_stop(d);
}

Test(feeds, a_stop_waits_for_a_subscriber_that_is_behind) {
    enum { READINGS = 19000 }; /* within its queue, and with this name more than the kernel's buffers hold */
    test_daemon *d = daemon_start(ARGS("--feed-wait", "5"));
    void *subscriber = daemon_subscribe(d, "each/");
    json_t *values = keep_for_test(json_array());
    for (int i = 0; i < READINGS; i++)
        json_array_append_new(values, json_integer(i));
    daemon_ok(d, "{'op':'observe','readings':{'name':'%0255d','value':%s}}", 0, json_text(values));
    kill(d->process->pid, SIGTERM);
    sleep(2);
    for (int n = 1; n <= READINGS; n++)
        cr_assert_eq(number_at(feed_receive(subscriber).body, "n"), n);
    cr_assert_eq(process_wait(d->process).status, 0);
}

Test(feeds, a_stop_keeps_the_readings_that_a_subscriber_holds_up) {
    enum { FRAMES = 100, ROWS = 1000 };
    test_daemon *d = daemon_start(ARGS("--feed-wait", "60"));
    void *stopped = daemon_subscribe(d, "each/");
    json_t *values = keep_for_test(json_array());
    for (int i = 0; i < ROWS; i++)
        json_array_append_new(values, json_integer(i));
    const char *name = text_of("%0255d", 0); /* so that the kernel's buffers hold few of the updates */
    bd_text frame = packed_json("{'name':'%s','value':%s}", name, json_text(values));
    for (int i = 0; i < FRAMES; i++)
        daemon_push_bytes(d, frame.data, frame.size);
    WAIT_UNTIL(daemon_stat(d, "accepted") > 20000);
    kill(d->process->pid, SIGTERM);
    WAIT_UNTIL(strstr(daemon_log(d), "no longer waiting for subscribers"));
    zmq_disconnect(stopped, d->feed); /* or the exit would wait for it */
    cr_assert_eq(process_wait(d->process).status, 0);
    daemon_restart(d);
    cr_assert_eq(number_at(daemon_get(d, name), "n"), FRAMES * ROWS);
    daemon_stop(d);
}
