#include "base/budget.h"
#include "engine/core.h"

#include <stdlib.h>

static size_t size_of(bd_text name, const bd_spec *spec) {
    return bd_round_to_word(sizeof(bd_parameter) + name.size) + spec->state_size +
           (spec->model->refitter ? sizeof(bd_ticket) : 0);
}

static bd_parameter *allocate(bd_engine *engine, bd_text name, bd_spec *spec, bd_error *error) {
    bd_parameter *parameter =
        bd_entry_init(bd_pool_take(&engine->pool, size_of(name, spec)), sizeof *parameter, name);
    if (!parameter) {
        bd_fail_memory(error);
        return NULL;
    }
    bd_budget_take(size_of(name, spec));
    parameter->spec = bd_spec_hold(spec);
    parameter->time_s = -INFINITY;
    parameter->trace_due_s = INFINITY;
    parameter->checks = BD_FRESH_CHECKS;
    bd_spec_init_state(spec, bd_state(parameter));
    return parameter;
}

void bd_parameter_free(bd_engine *engine, bd_parameter *parameter) {
    bd_spec_release_state(parameter->spec, bd_state(parameter));
    size_t size = size_of(bd_name(parameter), parameter->spec);
    bd_budget_return(size);
    bd_pool_give(&engine->pool, parameter, size);
}

static void discard(bd_engine *engine, bd_parameter *parameter) {
    bd_spec *spec = parameter->spec;
    bd_parameter_free(engine, parameter);
    bd_spec_release(engine, spec);
}

/* Makes room in all that is indexed by a parameter's id, so that nothing later can fail. */
static bool reserve(bd_engine *engine, uint32_t id, const bd_spec *spec) {
    bd_table *table = &bd_parameters(engine)->table;
    if (!bd_table_reserve(table, id))
        return false;
    size_t bound = table->id_capacity;
    if (bound > engine->id_room &&
        !(bd_order_reserve(&engine->order, bound) && bd_latest_reserve(&engine->latest, bound) &&
          bd_sweep_reserve(&engine->sweep, bound)))
        return false;
    engine->id_room = bound;
    return !spec->model->refitter || bd_refits_reserve(&engine->refits, table->count + 1);
}

/* Enters an allocated parameter everywhere, or discards it. */
static bool enrol(bd_engine *engine, bd_parameter *parameter, const bd_record *stored, bd_error *error) {
    bd_ledger *parameters = bd_parameters(engine);
    uint32_t id = stored ? stored->id : bd_table_next_id(&parameters->table);
    if (!(reserve(engine, id, parameter->spec) || bd_fail_memory(error)) ||
        !bd_ledger_add(engine, parameters, &parameter->entry, stored, error)) {
        discard(engine, parameter);
        return false;
    }
    bd_order_add(&engine->order, &parameters->table, parameter);
    bd_history_offer(&engine->history, parameter);
    engine->counts.statuses[parameter->status]++;
    engine->counts.alerts_firing += __builtin_popcount(parameter->firing);
    return true;
}

static bool enrol_new(bd_engine *engine, bd_parameter *parameter, bd_now now, bd_error *error) {
    parameter->arrived_s = now.wall_s;
    const char *message;
    parameter->status = (uint8_t)bd_status_of(parameter, now.wall_s, &message);
    if (!enrol(engine, parameter, NULL, error))
        return false;
    bd_sweep_watch(engine, parameter, now);
    return true;
}

bd_parameter *bd_parameter_create(bd_engine *engine, bd_text name, bd_spec *spec, bd_now now,
                                  bd_error *error) {
    if (!bd_engine_has_room(engine, 1, 0, error))
        return NULL;
    if (!bd_budget_admits(size_of(name, spec))) {
        bd_fail(error, BD_LIMIT, "the memory that the daemon may use has no room for another parameter");
        return NULL;
    }
    bd_parameter *parameter = allocate(engine, name, spec, error);
    return parameter && enrol_new(engine, parameter, now, error) ? parameter : NULL;
}

void bd_parameter_delete(bd_engine *engine, bd_parameter *parameter, bd_now now) {
    bd_parameter_touch(engine, parameter);
    bd_alerts_carry(engine, parameter, NULL, now);
    bd_refits_forget(engine, parameter);
    bd_history_forget(&engine->history, parameter);
    bd_order_remove(&engine->order, parameter);
    engine->counts.statuses[parameter->status]--;
    bd_ledger_remove(engine, bd_parameters(engine), &parameter->entry);
    discard(engine, parameter);
}

