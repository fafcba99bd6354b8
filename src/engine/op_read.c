/* The requests that look at one parameter or at the whole: `get`, `refit`, `predict`, `history`, `templates`
 * and `stats`. */
#include "engine/core.h"

static bd_progress summarize(bd_engine *engine, bd_request *request, bd_parameter *parameter, bd_now now) {
    bd_review(engine, parameter, now);
    bd_summary_put(&request->reply, parameter, now.wall_s);
    return BD_ANSWER;
}

bd_progress bd_op_get(bd_engine *engine, bd_request *request, bd_now now) {
    bd_parameter *parameter = bd_request_parameter(engine, request);
    return parameter ? summarize(engine, request, parameter, now) : BD_ANSWER;
}

bd_progress bd_op_refit(bd_engine *engine, bd_request *request, bd_now now) {
    bd_parameter *parameter = bd_request_parameter(engine, request);
    if (parameter && !parameter->spec->model->refitter)
        return summarize(engine, request, parameter, now);
    if (!parameter || !bd_tasks_admit(engine, request))
        return BD_ANSWER;
    bd_refits_request(engine, parameter, request, now);
    return BD_HANDED_ON;
}

static bd_reading read_where(bd_fields *fields, double *x, bd_now now) {
    bd_reading where = {.value = NAN, .x = x};
    where.time_s = bd_field_number(fields, "time", BD_ANY_NUMBER, now.wall_s);
    where.t = bd_field_number(fields, "t", BD_ANY_NUMBER, NAN);
    where.features = (uint32_t)bd_field_numbers(fields, "x", BD_ANY_NUMBER, x, BD_MAX_FEATURES);
    where.given = (isnan(where.t) ? 0 : BD_KEY_T) | (where.features > 0 ? BD_KEY_X : 0) |
                  (bd_field(fields, "time") ? BD_KEY_TIME : 0);
    return where;
}

bd_progress bd_op_predict(bd_engine *engine, bd_request *request, bd_now now) {
    double x[BD_MAX_FEATURES];
    bd_reading where = read_where(&request->fields, x, now);
    const bd_parameter *parameter = bd_request_parameter(engine, request);
    if (!parameter)
        return BD_ANSWER;
    const bd_spec *spec = parameter->spec;
    bd_prediction prediction;
    if (!spec->model->predict) {
        bd_fail(&request->error, BD_UNSUPPORTED, "the model %s has no predict; see its quantiles",
                spec->model->name);
    } else if (where.given & spec->refused_keys) {
        bd_fields_fail(&request->fields, "the model %s cannot use the key %s", spec->model->name,
                       bd_key_name(where.given & spec->refused_keys));
    } else if (spec->model->predict(spec->options, bd_state(parameter), &where, &prediction,
                                    &request->error)) {
        bd_put_number(&request->reply, "mean", prediction.mean);
        bd_put_number(&request->reply, "var", prediction.var);
        bd_put_number(&request->reply, "reading_var", prediction.reading_var);
        bd_put_number(&request->reply, "lower", prediction.lower);
        bd_put_number(&request->reply, "upper", prediction.upper);
    }
    return BD_ANSWER;
}

bd_progress bd_op_history(bd_engine *engine, bd_request *request, bd_now now) {
    bd_parameter *parameter = bd_request_parameter(engine, request);
    if (parameter)
        bd_history_put(&engine->history, parameter, &request->reply, now);
    return BD_ANSWER;
}

bd_progress bd_op_templates(bd_engine *engine, bd_request *request, bd_now now) {
    (void)now;
    if (bd_fields_close(&request->fields))
        bd_templates_put(engine, &request->reply);
    return BD_ANSWER;
}

static void put_count(bd_writer *reply, const char *key, uint64_t count) {
    bd_put_integer(reply, key, (int64_t)count);
}

static const char *storage_state(const bd_engine *engine) {
    if (!engine->host.commit)
        return "off";
    return engine->checkpoint.failure.code ? "failing" : "ok";
}

bd_progress bd_op_stats(bd_engine *engine, bd_request *request, bd_now now) {
    bd_fields_close(&request->fields);
    bd_writer *reply = &request->reply;
    const bd_counts *counts = &engine->counts;
    bd_put_string(reply, "version", BAYESD_VERSION);
    bd_put_integer(reply, "max_frame", (int64_t)engine->limits.frame_bytes);
    bd_put_number(reply, "uptime", now.steady_s - engine->started.steady_s);
    put_count(reply, "parameters", bd_parameters(engine)->table.count);
    put_count(reply, "templates", engine->ledgers[BD_RECORD_TEMPLATE].table.count);
    put_count(reply, "producers", engine->ledgers[BD_RECORD_PRODUCER].table.count);
    put_count(reply, "accepted", counts->readings.accepted);
    put_count(reply, "missing", counts->readings.missing);
    put_count(reply, "rejected", counts->readings.rejected);
    put_count(reply, "refits", counts->refits);
    put_count(reply, "refit_backlog", bd_refits_backlog(&engine->refits, now));
    put_count(reply, "refits_running",
              engine->tasks.out_count[BD_LANE_QUICK] + engine->tasks.out_count[BD_LANE_SLOW]);
    bd_put_integer(reply, "alerts_firing", counts->alerts_firing);
    bd_put_map(reply, "statuses");
    for (size_t status = 0; status < BD_STATUS_COUNT; status++)
        put_count(reply, bd_status_names[status], counts->statuses[status]);
    bd_put_end(reply);
    bd_put_string(reply, "storage", storage_state(engine));
    put_count(reply, "commits", engine->checkpoint.commits);
    if (engine->host.report)
        engine->host.report(engine->host.context, reply);
    return BD_ANSWER;
}
