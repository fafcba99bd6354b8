#include "engine/core.h"

#include <stdio.h>
#include <stdlib.h>

static size_t parse_component(bd_fields *fields, const bd_spec *spec) {
    if (!spec->model->label) {
        if (bd_field(fields, "of"))
            bd_fields_fail(fields, "%s has one value, so there is no \"of\" to choose", spec->model->name);
        return 0;
    }
    const char *labels[BD_MAX_COMPONENTS + 1] = {0};
    for (size_t i = 0; i < spec->components; i++)
        labels[i] = spec->model->label(spec->options, i);
    if (spec->components > 1 && !bd_field(fields, "of"))
        bd_fields_fail(fields, "\"of\" must name the component to watch, such as \"%s\"", labels[0]);
    return (size_t)bd_field_choice(fields, "of", labels, 0);
}

static void parse_alert(bd_fields *fields, bd_spec *spec, size_t index) {
    bd_alert *alert = &spec->alerts[index];
    bd_text id = bd_field_text(fields, "id", BD_MAX_ALERT_ID);
    if (id.size > 0)
        memcpy(alert->id, id.data, id.size);
    else
        snprintf(alert->id, sizeof alert->id, "%zu", index + 1);
    for (size_t earlier = 0; earlier < index; earlier++)
        if (strcmp(spec->alerts[earlier].id, alert->id) == 0)
            bd_fields_fail(fields, "the id \"%s\" is used twice", alert->id);

    double above = bd_field_number(fields, "above", BD_ANY_NUMBER, NAN);
    double below = bd_field_number(fields, "below", BD_ANY_NUMBER, NAN);
    alert->above = !isnan(above);
    alert->limit = alert->above ? above : below;
    alert->fire_at = bd_field_number(fields, "probability", BD_PROBABILITY, 0.95);
    alert->clear_under =
        bd_field_number(fields, "clear", BD_PROBABILITY, alert->fire_at > 0.5 ? 0.5 : alert->fire_at / 2);
    alert->component = parse_component(fields, spec);
    bd_fields_close(fields);
    if (!isnan(above) == !isnan(below))
        bd_fields_fail(fields, "give either above or below");
    if (alert->clear_under > alert->fire_at)
        bd_fields_fail(fields, "clear must not exceed probability");
}

void bd_alerts_parse(bd_fields *fields, bd_spec *spec) {
    const msgpack_object *list = bd_field(fields, "alerts");
    size_t count = bd_object_length(list);
    if (list && list->type != MSGPACK_OBJECT_ARRAY)
        bd_fields_fail(fields, "alerts must be a list of maps");
    else if (count > BD_MAX_ALERTS)
        bd_fail(fields->error, BD_LIMIT, "spec: there are %zu alerts; the limit is %d", count, BD_MAX_ALERTS);
    else if (count > 0 && !(spec->alerts = calloc(count, sizeof *spec->alerts)))
        bd_fail_memory(fields->error);
    else
        spec->alert_count = count;
    for (size_t i = 0; spec->alerts && i < spec->alert_count; i++) {
        bd_fields alert = bd_fields_inner(fields, bd_object_at(list, i), "alert");
        parse_alert(&alert, spec, i);
    }
}

static double probability_past(const bd_parameter *parameter, const bd_alert *alert, double time_s) {
    const bd_spec *spec = parameter->spec;
    double under =
        spec->model->cdf(spec->options, bd_state(parameter), time_s, alert->component, alert->limit);
    return alert->above ? 1 - under : under;
}

static bool is_firing(const bd_parameter *parameter, size_t index) {
    return parameter->firing >> index & 1;
}

static void put_alert(bd_writer *writer, const bd_parameter *parameter, size_t index, double current) {
    const bd_spec *spec = parameter->spec;
    const bd_alert *alert = &spec->alerts[index];
    bd_put_string(writer, "id", alert->id);
    bd_put_number(writer, alert->above ? "above" : "below", alert->limit);
    bd_put_number(writer, "probability", alert->fire_at);
    bd_put_number(writer, "clear", alert->clear_under);
    if (spec->model->label)
        bd_put_string(writer, "of", spec->model->label(spec->options, alert->component));
    bd_put_number(writer, "current", current);
    bd_put_bool(writer, "firing", is_firing(parameter, index));
}

static void toggle(bd_engine *engine, bd_parameter *parameter, size_t index, double current, bd_now now) {
    bd_parameter_touch(engine, parameter);
    bd_latest_note(engine, parameter);
    parameter->firing ^= UINT32_C(1) << index;
    bool firing = is_firing(parameter, index);
    engine->counts.alerts_firing += firing ? 1 : -1;

    const bd_alert *alert = &parameter->spec->alerts[index];
    bd_writer *event = bd_event_open(engine, "alert", bd_name(parameter), now);
    if (!event)
        return;
    put_alert(event, parameter, index, current);
    bd_put_integer(event, "n", (int64_t)parameter->n);
    if (isnan(current))
        bd_event_send(engine, "alert %s cleared: the parameter was redefined, reset or deleted", alert->id);
    else
        bd_event_send(engine, "alert %s %s: %s %.15g with probability %.3g", alert->id,
                      firing ? "fired" : "cleared", alert->above ? "above" : "below", alert->limit, current);
}

/* An unknown probability is NaN, and so leaves the alert as it is. */
void bd_alerts_review(bd_engine *engine, bd_parameter *parameter, double time_s, bd_now now) {
    for (size_t i = 0; i < parameter->spec->alert_count; i++) {
        const bd_alert *alert = &parameter->spec->alerts[i];
        double current = probability_past(parameter, alert, time_s);
        if (is_firing(parameter, i) ? current < alert->clear_under : current >= alert->fire_at)
            toggle(engine, parameter, i, current, now);
    }
}

static uint32_t bit_of_twin(const bd_alert *alert, const bd_spec *spec) {
    for (size_t i = 0; spec && i < spec->alert_count; i++) {
        const bd_alert *twin = &spec->alerts[i];
        if (strcmp(twin->id, alert->id) == 0 && twin->above == alert->above && twin->limit == alert->limit &&
            twin->component == alert->component)
            return UINT32_C(1) << i;
    }
    return 0;
}

void bd_alerts_carry(bd_engine *engine, bd_parameter *parameter, const bd_spec *next, bd_now now) {
    uint32_t carried = 0;
    for (size_t i = 0; i < parameter->spec->alert_count; i++) {
        if (!is_firing(parameter, i))
            continue;
        uint32_t bit = bit_of_twin(&parameter->spec->alerts[i], next);
        if (!bit)
            toggle(engine, parameter, i, NAN, now);
        carried |= bit;
    }
    parameter->firing = carried;
}

void bd_alerts_report(bd_writer *summary, const bd_parameter *parameter, double time_s) {
    if (parameter->spec->alert_count == 0)
        return;
    bd_put_array(summary, "alerts");
    for (size_t i = 0; i < parameter->spec->alert_count; i++) {
        bd_put_map(summary, NULL);
        put_alert(summary, parameter, i, probability_past(parameter, &parameter->spec->alerts[i], time_s));
        bd_put_end(summary);
    }
    bd_put_end(summary);
}
