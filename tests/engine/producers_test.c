#include "engine/core.h"
#include "support/engine_rig.h"

TestSuite(producers, .timeout = 120);

#define DAY_S 86400.0

static json_t *observe_as(engine_rig *rig, const char *producer) {
    return engine_rig_ask(rig, "{'op':'observe','producer':'%s','seq':1,'readings':{'name':'x','value':1}}",
                          producer);
}

static bool is_remembered(engine_rig *rig, const char *producer) {
    json_t *reply = observe_as(rig, producer);
    return json_is_true(json_object_get(reply, "duplicate"));
}

Test(producers, an_idle_one_is_kept_while_there_is_room) {
    engine_rig *rig = engine_rig_new(NULL);
    observe_as(rig, "a");
    engine_rig_run(rig, 400 * DAY_S);
    observe_as(rig, "b");
    cr_assert(is_remembered(rig, "a"));
    engine_rig_free(rig);
}

Test(producers, at_the_limit_only_the_idlest_makes_way_and_only_after_a_month) {
    engine_rig *rig = engine_rig_new(NULL);
    rig->engine->limits.producers = 3;
    for (const char *const *name = ARGS("retrying", "idlest", "idle"); *name; name++) {
        observe_as(rig, *name);
        engine_rig_run(rig, DAY_S);
    }
    cr_assert_str_eq(string_at(observe_as(rig, "new"), "code"), "limit");
    cr_assert(is_remembered(rig, "retrying"));
    engine_rig_run(rig, 40 * DAY_S);
    cr_assert_eq(number_at(observe_as(rig, "new"), "accepted"), 1);
    cr_assert(is_remembered(rig, "retrying") && is_remembered(rig, "idle"));
    cr_assert_str_eq(string_at(observe_as(rig, "idlest"), "code"), "limit");
    engine_rig_free(rig);
}

Test(producers, a_refused_request_leaves_none_behind) {
    engine_rig *rig = engine_rig_new(NULL);
    json_t *reply = engine_rig_ask(rig, "{'op':'observe','producer':'a','seq':1,'readings':5}");
    cr_assert_str_eq(string_at(reply, "code"), "bad_frame");
    cr_assert_eq(number_at(engine_rig_ask(rig, "{'op':'stats'}"), "producers"), 0);
    engine_rig_free(rig);
}
