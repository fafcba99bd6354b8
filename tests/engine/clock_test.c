/* All that depends on the passing of time, with the clock in the test's hands. */
#include "support/engine_rig.h"

TestSuite(clock, .timeout = 120);

static void push_one(engine_rig *rig, const char *name) {
    engine_rig_push(rig, "{'name':'%s','value':1,'var':1}", name);
}

static const char *status_of(engine_rig *rig, const char *name) {
    return string_at(engine_rig_ask(rig, "{'op':'get','name':'%s'}", name), "status");
}

Test(clock, a_sensor_is_stale_after_ten_usual_gaps_and_at_least_a_minute) {
    engine_rig *rig = engine_rig_new(NULL);
    for (int second = 0; second <= 600; second++) {
        engine_rig_run(rig, 1);
        push_one(rig, "quick");
        if (second % 30 == 0)
            push_one(rig, "slow");
    }
    bd_engine_subscribe(rig->engine, bd_text_of("event/status/"));
    engine_rig_run(rig, 59);
    cr_assert_eq(json_array_size(rig->messages), 0);
    engine_rig_run(rig, 2);
    cr_assert_str_eq(string_at(engine_rig_heard(rig, "event/status/quick/"), "0.status"), "stale");
    engine_rig_run(rig, 238);
    cr_assert_str_eq(status_of(rig, "slow"), "ok");
    engine_rig_run(rig, 2);
    cr_assert_str_eq(string_at(engine_rig_heard(rig, "event/status/slow/"), "0.status"), "stale");
    push_one(rig, "slow");
    cr_assert_str_eq(string_at(engine_rig_heard(rig, "event/status/slow/"), "1.status"), "ok");
    engine_rig_free(rig);
}

Test(clock, idle_parameters_expire_but_not_for_the_time_that_the_daemon_was_down) {
    engine_rig *rig = engine_rig_new(NULL);
    engine_rig_ask(rig, "{'op':'define','name':'job/*','spec':{'model':'normal','expire_after':100}}");
    push_one(rig, "job/a");
    push_one(rig, "job/b");
    push_one(rig, "kept");
    engine_rig_run(rig, 1);
    rig->now.wall_s += 5000;
    engine_rig *next = engine_rig_new(rig);
    engine_rig_run(next, 60);
    push_one(next, "job/b");
    engine_rig_run(next, 60);
    cr_assert_str_eq(string_at(engine_rig_ask(next, "{'op':'get','name':'job/a'}"), "code"), "unknown_name");
    cr_assert_eq(number_at(engine_rig_ask(next, "{'op':'stats'}"), "parameters"), 2);
    engine_rig_free(next);
    engine_rig_free(rig);
}

Test(clock, latest_sends_at_most_ten_a_second_and_always_the_last_state) {
    engine_rig *rig = engine_rig_new(NULL);
    bd_engine_subscribe(rig->engine, bd_text_of("latest/"));
    for (int i = 0; i < 1000; i++) {
        push_one(rig, "a");
        engine_rig_run(rig, 0.001);
    }
    size_t sent = json_array_size(rig->messages);
    cr_assert(sent >= 9 && sent <= 10, "%zu", sent);
    engine_rig_run(rig, 0.2);
    cr_assert_eq(number_at(json_array_get(engine_rig_heard(rig, "latest/a/"), sent), "n"), 1000);
    engine_rig_run(rig, 5);
    cr_assert_eq(json_array_size(rig->messages), sent + 1);
    engine_rig_free(rig);
}

Test(clock, rejections_are_rate_limited_and_their_counts_add_up) {
    engine_rig *rig = engine_rig_new(NULL);
    bd_engine_subscribe(rig->engine, bd_text_of("event/"));
    for (int i = 0; i < 5000; i++)
        engine_rig_push(rig, "{'name':'a','value':1,'varr':1}");
    engine_rig_run(rig, 1);
    json_t *events = engine_rig_heard(rig, "event/rejected/a/");
    double told = 0;
    for (size_t i = 0; i < json_array_size(events); i++)
        told += number_at(json_array_get(events, i), "count");
    cr_assert(json_array_size(events) < 100 && told == 5000, "%g", told);
    engine_rig_free(rig);
}

Test(clock, history_keeps_the_newest_points_and_thins_a_fast_sensor) {
    engine_rig *rig = engine_rig_new(NULL);
    for (int i = 0; i < 1000; i++)
        engine_rig_push(rig, "[{'name':'slow','value':%d,'time':%d},{'name':'fast','value':1,'time':%g}]", i,
                        i, i * 0.001);
    json_t *slow = engine_rig_ask(rig, "{'op':'history','name':'slow'}");
    cr_assert(number_at(slow, "value.0") == 744 && number_at(slow, "value.255") == 999);
    cr_assert_float_eq(number_at(slow, "mean.255"), 499.5, 1e-9);
    json_t *fast = engine_rig_ask(rig, "{'op':'history','name':'fast'}");
    cr_assert_float_eq(number_at(fast, "time.255") - number_at(fast, "time.254"), 0.05, 0.002);
    engine_rig_free(rig);
}
