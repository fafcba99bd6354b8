#include "base/hints.h"
#include "engine/core.h"

enum {
    SLICE = 1024, /* readings between looks at the other sockets */
    LISTED_ERRORS = 100,
};

#define MAX_AHEAD_S 86400.0
#define GAP_RATE 0.125F

bool bd_intake_start(bd_engine *engine, bd_intake *intake, bd_text frame, bd_now now, bd_error *error) {
    intake->applied = intake->batch.count = 0;
    intake->arrival = now;
    intake->tally = (bd_tally){0};
    if (frame.size > engine->limits.frame_bytes)
        bd_fail(error, BD_LIMIT, "the frame has %zu bytes; the limit is %zu", frame.size,
                engine->limits.frame_bytes);
    else if (bd_batch_decode(&intake->batch, frame, error))
        return true;
    bd_engine_reject(engine, error, now);
    return false;
}

static BD_COLD void reject(bd_engine *engine, bd_intake *intake, const bd_row *row, bd_error *error) {
    if (intake->errors && intake->tally.rejected < LISTED_ERRORS) {
        bd_put_map(intake->errors, NULL);
        bd_put_integer(intake->errors, "index", row - intake->batch.rows);
        bd_put_string(intake->errors, "code", bd_code_name(error->code));
        bd_put_string(intake->errors, "error", error->message);
        bd_put_end(intake->errors);
    }
    intake->tally.rejected++;
    bd_reject(engine, row->name, error, intake->arrival);
    error->code = BD_NO_ERROR;
}

static BD_COLD bool count_missing(bd_engine *engine, bd_intake *intake) {
    intake->tally.missing++;
    engine->counts.readings.missing++;
    return true;
}

/* For a row that is not a plain, usable reading: it is either missing or rejected. */
static BD_COLD bool set_aside(bd_engine *engine, bd_intake *intake, const bd_spec *spec, const bd_row *row,
                              bd_error *error) {
    const bd_reading *reading = &row->reading;
    if (row->fault > BD_FAULT_RANGE)
        return bd_row_explain(row, error);
    if (!(reading->given & BD_KEY_VALUE))
        return bd_fail(error, BD_BAD_READING, "value is required; nil says that it is missing");
    if (reading->given & spec->refused_keys)
        return bd_fail(error, BD_BAD_READING, "the model %s cannot use the key %s", spec->model->name,
                       bd_key_name(reading->given & spec->refused_keys));
    if (isnan(reading->value))
        return count_missing(engine, intake);
    if (row->fault)
        return bd_row_explain(row, error);
    return bd_fail(error, BD_BAD_READING,
                   "time %.15g is over a day ahead; give Unix seconds, not milliseconds", reading->time_s);
}

static void announce_step(bd_engine *engine, const bd_parameter *parameter, const bd_outcome *outcome,
                          bd_now now) {
    bd_writer *event = bd_event_open(engine, "change", bd_name(parameter), now);
    if (!event)
        return;
    bd_put_number(event, "from", outcome->step_from);
    bd_put_number(event, "to", outcome->step_to);
    bd_put_integer(event, "n", (int64_t)parameter->n);
    bd_event_send(engine, "the value stepped from %.6g to %.6g", outcome->step_from, outcome->step_to);
}

/* A score comes at the end of two divisions and a square root. Counted one reading late, it stalls nothing.
 */
static inline void count_last_score(bd_intake *intake) {
    if (intake->last_checks && !isnan(intake->last_score))
        bd_checks_add(intake->last_checks, intake->last_score);
    intake->last_checks = NULL;
}

/* All that follows a reading only now and then. */
static BD_NOINLINE void attend(bd_engine *engine, bd_intake *intake, bd_parameter *parameter,
                               const bd_outcome *outcome) {
    bd_now now = intake->arrival;
    count_last_score(intake);
    if (outcome->effects & (BD_EFFECT_REFIT | BD_EFFECT_REFIT_NOW))
        bd_refits_want(engine, parameter, outcome->effects, now);
    if (outcome->effects & BD_EFFECT_STEP)
        announce_step(engine, parameter, outcome, now);
    parameter->misfit =
        parameter->misfit ? !bd_checks_calm(&parameter->checks) : bd_checks_alarming(&parameter->checks);
    bd_status_review(engine, parameter, now);
    if (parameter->spec->alert_count > 0)
        bd_alerts_review(engine, parameter, -INFINITY, now);
}

static inline bool status_may_change(const bd_parameter *parameter) {
    if (parameter->status == BD_STATUS_OK)
        return bd_checks_alarming(&parameter->checks);
    return parameter->status != BD_STATUS_MISFIT || bd_checks_calm(&parameter->checks);
}

