/* A summary for people: the facts, the estimates, then whatever else the model has. */
#include "bayesctl/summary.h"

#include "bayesctl/cells.h"
#include "bayesctl/figures.h"
#include "bayesctl/reply.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

enum { FEW_DIGITS = 4 };

static void add_fact(ctl_table *table, const msgpack_object *summary, const char *key, int digits) {
    const msgpack_object *value = bd_object_get(summary, key);
    if (!value || value->type == MSGPACK_OBJECT_NIL)
        return;
    ctl_cell(table, "%s", key);
    ctl_value_cell(table, value, digits);
}

static void print_facts(const msgpack_object *summary) {
    ctl_table table = {.layout = "ll"};
    add_fact(&table, summary, "name", 0);
    add_fact(&table, summary, "spec", DBL_DIG);
    ctl_cell(&table, "status");
    ctl_status_cell(&table, summary);
    add_fact(&table, summary, "message", 0);
    double count = ctl_number_at(summary, "n");
    ctl_cell(&table, "readings");
    if (count > 0)
        ctl_cell(&table, "%.0f, the newest at %s UTC", count, ctl_date(ctl_number_at(summary, "time")).text);
    else
        ctl_cell(&table, "0");
    double coverage = ctl_number_at(summary, "coverage");
    if (isfinite(coverage)) {
        ctl_cell(&table, "coverage");
        ctl_cell(&table, "%.0f%% of recent readings fell in their 95%% interval", 100 * coverage);
    }
    add_fact(&table, summary, "noise_var", FEW_DIGITS);
    add_fact(&table, summary, "drift", FEW_DIGITS);
    add_fact(&table, summary, "fit", FEW_DIGITS + 1);
    add_fact(&table, summary, "period_unit", DBL_DIG);
    ctl_table_print(&table);
}

static void add_estimate(ctl_table *table, double value, double sd, double lower, double upper,
                         bd_text unit) {
    ctl_cells(table, ctl_plus_minus(value, sd).text, ctl_interval(lower, upper, sd).text, NULL);
    ctl_cell(table, "%.*s", BD_TEXT_ARGS(unit));
}

static void add_components(ctl_table *table, const msgpack_object *summary) {
    for (size_t i = 0; i < ctl_components(summary); i++) {
        bd_text label = ctl_label(summary, i);
        ctl_cell(table, "%.*s", BD_TEXT_ARGS(label.size ? label : bd_text_of("value")));
        add_estimate(table, ctl_component(summary, "mean", i), sqrt(ctl_component(summary, "var", i)),
                     ctl_component(summary, "lower", i), ctl_component(summary, "upper", i),
                     ctl_unit(summary));
    }
}

static void add_levels(ctl_table *table, const msgpack_object *summary, const char *list, const char *key,
                       const char *caption) {
    const msgpack_object *levels = bd_object_get(summary, list);
    for (size_t i = 0; i < bd_object_length(levels); i++) {
        const msgpack_object *level = bd_object_at(levels, i);
        ctl_cell(table, "%s %.10g", caption, ctl_number_at(level, key));
        add_estimate(table, ctl_number_at(level, "value"), ctl_number_at(level, "sd"),
                     ctl_number_at(level, "lower"), ctl_number_at(level, "upper"),
                     ctl_text_at(summary, "unit"));
    }
}

static void print_alerts(const msgpack_object *alerts) {
    if (bd_object_length(alerts) == 0)
        return;
    ctl_table table = {.layout = "llrl"};
    ctl_cells(&table, "ALERT", "WHEN", "PROBABILITY", "", NULL);
    for (size_t i = 0; i < bd_object_length(alerts); i++) {
        const msgpack_object *alert = bd_object_at(alerts, i);
        const char *side = isnan(ctl_number_at(alert, "above")) ? "below" : "above";
        bd_text of = ctl_text_at(alert, "of");
        ctl_cell(&table, "%.*s", BD_TEXT_ARGS(ctl_text_at(alert, "id")));
        ctl_cell(&table, "%.*s%s%s %.15g", BD_TEXT_ARGS(of), of.size ? " " : "", side,
                 ctl_number_at(alert, side));
        ctl_cells(&table, ctl_round(ctl_number_at(alert, "current"), 0.01).text,
                  bd_object_true(bd_object_get(alert, "firing")) ? "FIRING" : "", NULL);
    }
    putchar('\n');
    ctl_table_print(&table);
}

void ctl_print_summary(const msgpack_object *summary) {
    print_facts(summary);
    ctl_table table = {.layout = "llll"};
    ctl_cells(&table, "", "ESTIMATE ± SD", "95% INTERVAL", "", NULL);
    add_components(&table, summary);
    add_levels(&table, summary, "return_levels", "period", "return level");
    add_levels(&table, summary, "quantiles", "p", "quantile");
    putchar('\n');
    ctl_table_print(&table);
    print_alerts(bd_object_get(summary, "alerts"));
}
