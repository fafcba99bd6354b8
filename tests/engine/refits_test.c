/* The refit schedule, with the workers in the test's hands. */
#include "support/engine_rig.h"

TestSuite(refits, .timeout = 120);

static void push_samples(engine_rig *rig, const char *name) {
    engine_rig_push(rig, "{'name':'%s','value':[3.1,4.7,3.9,5.6,4.2,3.4,6.8,4.4,3.7,5.1,4.0,4.9]}", name);
}

static engine_rig *rig_with(const char *options) {
    engine_rig *rig = engine_rig_new(NULL);
    engine_rig_ask(rig, "{'op':'define','name':'*','spec':{'model':'gumbel'%s}}", options);
    return rig;
}

static void finish_all(engine_rig *rig) {
    for (engine_rig_run(rig, 0); rig->job_count > 0; engine_rig_run(rig, 0))
        engine_rig_finish_job(rig, 0);
}

static double stat(engine_rig *rig, const char *key) {
    return number_at(engine_rig_ask(rig, "{'op':'stats'}"), key);
}

Test(refits, a_fit_follows_new_samples_and_only_those) {
    engine_rig *rig = rig_with("");
    push_samples(rig, "a");
    bd_engine_subscribe(rig->engine, bd_text_of("each/"));
    engine_rig_run(rig, 1);
    finish_all(rig);
    json_t *update = json_array_get(engine_rig_heard(rig, "each/a/"), 0);
    cr_assert(json_is_true(value_at(update, "refit")) && number_at(update, "n") == 12 &&
              !value_at(update, "value"));
    engine_rig_run(rig, 10);
    cr_assert_eq(rig->job_count, 0);
    engine_rig_free(rig);
}

Test(refits, refit_every_zero_fits_only_on_request) {
    engine_rig *rig = rig_with(",\"refit_every\":0");
    push_samples(rig, "a");
    engine_rig_run(rig, 10);
    cr_assert_eq(rig->job_count, 0);
    engine_rig_send(rig, 1, "{'op':'refit','name':'a'}");
    finish_all(rig);
    cr_assert_eq(number_at(rig->replies, "1.fit.n"), 12);
    engine_rig_free(rig);
}

Test(refits, a_request_is_not_answered_by_a_fit_that_began_before_it) {
    engine_rig *rig = rig_with("");
    push_samples(rig, "a");
    engine_rig_run(rig, 1);
    cr_assert_eq(rig->job_count, 1);
    push_samples(rig, "a");
    engine_rig_send(rig, 1, "{'op':'refit','name':'a'}");
    finish_all(rig);
    cr_assert_eq(number_at(rig->replies, "1.fit.n"), 24);
    engine_rig_free(rig);
}

Test(refits, a_result_that_comes_after_a_reset_is_dropped) {
    engine_rig *rig = rig_with("");
    push_samples(rig, "a");
    engine_rig_send(rig, 1, "{'op':'refit','name':'a'}");
    engine_rig_run(rig, 0);
    engine_rig_ask(rig, "{'op':'reset','name':'a'}");
    cr_assert_str_eq(string_at(rig->replies, "1.code"), "conflict");
    finish_all(rig);
    json_t *summary = engine_rig_ask(rig, "{'op':'get','name':'a'}");
    cr_assert(number_at(summary, "n") == 0 && json_is_null(value_at(summary, "mean.0")));
    engine_rig_free(rig);
}

Test(refits, ten_thousand_parameters_each_get_a_turn_before_any_gets_two) {
    enum { COUNT = 10000 };
    engine_rig *rig = rig_with("");
    rig->slow_disk = true;
    for (int i = 0; i < COUNT; i++)
        push_samples(rig, text_of("p%d", i));
    engine_rig_run(rig, 1);
    cr_assert_eq(stat(rig, "refit_backlog") + stat(rig, "refits_running"), COUNT);
    bd_engine_subscribe(rig->engine, bd_text_of("each/p0/"));
    for (int i = 0; i < COUNT; i++) {
        engine_rig_finish_job(rig, 0);
        if (i % 100 == 0) /* one that always wants more */
            engine_rig_push(rig, "{'name':'p0','value':%d}", 10 + i);
        engine_rig_run(rig, 0.001);
    }
    json_t *updates = engine_rig_heard(rig, "each/p0/");
    cr_assert_eq(json_array_size(updates), COUNT / 100 + 1, "its readings, and one fit");
    engine_rig_free(rig);
}

Test(refits, slow_fits_do_not_hold_up_quick_ones) {
    engine_rig *rig = rig_with("");
    engine_rig_ask(rig, "{'op':'define','name':'slow*','spec':{'model':'gumbel','method':'mcmc'}}");
    for (int i = 0; i < 10; i++)
        push_samples(rig, text_of("slow%d", i));
    engine_rig_run(rig, 1);
    size_t stuck = rig->job_count;
    push_samples(rig, "quick");
    engine_rig_run(rig, 1);
    cr_assert(rig->job_count == stuck + 1 && rig->jobs[stuck]->lane == BD_LANE_QUICK);
    engine_rig_free(rig);
}

Test(refits, a_fit_that_was_owed_at_the_last_commit_runs_after_a_restart) {
    engine_rig *rig = rig_with("");
    push_samples(rig, "a");
    engine_rig_run(rig, 1);
    engine_rig *next = engine_rig_new(rig);
    finish_all(next);
    cr_assert_eq(number_at(engine_rig_ask(next, "{'op':'get','name':'a'}"), "fit.n"), 12);
    engine_rig_free(next);
    engine_rig_free(rig);
}

Test(refits, draws_see_the_parameter_before_a_deletion_sent_after_them) {
    engine_rig *rig = engine_rig_new(NULL);
    engine_rig_ask(rig, "{'op':'observe','readings':{'name':'a','value':1,'var':1}}");
    engine_rig_send(rig, 1, "{'op':'draws','name':'a','count':3}");
    engine_rig_send(rig, 1, "{'op':'delete','name':'a'}");
    engine_rig_run(rig, 0);
    cr_assert_eq(rig->job_count, 1);
    engine_rig_finish_job(rig, 0);
    json_t *last = json_array_get(rig->replies, json_array_size(rig->replies) - 1);
    cr_assert_eq(json_array_size(value_at(last, "draws")), 3);
    engine_rig_free(rig);
}

Test(refits, the_same_spec_in_another_spelling_starts_no_fit) {
    engine_rig *rig = engine_rig_new(NULL);
    engine_rig_ask(rig, "{'op':'define','name':'a','spec':{'model':'gev','return_periods':[10,50]}}");
    engine_rig_ask(rig, "{'op':'observe','readings':{'name':'a','value':[3,1,4,1,5,9,2,6,5,3,5,8]}}");
    for (engine_rig_run(rig, 10); rig->job_count > 0; engine_rig_run(rig, 10))
        engine_rig_finish_job(rig, 0);
    engine_rig_ask(rig, "{'op':'define','name':'a','spec':{'return_periods':[10.0,50],'model':'gev'}}");
    engine_rig_run(rig, 0);
    cr_assert_eq(rig->job_count, 0);
    engine_rig_ask(rig, "{'op':'define','name':'a','spec':{'return_periods':[10,50,99],'model':'gev'}}");
    engine_rig_run(rig, 0);
    cr_assert_eq(rig->job_count, 1);
    engine_rig_finish_job(rig, 0);
    engine_rig_free(rig);
}
