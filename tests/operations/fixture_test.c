/* Every store format ever written must still open. Each has a folder here, made by tools/store-fixture.sh. */
#include "store/database.h"
#include "support/operator.h"

#include <stdlib.h>

TestSuite(fixture, .timeout = 300);

enum { READINGS = 400 };

static void write_fixture(const char *folder) {
    test_daemon *d = daemon_start(NULL);
    define_every_model(d);
    observe_value(d, "deleted", 1);
    observe_every_model(d, 1, READINGS);
    daemon_ok(d, "{'op': 'delete', 'name': 'deleted'}");
    json_t *summaries = settled_summaries(d);
    daemon_stop(d);
    cr_assert_eq(run_shell("install -D -m 644 %s/bayesd.db %s/bayesd.db", d->state, folder).status, 0);
    cr_assert_eq(json_dump_file(summaries, text_of("%s/summaries.json", folder), JSON_INDENT(1)), 0);
}

/* These follow from the readings 1 to 400, each with variance 4. */
static void check_known_values(test_daemon *d) {
    json_t *normal = daemon_get(d, "normal");
    cr_assert_float_eq(number_at(normal, "mean"), 200.5, 1e-9);
    cr_assert_float_eq(number_at(normal, "var"), 0.01, 1e-12);
    cr_assert(json_is_true(value_at(normal, "alerts.0.firing")));
    cr_assert_float_eq(number_at(daemon_get(d, "room/kitchen"), "mean"), 200, 1e-9);
    expect_code(daemon_ask(d, "{'op': 'get', 'name': 'deleted'}"), "unknown_name");
}

static void check_fixture(const char *folder) {
    test_daemon *d = daemon_new(NULL);
    cr_assert_eq(run_shell("install -D %s/bayesd.db %s/bayesd.db", folder, d->state).status, 0,
                 "no store in %s", folder);
    daemon_launch(d);
    json_t *expected = parse_json(file_text(text_of("%s/summaries.json", folder)));
    expect_same_estimates(all_summaries(d), expected, 1e-6);
    check_known_values(d);
    /* A new fit needs the samples, and may draw other random numbers than the old one. */
    expect_same_estimates(settled_summaries(d), expected, 0.3);

    cr_assert_eq(value_at(observe_every_model(d, READINGS, READINGS), "duplicate"), json_true());
    observe_every_model(d, READINGS + 1, READINGS + 10);
    daemon_ok(d, "{'op': 'observe', 'readings': {'name': 'river/new', 'value': 1}}");
    daemon_restart(d);
    cr_assert_str_eq(string_at(daemon_get(d, "river/new"), "model"), "gumbel");
    cr_assert_float_eq(number_at(daemon_get(d, "normal"), "mean"), 205.5, 1e-9);
    daemon_stop(d);
}

Test(fixture, a_new_one_opens) {
    const char *keep_in = getenv("BAYESD_FIXTURES");
    const char *folder = text_of("%s/v%d", keep_in ? keep_in : scratch_path(""), BD_STORE_VERSION);
    write_fixture(folder);
    check_fixture(folder);
}

Test(fixture, every_format_opens) {
    for (int version = 1; version <= BD_STORE_VERSION; version++)
        check_fixture(text_of(SOURCE_DIR "/tests/operations/stores/v%d", version));
}