static inline void count_reading(bd_parameter *parameter, const bd_reading *reading, double arrival_s) {
    if (arrival_s != parameter->arrived_s) {
        float gap_s = parameter->n > 0 ? (float)(arrival_s - parameter->arrived_s) : 0;
        parameter->usual_gap_s +=
            (gap_s - parameter->usual_gap_s) * (parameter->usual_gap_s > 0 ? GAP_RATE : 1);
        parameter->arrived_s = arrival_s;
    }
    parameter->n++;
    parameter->time_s = reading->time_s > parameter->time_s ? reading->time_s : parameter->time_s;
}

BD_INLINE bool apply(bd_engine *engine, bd_intake *intake, bd_parameter *parameter, bd_row *row,
                     bd_error *error) {
    const bd_spec *spec = parameter->spec;
    bd_reading *reading = &row->reading;
    double arrival_s = intake->arrival.wall_s;
    if (!(reading->given & BD_KEY_TIME))
        reading->time_s = arrival_s;
    if (BD_UNLIKELY(row->fault | (reading->given & spec->refused_keys) || isnan(reading->value) ||
                    reading->time_s > arrival_s + MAX_AHEAD_S))
        return set_aside(engine, intake, spec, row, error);

    bd_outcome outcome;
    outcome.z = outcome.score = NAN;
    outcome.effects = 0;
    outcome.heard = parameter->audience != engine->feeds.epoch; /* someone listens, or may */
    if (BD_UNLIKELY(!spec->model->observe(spec->options, bd_state(parameter), reading, &outcome, error)))
        return false;
    if (BD_UNLIKELY(outcome.effects & BD_EFFECT_MISSING))
        return count_missing(engine, intake);

    intake->tally.accepted++;
    count_reading(parameter, reading, arrival_s);
    count_last_score(intake);
    intake->last_checks = &parameter->checks;
    intake->last_score = outcome.score;
    if (reading->time_s >= parameter->trace_due_s)
        bd_history_record(&engine->history, parameter, reading);
    if (outcome.heard)
        bd_feeds_update(engine, parameter, reading, outcome.z);
    if (BD_UNLIKELY(outcome.effects | spec->alert_count || status_may_change(parameter)))
        attend(engine, intake, parameter, &outcome);
    return true;
}

/* For a name that was unknown when its group began. */
static BD_NOINLINE bool apply_to_new(bd_engine *engine, bd_intake *intake, bd_row *row, bd_error *error) {
    const bd_table *table = &bd_parameters(engine)->table;
    bd_parameter *parameter = bd_table_find(table, row->name);
    bool is_new = !parameter;
    if (is_new) {
        if (row->fault > BD_FAULT_RANGE)
            return bd_row_explain(row, error);
        bd_spec *spec = bd_check_name(row->name, BD_BAD_READING, error)
                            ? bd_template_spec(engine, row->name, error)
                            : NULL;
        if (!spec || !(parameter = bd_parameter_create(engine, row->name, spec, intake->arrival, error)))
            return false;
    }
    if (apply(engine, intake, parameter, row, error))
        return true;
    if (is_new)
        bd_parameter_delete(engine, parameter, intake->arrival);
    return false;
}

static void apply_group(bd_engine *engine, bd_intake *intake, bd_row *rows, size_t count, bd_error *error) {
    bd_ledger *parameters = bd_parameters(engine);
    size_t names = intake->batch.has_one_name ? 1 : count;
    bd_lookup lookup;
    bd_lookup_begin(&lookup, &parameters->table, rows, names);

    bd_entry *entry = NULL;
    for (size_t i = 0; i < count; i++) {
        bd_row *row = &rows[i];
        if (i < names && (entry = bd_lookup_row(&lookup, i, row->name)))
            bd_ledger_touch(engine, parameters, entry);
        if (BD_UNLIKELY(entry ? !apply(engine, intake, (bd_parameter *)entry, row, error)
                              : !apply_to_new(engine, intake, row, error)))
            reject(engine, intake, row, error);
    }
}

void bd_intake_apply(bd_engine *engine, bd_intake *intake) {
    bd_error error;
    error.code = BD_NO_ERROR;
    uint64_t accepted_before = intake->tally.accepted;
    size_t end =
        intake->batch.count - intake->applied > SLICE ? intake->applied + SLICE : intake->batch.count;
    while (intake->applied < end && !engine->feeds.paused) {
        size_t count = end - intake->applied < BD_LOOKUP_GROUP ? end - intake->applied : BD_LOOKUP_GROUP;
        apply_group(engine, intake, intake->batch.rows + intake->applied, count, &error);
        intake->applied += count;
    }
    count_last_score(intake);
    engine->counts.readings.accepted += intake->tally.accepted - accepted_before;
    if (bd_intake_done(intake))
        bd_batch_trim(&intake->batch);
}
