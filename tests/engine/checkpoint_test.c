#include "support/engine_rig.h"

TestSuite(checkpoint, .timeout = 120);

enum { MANY = 3000 }; /* several slices of readings, and of copying */

/* One reading for each of many names, as JSON. */
static const char *round_of_readings(void) {
    json_t *names = json_array();
    json_t *values = json_array();
    for (int i = MANY; i-- > 0;) {
        json_array_append_new(names, json_sprintf("p%04d", i));
        json_array_append_new(values, json_integer(i));
    }
    return json_text(keep_for_test(json_pack("{sososi}", "name", names, "value", values, "var", 1)));
}

static void assert_stored_n(const engine_rig *rig, int n, size_t parameters) {
    engine_rig *restored = engine_rig_new(rig);
    json_t *listed = value_at(engine_rig_ask(restored, "{'op':'list','limit':10000}"), "parameters");
    cr_assert_eq(json_array_size(listed), parameters);
    for (size_t i = 0; i < parameters; i++)
        cr_assert_eq(number_at(json_array_get(listed, i), "n"), n);
    engine_rig_free(restored);
}

Test(checkpoint, a_commit_holds_the_state_at_its_cut_whatever_happens_while_it_is_copied) {
    engine_rig *rig = engine_rig_new(NULL);
    rig->slow_disk = true;
    engine_rig_send(rig, 1, "{'op':'observe','readings':%s,'producer':'a','seq':1}", round_of_readings());
    for (int turn = 0; turn < 2; turn++) /* the last of the readings, then the cut and its first slice */
        bd_engine_work(rig->engine, rig->now);
    cr_assert_null(rig->committing);

    engine_rig_send(rig, 2, "{'op':'delete','name':'p0000'}");
    engine_rig_send(rig, 2, "{'op':'reset','name':'p0001'}");
    engine_rig_send(rig, 1, "{'op':'observe','readings':%s,'producer':'a','seq':2}", round_of_readings());
    engine_rig_run(rig, 0);
    cr_assert_eq(json_array_size(rig->replies), 0, "answered before the disk");
    engine_rig_commit(rig);
    cr_assert_eq(json_array_size(rig->replies), 1);
    assert_stored_n(rig, 1, MANY);

    engine_rig_run(rig, 0);
    engine_rig_commit(rig);
    cr_assert_eq(json_array_size(rig->replies), 4, "one commit answers all that waited");
    engine_rig_free(rig);
}

Test(checkpoint, half_of_an_observe_is_never_stored) {
    engine_rig *rig = engine_rig_new(NULL);
    bd_engine_subscribe(rig->engine, bd_text_of("each/p1500/"));
    rig->feed_full = true;
    engine_rig_send(rig, 1, "{'op':'observe','readings':%s,'producer':'a','seq':1}", round_of_readings());
    engine_rig_run(rig, 5);
    cr_assert_eq(rig->records_written, 0);
    double accepted = number_at(engine_rig_ask(rig, "{'op':'stats'}"), "accepted");
    cr_assert(accepted > 0 && accepted < MANY, "other requests are answered during the pause");

    bd_engine_resume(rig->engine);
    engine_rig_run(rig, 0);
    assert_stored_n(rig, 1, MANY);
    engine_rig_free(rig);
}

Test(checkpoint, only_what_changed_is_written) {
    engine_rig *rig = engine_rig_new(NULL);
    engine_rig_ask(rig, "{'op':'observe','readings':%s}", round_of_readings());
    size_t before = rig->records_written;
    engine_rig_ask(rig, "{'op':'list'}");
    engine_rig_run(rig, 100); /* long enough for all to turn stale */
    engine_rig_push(rig, "{'name':'p0007','value':1,'var':1}");
    engine_rig_run(rig, 1);
    cr_assert_eq(rig->records_written, before + 1);
    engine_rig_free(rig);
}

Test(checkpoint, a_duplicate_waits_for_its_original) {
    engine_rig *rig = engine_rig_new(NULL);
    rig->slow_disk = true;
    for (uint64_t connection = 1; connection <= 2; connection++) {
        engine_rig_send(
            rig, connection,
            "{'op':'observe','producer':'a','seq':7,'readings':{'name':'x','value':[1,null,'a']}}");
        engine_rig_run(rig, 0);
    }
    cr_assert_eq(json_array_size(rig->replies), 0);
    engine_rig_commit(rig);
    json_t *second = json_array_get(rig->replies, 1);
    cr_assert(json_is_true(value_at(second, "duplicate")));
    cr_assert(number_at(second, "accepted") == 1 && number_at(second, "missing") == 1 &&
              number_at(second, "rejected") == 1);
    engine_rig_free(rig);
}

static void send_observes(engine_rig *rig, uint64_t count) {
    for (uint64_t connection = 1; connection <= count; connection++)
        engine_rig_send(rig, connection, "{'op':'observe','readings':{'name':'x','value':1}}");
    engine_rig_run(rig, 0);
}

Test(checkpoint, a_cut_waits_briefly_for_a_crowd_to_return_but_never_for_a_lone_producer) {
    engine_rig *rig = engine_rig_new(NULL);
    rig->slow_disk = true;
    send_observes(rig, 8);
    engine_rig_commit(rig);

    send_observes(rig, 5);
    cr_assert_null(rig->committing);
    send_observes(rig, 1);
    engine_rig_commit(rig);
    cr_assert_eq(json_array_size(rig->replies), 8 + 6);

    send_observes(rig, 1);
    cr_assert_null(rig->committing);
    engine_rig_run(rig, 0.01);
    engine_rig_commit(rig);

    send_observes(rig, 1);
    cr_assert_not_null(rig->committing);
    engine_rig_commit(rig);
    engine_rig_free(rig);
}

Test(checkpoint, a_commit_that_lacks_memory_lets_deletions_through) {
    engine_rig *rig = engine_rig_new(NULL);
    rig->slow_disk = true;
    engine_rig_push(rig, "{'name':['a','b'],'value':[1,2]}");
    engine_rig_run(rig, 1);
    bd_engine_committed(rig->engine, &(bd_error){.code = BD_LIMIT});
    json_t *applied = value_at(engine_rig_ask(rig, "{'op':'delete','name':'a'}"), "applied");
    cr_assert(json_is_true(applied));
    bd_engine_committed(rig->engine, &(bd_error){.code = BD_STORAGE});
    cr_assert_str_eq(string_at(engine_rig_ask(rig, "{'op':'delete','name':'b'}"), "code"), "storage");
    cr_assert_eq(number_at(engine_rig_ask(rig, "{'op':'stats'}"), "parameters"), 1);
    engine_rig_commit(rig);
    engine_rig_free(rig);
}

Test(checkpoint, specs_that_nothing_uses_leave_the_store) {
    engine_rig *rig = engine_rig_new(NULL);
    for (int i = 1; i <= 20; i++)
        engine_rig_ask(rig, "{'op':'define','name':'a','spec':{'model':'normal','noise_var':%d}}", i);
    cr_assert_eq(json_object_size(rig->disk[BD_RECORD_SPEC]), 1);
    engine_rig_ask(rig, "{'op':'delete','name':'a'}");
    cr_assert_eq(json_object_size(rig->disk[BD_RECORD_SPEC]), 0);
    cr_assert_eq(json_object_size(rig->disk[BD_RECORD_PARAMETER]), 0);
    engine_rig_free(rig);
}
