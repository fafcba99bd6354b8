#include "http/exposition.h"

#include "http/exchange.h"
#include "wire/json.h"

#include <math.h>

typedef struct metric metric;
struct metric {
    const char *name; /* after "bayesd_"; one that ends in "_total" is a counter */
    const char *help;
    /* Writes the series that one summary, or the stats, has of this metric. */
    void (*write)(bd_buffer *out, const metric *self, const msgpack_object *source);
    const char *key;   /* where the value lies */
    const char *array; /* where it lies in the entries of an array: that array's key */
    const char *label; /* and what tells those entries apart */
};

static void append_value(bd_buffer *out, double value) {
    if (isfinite(value))
        bd_append_number(out, value);
    else if (isnan(value))
        bd_append_string(out, "NaN");
    else
        bd_append_string(out, value > 0 ? "+Inf" : "-Inf");
}

static void append_escaped(bd_buffer *out, bd_text text) {
    if (!bd_buffer_reserve(out, 2 * text.size))
        return;
    char *next = out->data + out->size;
    for (size_t i = 0; i < text.size; i++) {
        char byte = text.data[i];
        if (byte == '"' || byte == '\\' || byte == '\n')
            *next++ = '\\';
        *next++ = (char)(byte == '\n' ? 'n' : byte);
    }
    out->size = (size_t)(next - out->data);
}

/* A text or a number; nothing where the value is absent. */
static void add_label(bd_buffer *out, const char *label, const msgpack_object *value) {
    if (!value || value->type == MSGPACK_OBJECT_NIL || out->failed)
        return;
    bd_append_string(out, out->data[out->size - 1] == '"' ? "," : "{");
    bd_append_string(out, label);
    bd_append_string(out, "=\"");
    if (value->type == MSGPACK_OBJECT_STR)
        append_escaped(out, bd_object_text(value));
    else
        append_value(out, bd_object_number(value));
    bd_append_string(out, "\"");
}

static void begin_series(bd_buffer *out, const metric *self, const msgpack_object *source) {
    bd_append_string(out, "bayesd_");
    bd_append_string(out, self->name);
    add_label(out, "name", bd_object_get(source, "name"));
}

static void end_series(bd_buffer *out, double value) {
    if (out->failed)
        return;
    bd_append_string(out, out->data[out->size - 1] == '"' ? "} " : " ");
    append_value(out, value);
    bd_append_string(out, "\n");
}

static double value_of(const msgpack_object *value) {
    return value && value->type == MSGPACK_OBJECT_BOOLEAN ? value->via.boolean : bd_object_number(value);
}

static void write_number(bd_buffer *out, const metric *self, const msgpack_object *source) {
    begin_series(out, self, source);
    end_series(out, value_of(bd_object_get(source, self->key)));
}

static void write_components(bd_buffer *out, const metric *self, const msgpack_object *summary) {
    const msgpack_object *values = bd_object_get(summary, self->key);
    if (bd_object_length(values) == 0) {
        begin_series(out, self, summary);
        end_series(out, value_of(values));
    }
    for (size_t i = 0; i < bd_object_length(values); i++) {
        begin_series(out, self, summary);
        add_label(out, "component", bd_object_at(bd_object_get(summary, "labels"), i));
        end_series(out, value_of(bd_object_at(values, i)));
    }
}

/* A text becomes a label on a series that is always 1. */
static void write_state(bd_buffer *out, const metric *self, const msgpack_object *source) {
    begin_series(out, self, source);
    add_label(out, self->key, bd_object_get(source, self->key));
    end_series(out, 1);
}

/* A spec may list a period twice, but a series may come only once. */
static bool repeats_earlier(const msgpack_object *entries, size_t index, const char *key) {
    double label = bd_object_number(bd_object_get(bd_object_at(entries, index), key));
    for (size_t i = 0; i < index; i++)
        if (bd_object_number(bd_object_get(bd_object_at(entries, i), key)) == label)
            return true;
    return false;
}

static void write_entries(bd_buffer *out, const metric *self, const msgpack_object *summary) {
    const msgpack_object *entries = bd_object_get(summary, self->array);
    for (size_t i = 0; i < bd_object_length(entries); i++) {
        const msgpack_object *entry = bd_object_at(entries, i);
        if (repeats_earlier(entries, i, self->label))
            continue;
        begin_series(out, self, summary);
        add_label(out, "component", bd_object_get(entry, "of"));
        add_label(out, self->label, bd_object_get(entry, self->label));
        end_series(out, value_of(bd_object_get(entry, self->key)));
    }
}

static void write_counts(bd_buffer *out, const metric *self, const msgpack_object *stats) {
    const msgpack_object *counts = bd_object_get(stats, self->key);
    for (size_t i = 0; counts && counts->type == MSGPACK_OBJECT_MAP && i < counts->via.map.size; i++) {
        begin_series(out, self, stats);
        add_label(out, "status", &counts->via.map.ptr[i].key);
        end_series(out, value_of(&counts->via.map.ptr[i].val));
    }
}