bool bd_parameter_reset(bd_engine *engine, bd_parameter *parameter, bd_spec *spec, bd_now now,
                        bd_error *error) {
    bd_parameter *fresh = allocate(engine, bd_name(parameter), spec, error);
    if (!fresh)
        return false;
    if (!reserve(engine, parameter->entry.id, spec)) {
        discard(engine, fresh);
        return bd_fail_memory(error);
    }
    bd_status old_status = parameter->status;
    bd_parameter_delete(engine, parameter, now);
    if (!enrol_new(engine, fresh, now, error))
        return false;
    bd_order_sort_now(&engine->order, fresh);
    bd_status_assume(engine, fresh, old_status);
    bd_status_review(engine, fresh, now);
    bd_latest_note(engine, fresh);
    return true;
}

void bd_parameter_retune(bd_engine *engine, bd_parameter *parameter, bd_spec *spec, bd_now now) {
    bd_parameter_touch(engine, parameter);
    bd_alerts_carry(engine, parameter, spec, now);
    bd_spec *old = parameter->spec;
    if (spec->model->retune)
        spec->model->retune(old->options, spec->options, bd_state(parameter));
    parameter->spec = bd_spec_hold(spec);
    bd_refits_restart(engine, parameter, now);
    bd_spec_release(engine, old);
    bd_review(engine, parameter, now);
    bd_sweep_watch(engine, parameter, now);
    bd_latest_note(engine, parameter);
}

bd_parameter *bd_parameter_find(bd_engine *engine, bd_text name, bd_error *error) {
    bd_parameter *parameter = bd_table_find(&bd_parameters(engine)->table, name);
    if (!parameter)
        bd_fail(error, BD_UNKNOWN_NAME, "no parameter is named \"%.*s\"", BD_TEXT_ARGS(name));
    return parameter;
}

/* What follows the name and the spec's id in a record. */
static void transfer(bd_parameter *parameter, bool *fit_owed, bd_codec *codec) {
    const bd_spec *spec = parameter->spec;
    bd_codec_u64(codec, &parameter->n);
    bd_codec_f64(codec, &parameter->arrived_s);
    bool own_time = parameter->time_s != parameter->arrived_s;
    bd_codec_bool(codec, &own_time);
    if (own_time)
        bd_codec_f64(codec, &parameter->time_s);
    else
        parameter->time_s = parameter->arrived_s;
    bd_codec_f32(codec, &parameter->usual_gap_s);
    bd_codec_f32(codec, &parameter->checks.bias);
    bd_codec_f32(codec, &parameter->checks.width);
    bd_codec_f32(codec, &parameter->checks.inside);
    bd_codec_f32(codec, &parameter->checks.scored);
    bd_codec_bool(codec, &parameter->misfit);
    if (spec->alert_count > 0)
        bd_codec_u32(codec, &parameter->firing);
    if (spec->model->refitter)
        bd_codec_bool(codec, fit_owed);
    bd_codec_require(codec, parameter->n < INT64_MAX / 2 && isfinite(parameter->arrived_s) &&
                                (uint64_t)parameter->firing >> spec->alert_count == 0);
    spec->model->transfer(spec->options, bd_state(parameter), codec);
}

void bd_parameter_save(bd_entry *entry, bd_codec *saver) {
    bd_parameter *parameter = (bd_parameter *)entry;
    bd_text name = bd_name(parameter);
    bd_codec_text(saver, &name);
    bd_codec_u32(saver, &parameter->spec->entry.id);
    bool fit_owed = parameter->spec->model->refitter && bd_refits_owed(parameter);
    transfer(parameter, &fit_owed, saver);
}

bool bd_parameter_restore(bd_engine *engine, const bd_record *record, bd_error *error) {
    bd_codec loader = bd_codec_loader(record->body.data, record->body.size);
    bd_text name = {0};
    bd_codec_text(&loader, &name);
    bd_spec *spec = bd_spec_load_reference(engine, &loader);
    if (!spec)
        return bd_fail(error, BD_STORAGE, "its spec is missing");
    bd_parameter *parameter =
        bd_check_name(name, BD_STORAGE, error) ? allocate(engine, name, spec, error) : NULL;
    if (!parameter)
        return false;
    bool fit_owed = false;
    transfer(parameter, &fit_owed, &loader);
    if (!bd_codec_require(&loader, loader.left == 0)) {
        discard(engine, parameter);
        return bd_fail(error, BD_STORAGE, "the state of \"%.*s\" is not valid", BD_TEXT_ARGS(name));
    }
    if (!enrol(engine, parameter, record, error))
        return false;
    if (fit_owed)
        bd_refits_want(engine, parameter, BD_EFFECT_REFIT_NOW, (bd_now){0});
    return true;
}
