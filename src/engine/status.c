#include "engine/core.h"

#define STALE_GAPS 10
#define LEAST_STALE_S 60

const char *const bd_status_names[BD_STATUS_COUNT + 1] = {
    [BD_STATUS_OK] = "ok",
    [BD_STATUS_WARMING] = "warming",
    [BD_STATUS_STALE] = "stale",
    [BD_STATUS_MISFIT] = "misfit",
    [BD_STATUS_NO_OPTIMUM] = "no_optimum",
    [BD_STATUS_UNCONVERGED] = "unconverged",
    [BD_STATUS_NONREGULAR] = "nonregular",
    [BD_STATUS_NORMAL_LIMIT] = "normal_limit",
};

double bd_stale_time(const bd_parameter *parameter) {
    if (!isnan(parameter->spec->stale_after_s))
        return parameter->arrived_s + parameter->spec->stale_after_s;
    if (parameter->n == 0)
        return INFINITY;
    double gaps_s = STALE_GAPS * (double)parameter->usual_gap_s;
    return parameter->arrived_s + (gaps_s > LEAST_STALE_S ? gaps_s : LEAST_STALE_S);
}

/* These say that the numbers cannot be trusted, which silence must not hide. */
static bool is_failed_fit(bd_status status) {
    return status == BD_STATUS_NO_OPTIMUM || status == BD_STATUS_UNCONVERGED ||
           status == BD_STATUS_NONREGULAR;
}

bd_status bd_status_of(const bd_parameter *parameter, double wall_s, const char **message) {
    const bd_spec *spec = parameter->spec;
    *message = NULL;
    bd_status status = spec->model->status(spec->options, bd_state(parameter), message);
    if (!is_failed_fit(status) && wall_s >= bd_stale_time(parameter)) {
        *message = "readings have stopped arriving; the estimate rests on the earlier ones";
        return BD_STATUS_STALE;
    }
    if (status == BD_STATUS_OK && parameter->misfit) {
        *message = spec->model->remedy;
        return BD_STATUS_MISFIT;
    }
    return status;
}

void bd_status_assume(bd_engine *engine, bd_parameter *parameter, bd_status status) {
    engine->counts.statuses[parameter->status]--;
    engine->counts.statuses[status]++;
    parameter->status = (uint8_t)status;
}

void bd_status_review(bd_engine *engine, bd_parameter *parameter, bd_now now) {
    const char *message;
    bd_status status = bd_status_of(parameter, now.wall_s, &message);
    bd_status previous = parameter->status;
    if (status == previous)
        return;
    bd_status_assume(engine, parameter, status);
    bd_sweep_watch(engine, parameter, now);
    bd_latest_note(engine, parameter);

    bd_writer *event = bd_event_open(engine, "status", bd_name(parameter), now);
    if (!event)
        return;
    bd_put_string(event, "status", bd_status_names[status]);
    bd_put_string(event, "previous", bd_status_names[previous]);
    bool explained = status != BD_STATUS_OK && message;
    bd_event_send(engine, "%s%s%s", bd_status_names[status], explained ? ": " : "", explained ? message : "");
}

void bd_review(bd_engine *engine, bd_parameter *parameter, bd_now now) {
    bd_status_review(engine, parameter, now);
    bd_alerts_review(engine, parameter, now.wall_s, now);
}