static void write_failing(bd_buffer *out, const metric *self, const msgpack_object *stats) {
    begin_series(out, self, stats);
    end_series(out, bd_text_is(bd_object_text(bd_object_get(stats, self->key)), "failing"));
}

static const metric daemon_metrics[] = {
    {"build_info", "The daemon's version.", write_state, .key = "version"},
    {"uptime_seconds", "Time since the daemon started.", write_number, .key = "uptime"},
    {"parameters", "Parameters, by status.", write_counts, .key = "statuses"},
    {"templates", "Templates defined.", write_number, .key = "templates"},
    {"producers", "Producers whose sequence numbers are remembered.", write_number, .key = "producers"},
    {"alerts_firing", "Alerts that are firing.", write_number, .key = "alerts_firing"},
    {"readings_accepted_total", "Readings accepted.", write_number, .key = "accepted"},
    {"readings_missing_total", "Readings without a value.", write_number, .key = "missing"},
    {"readings_rejected_total", "Readings and frames rejected.", write_number, .key = "rejected"},
    {"refits_total", "Refits finished.", write_number, .key = "refits"},
    {"refit_backlog", "Refits that are due and wait for a worker.", write_number, .key = "refit_backlog"},
    {"refits_running", "Refits under way.", write_number, .key = "refits_running"},
    {"feed_overruns_total", "Waits for a full subscriber that ran out.", write_number,
     .key = "feed_overruns"},
    {"commits_total", "Commits to the disk.", write_number, .key = "commits"},
    {"storage_failing", "1 while changes cannot be written to the disk.", write_failing, .key = "storage"},
    {0},
};

static const metric parameter_metrics[] = {
    {"mean", "Posterior mean.", write_components, .key = "mean"},
    {"variance", "Posterior variance.", write_components, .key = "var"},
    {"lower", "Lower end of the 95% credible interval.", write_components, .key = "lower"},
    {"upper", "Upper end of the 95% credible interval.", write_components, .key = "upper"},
    {"status", "1 for the parameter's present status.", write_state, .key = "status"},
    {"observations_total", "Readings that the parameter has accepted.", write_number, .key = "n"},
    {"quantile", "Quantile of the readings at the probability p.", write_entries, "value", "quantiles", "p"},
    {"quantile_lower", "Lower end of its 95% interval.", write_entries, "lower", "quantiles", "p"},
    {"quantile_upper", "Upper end of its 95% interval.", write_entries, "upper", "quantiles", "p"},
    {"return_level", "Level passed once a period, on average.", write_entries, "value", "return_levels",
     "period"},
    {"return_level_lower", "Lower end of its 95% interval.", write_entries, "lower", "return_levels",
     "period"},
    {"return_level_upper", "Upper end of its 95% interval.", write_entries, "upper", "return_levels",
     "period"},
    {"alert_firing", "1 while the alert fires.", write_entries, "firing", "alerts", "id"},
    {"alert_probability", "Probability of being past the alert's limit.", write_entries, "current", "alerts",
     "id"},
};
_Static_assert(sizeof parameter_metrics / sizeof *parameter_metrics == BD_PARAMETER_METRICS,
               "one group each");

static void describe(bd_buffer *out, const metric *self) {
    const char *type = strstr(self->name, "_total") ? " counter\n" : " gauge\n";
    const char *parts[] = {"# HELP bayesd_",   self->name, " ", self->help,
                           "\n# TYPE bayesd_", self->name, type};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        bd_append_string(out, parts[i]);
}

void bd_expose_stats(bd_buffer *out, const msgpack_object *stats) {
    for (const metric *each = daemon_metrics; each->name; each++) {
        describe(out, each);
        each->write(out, each, stats);
    }
}

void bd_exposition_add(bd_exposition *exposition, const msgpack_object *summaries) {
    size_t count = bd_object_length(summaries);
    for (size_t group = 0; group < BD_PARAMETER_METRICS; group++) {
        const metric *each = &parameter_metrics[group];
        for (size_t i = 0; i < count; i++)
            each->write(&exposition->groups[group], each, bd_object_at(summaries, i));
    }
}

void bd_exposition_flush(bd_exposition *exposition, bd_buffer *out) {
    for (size_t group = 0; group < BD_PARAMETER_METRICS; group++) {
        bd_buffer *lines = &exposition->groups[group];
        if (!exposition->described)
            describe(out, &parameter_metrics[group]);
        bd_buffer_append(out, lines->data, lines->size);
        out->failed |= lines->failed;
        bd_buffer_clear(lines);
    }
    exposition->described = true;
}

void bd_exposition_free(bd_exposition *exposition) {
    for (size_t group = 0; group < BD_PARAMETER_METRICS; group++)
        bd_buffer_free(&exposition->groups[group]);
}
