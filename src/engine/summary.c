#include "engine/summary.h"

#include "engine/status.h"

static void put_components(bd_writer *writer, const char *key, const bd_spec *spec, const double *values) {
    if (spec->model->components)
        bd_put_numbers(writer, key, values, spec->components);
    else
        bd_put_number(writer, key, *values);
}

static void put_posterior(bd_writer *writer, const bd_spec *spec, const void *state, double wall_s) {
    double mean[BD_MAX_COMPONENTS];
    double var[BD_MAX_COMPONENTS];
    double lower[BD_MAX_COMPONENTS];
    double upper[BD_MAX_COMPONENTS];
    spec->model->estimate(spec->options, state, wall_s, mean, var);
    spec->model->interval(spec->options, state, wall_s, lower, upper);
    put_components(writer, "mean", spec, mean);
    put_components(writer, "var", spec, var);
    put_components(writer, "lower", spec, lower);
    put_components(writer, "upper", spec, upper);
    if (!spec->model->label)
        return;
    bd_put_array(writer, "labels");
    for (size_t i = 0; i < spec->components; i++)
        bd_put_string(writer, NULL, spec->model->label(spec->options, i));
    bd_put_end(writer);
}

void bd_summary_put(bd_writer *writer, const bd_parameter *parameter, double wall_s) {
    const bd_spec *spec = parameter->spec;
    bd_put_text(writer, "name", bd_name(parameter));
    bd_put_string(writer, "model", spec->model->name);
    bd_spec_put(writer, spec);
    if (spec->unit[0])
        bd_put_string(writer, "unit", spec->unit);

    const char *message;
    bd_status status = bd_status_of(parameter, wall_s, &message);
    bd_put_string(writer, "status", bd_status_names[status]);
    if (status != BD_STATUS_OK && message)
        bd_put_string(writer, "message", message);
    bd_put_integer(writer, "n", (int64_t)parameter->n);
    bd_put_number(writer, "time", parameter->n > 0 ? parameter->time_s : NAN);
    put_posterior(writer, spec, bd_state(parameter), wall_s);
    bd_put_number(writer, "coverage", bd_checks_coverage(&parameter->checks));
    if (spec->model->report)
        spec->model->report(spec->options, bd_state(parameter), writer);
    bd_alerts_report(writer, parameter, wall_s);
}
