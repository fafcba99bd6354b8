#include "support/operator.h"

#include "math/random.h"

#include <math.h>

static const double first_time_s = 1.6e9, gap_s = 3600;

void expect_mention(const char *text, const char *part) {
    cr_assert(strstr(text, part), "\"%s\" is not in: %s", part, text);
}

void expect_code(const json_t *reply, const char *code) {
    cr_assert(strcmp(string_at(reply, "code"), code) == 0, "expected %s: %s", code, json_text(reply));
}

void expect_no_start(test_daemon *d, const char *cause) {
    daemon_launch(d);
    run_result end = process_wait(d->process);
    cr_assert(end.status == 1 || end.status == 2, "status %d: %s", end.status, end.err);
    expect_mention(end.err, cause);
}

json_t *observe_value(test_daemon *d, const char *name, double value) {
    return daemon_ask(d, "{'op': 'observe', 'readings': {'name': '%s', 'value': %.17g, 'var': 1}}", name,
                      value);
}

/* Each makes a reading's keys from its number and a uniform variate. */
typedef json_t *reading_maker(int index, double u);

static json_t *counted(int index, double u) {
    (void)u;
    return json_pack("{sisi}", "value", index, "var", 4);
}

static json_t *skewed(int index, double u) {
    (void)index;
    return json_pack("{sf}", "value", 10 - 2 * log(-log(u)));
}

static json_t *heavy_tailed(int index, double u) {
    (void)index;
    return json_pack("{sf}", "value", 10 + pow(u, -0.25) - pow(1 - u, -0.25));
}

static json_t *wandering(int index, double u) {
    return json_pack("{sf}", "value", 20 + 3 * sin(index / 20.0) + u + (index % 50 == 0 ? 40 : 0));
}

static json_t *sloped(int index, double u) {
    return json_pack("{sfs[ii]}", "value", 1 + 2 * (index % 7) - (index % 5) + u, "x", index % 7, index % 5);
}

static json_t *curved(int index, double u) {
    return json_pack("{sfsi}", "value", 0.01 * index * index + u, "t", index);
}

static json_t *successes(int index, double u) {
    (void)index;
    return json_pack("{sisi}", "value", (int)(4 * u), "trials", 10);
}

static json_t *counter(int index, double u) {
    return json_pack("{si}", "value", 10 * index + (int)(9 * u));
}

static const struct {
    const char *name, *spec;
    reading_maker *make;
} parameters[] = {
    {"bernoulli", "{\"model\": \"bernoulli\", \"half_life\": 1e6}", successes},
    {"gamma", "{\"model\": \"gamma\", \"method\": \"mle\", \"quantiles\": [0.5, 0.99]}", skewed},
    {"gev", "{\"model\": \"gev\"}", skewed},
    {"gev/blocks", "{\"model\": \"gev\", \"block\": 21600}", skewed},
    {"gev/mcmc",
     "{\"model\": \"gev\", \"method\": \"mcmc\", \"seed\": 1, \"window\": 40, \"refit_every\": 0}", skewed},
    {"gpd", "{\"model\": \"gpd\", \"threshold\": 11, \"decluster\": 5000, \"period\": \"day\"}", skewed},
    {"gumbel/folded", "{\"model\": \"gumbel\", \"keep\": 64, \"refit_every\": 0}", skewed},
    {"level", "{\"model\": \"level\", \"noise_var\": 0.1, \"drift\": 1e-5, \"robust\": true}", wandering},
    {"level/learned", "{\"model\": \"level\"}", wandering},
    {"linear", "{\"model\": \"linear\", \"features\": 2}", sloped},
    {"lognormal", "{\"model\": \"lognormal\", \"prior\": \"empirical\"}", skewed},
    {"normal", "{\"model\": \"normal\", \"unit\": \"K\", \"alerts\": [{\"id\": \"hot\", \"above\": 50}]}",
     counted},
    {"normal/learned", "{\"model\": \"normal\", \"half_life\": 1e6}", skewed},
    {"poisson", "{\"model\": \"poisson\", \"cumulative\": true}", counter},
    {"polynomial", "{\"model\": \"polynomial\", \"degree\": 2}", curved},
    {"room/kitchen", NULL, counted},
    {"student_t", "{\"model\": \"student_t\", \"method\": \"map\"}", heavy_tailed},
    {"weibull", "{\"model\": \"weibull\", \"method\": \"svi\", \"seed\": 2, \"refit_every\": 0}", skewed},
};

