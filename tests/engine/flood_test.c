/* Many names at once: more are created in a turn than a slice sorts, or all fall silent together. */
#include "support/engine_rig.h"
#include "wire/writer.h"

#include <stdio.h>

TestSuite(flood, .timeout = 120);

enum { NAMES_A_TURN = 1000, BACKLOG_TURNS = 20, OLD_NAMES = 100 };

/* Creates PREFIX000000 and so on, from this number. */
static void create(engine_rig *rig, const char *prefix, size_t first, size_t count) {
    bd_writer frame = {0};
    bd_put_array(&frame, NULL);
    for (size_t number = first; number < first + count; number++) {
        char name[32];
        snprintf(name, sizeof name, "%s%06zu", prefix, number);
        bd_put_map(&frame, NULL);
        bd_put_string(&frame, "name", name);
        bd_put_number(&frame, "value", 1);
        bd_put_end(&frame);
    }
    bd_put_end(&frame);
    bd_engine_ingest(rig->engine, (bd_text){frame.bytes.data, frame.bytes.size}, rig->now);
    bd_writer_free(&frame);
}

/* The old names come last, so that they are the last to be sorted. */
static engine_rig *rig_with_backlog(void) {
    engine_rig *rig = engine_rig_new(NULL);
    for (size_t turn = 0; turn < BACKLOG_TURNS; turn++)
        create(rig, "backlog/", turn * NAMES_A_TURN, NAMES_A_TURN);
    create(rig, "old/", 0, OLD_NAMES);
    return rig;
}

static void flood_until(engine_rig *rig, const json_t *answers, size_t count, size_t most_turns) {
    for (size_t turn = 0; json_array_size(answers) < count; turn++) {
        cr_assert_lt(turn, most_turns, "still waiting, with %zu of %zu", json_array_size(answers), count);
        create(rig, "young/", turn * NAMES_A_TURN, NAMES_A_TURN);
        rig->now.steady_s += 0.1;
        bd_engine_work(rig->engine, rig->now);
    }
}

static void assert_old_names_listed(const json_t *reply) {
    const json_t *summaries = json_object_get(reply, "parameters");
    cr_assert_eq(json_array_size(summaries), OLD_NAMES);
    for (size_t number = 0; number < OLD_NAMES; number++) {
        char name[32];
        snprintf(name, sizeof name, "old/%06zu", number);
        cr_assert_str_eq(string_at(json_array_get(summaries, number), "name"), name);
    }
}

Test(flood, a_list_is_answered_before_the_names_have_doubled) {
    engine_rig *rig = rig_with_backlog();
    engine_rig_send(rig, 1, "{'op':'list','prefix':'old/'}");
    flood_until(rig, rig->replies, 1, BACKLOG_TURNS);
    assert_old_names_listed(json_array_get(rig->replies, 0));
    engine_rig_free(rig);
}

Test(flood, a_search_does_not_chase_the_names_that_come_after_it) {
    engine_rig *rig = rig_with_backlog();
    engine_rig_send(rig, 1, "{'op':'list','contains':'old'}");
    flood_until(rig, rig->replies, 1, (size_t)5 * BACKLOG_TURNS);
    assert_old_names_listed(json_array_get(rig->replies, 0));
    engine_rig_free(rig);
}

Test(flood, only_a_later_page_that_says_so_does_not_wait_for_new_names) {
    engine_rig *rig = engine_rig_new(NULL);
    create(rig, "old/", 0, 2);
    json_t *page = engine_rig_ask(rig, "{'op':'list','limit':1,'continued':true}");
    cr_assert_str_eq(string_at(page, "next"), "old/000000");
    create(rig, "young/", 0, NAMES_A_TURN);
    engine_rig_send(rig, 1, "{'op':'list','limit':1,'after':'old/000000','continued':true}");
    cr_assert_eq(json_array_size(rig->replies), 2);
    cr_assert_str_eq(string_at(json_array_get(rig->replies, 1), "parameters.0.name"), "old/000001");
    page = engine_rig_ask(rig, "{'op':'list','after':'young/000998'}");
    cr_assert_str_eq(string_at(page, "parameters.0.name"), "young/000999");
    engine_rig_free(rig);
}

Test(flood, a_snapshot_is_sent_before_the_names_have_doubled) {
    engine_rig *rig = rig_with_backlog();
    bd_engine_subscribe(rig->engine, bd_text_of("latest/old/"));
    flood_until(rig, rig->messages, OLD_NAMES, BACKLOG_TURNS);
    cr_assert_eq(json_array_size(engine_rig_heard(rig, "latest/old/000099/")), 1);
    engine_rig_free(rig);
}

Test(flood, a_list_under_way_keeps_a_parameter_that_is_reset) {
    engine_rig *rig = engine_rig_new(NULL);
    create(rig, "old/", 0, OLD_NAMES);
    engine_rig_send(rig, 1, "{'op':'list'}");
    cr_assert_eq(json_array_size(rig->replies), 0, "the list must take several turns");
    engine_rig_send(rig, 2, "{'op':'reset','name':'old/000099'}");
    rig->slow_disk = true; /* so the list's is the only reply */
    engine_rig_run(rig, 0);
    assert_old_names_listed(json_array_get(rig->replies, 0));
    cr_assert_eq(number_at(json_array_get(rig->replies, 0), "parameters.99.n"), 0);
    engine_rig_free(rig);
}

Test(flood, silence_is_announced_in_full_and_no_faster_than_a_subscriber_reads) {
    enum { NAMES = BACKLOG_TURNS * NAMES_A_TURN + OLD_NAMES, STEPS_A_SECOND = 100, READ_IN_A_STEP = 1000 };
    engine_rig *rig = rig_with_backlog();
    bd_engine_subscribe(rig->engine, bd_text_of("latest/"));
    bd_engine_subscribe(rig->engine, bd_text_of("event/"));
    for (int second = 0; second < 59; second++)
        engine_rig_run(rig, 1);
    size_t heard = 0;
    size_t queued = 0;
    for (int step = 0; step < 3 * STEPS_A_SECOND; step++) {
        json_array_clear(rig->messages);
        engine_rig_run(rig, 1.0 / STEPS_A_SECOND);
        heard += json_array_size(rig->messages);
        queued += json_array_size(rig->messages);
        cr_assert_lt(queued, 10000, "half of a subscriber's queue");
        queued -= queued < READ_IN_A_STEP ? queued : READ_IN_A_STEP;
    }
    cr_assert_eq(heard, (size_t)2 * NAMES, "%zu", heard);
    cr_assert_eq(number_at(engine_rig_ask(rig, "{'op':'stats'}"), "statuses.stale"), NAMES);
    engine_rig_free(rig);
}