enum { PARAMETERS = sizeof parameters / sizeof *parameters };

void define_every_model(test_daemon *d) {
    daemon_ok(
        d, "{'op': 'define', 'name': 'room/*', 'spec': {'model': 'normal', 'prior': {'mean': 0, 'var': 4}}}");
    daemon_ok(d, "{'op': 'define', 'name': 'river/*', 'spec': {'model': 'gumbel'}}");
    for (size_t i = 0; i < PARAMETERS; i++)
        if (parameters[i].spec)
            daemon_ok(d, "{'op': 'define', 'name': '%s', 'spec': %s}", parameters[i].name,
                      parameters[i].spec);
}

json_t *observe_every_model(test_daemon *d, int first, int last) {
    json_t *rows = keep_for_test(json_array());
    for (int index = first; index <= last; index++) {
        bd_random random = {(uint64_t)index};
        for (size_t i = 0; i < PARAMETERS; i++) {
            json_t *row = parameters[i].make(index, bd_random_uniform(&random));
            json_object_set_new(row, "name", json_string(parameters[i].name));
            json_object_set_new(row, "time", json_real(first_time_s + gap_s * index));
            json_array_append_new(rows, row);
        }
    }
    json_t *reply = daemon_ok(d, "{'op': 'observe', 'producer': 'plant', 'seq': %d, 'readings': %s}", last,
                              json_text(rows));
    cr_assert_eq(number_at(reply, "rejected"), 0, "%s", json_text(reply));
    return reply;
}

json_t *timeless_summary(test_daemon *d, const char *name) {
    json_t *summary = daemon_get(d, name);
    if (strcmp(string_at(summary, "model"), "level") != 0)
        return summary;
    json_t *then =
        daemon_ok(d, "{'op': 'predict', 'name': '%s', 'time': %.17g}", name, number_at(summary, "time"));
    for (const char *const *key = ARGS("mean", "var", "lower", "upper"); *key; key++)
        json_object_set(summary, *key, value_at(then, *key));
    return summary;
}

json_t *all_summaries(test_daemon *d) {
    json_t *summaries = value_at(daemon_ok(d, "{'op': 'list'}"), "parameters");
    for (size_t i = 0; i < json_array_size(summaries); i++)
        json_array_set(summaries, i, timeless_summary(d, string_at(json_array_get(summaries, i), "name")));
    return summaries;
}

json_t *settled_summaries(test_daemon *d) {
    for (size_t i = 0; i < PARAMETERS; i++)
        daemon_ask(d, "{'op': 'refit', 'name': '%s'}", parameters[i].name);
    return all_summaries(d);
}

static double component(const json_t *summary, const char *key, size_t index) {
    return number_at(summary, json_is_array(value_at(summary, key)) ? text_of("%s.%zu", key, index) : key);
}

static void expect_same_estimate(const json_t *actual, const json_t *expected, double sds) {
    const char *both = text_of("\n%s\nshould be\n%s", json_text(actual), json_text(expected));
    for (const char *const *key = ARGS("name", "model", "spec", "n", "time"); *key; key++)
        cr_assert(json_equal(value_at(actual, *key), value_at(expected, *key)), "%s differs:%s", *key, both);
    for (size_t i = 0; i == 0 || i < json_array_size(value_at(expected, "mean")); i++) {
        double sd = sqrt(component(expected, "var", i));
        cr_assert_leq(fabs(component(actual, "mean", i) - component(expected, "mean", i)), sds * sd,
                      "mean:%s", both);
        cr_assert_leq(fabs(sqrt(component(actual, "var", i)) - sd), sds * sd, "var:%s", both);
    }
}

void expect_same_estimates(const json_t *actual, const json_t *expected, double sds) {
    if (json_is_object(expected)) {
        expect_same_estimate(actual, expected, sds);
        return;
    }
    cr_assert_gt(json_array_size(expected), 0);
    cr_assert_eq(json_array_size(actual), json_array_size(expected));
    for (size_t i = 0; i < json_array_size(expected); i++)
        expect_same_estimate(json_array_get(actual, i), json_array_get(expected, i), sds);
}
