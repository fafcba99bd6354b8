/* The requests that change what exists: `define`, `reset`, `delete`; and `flush`, which waits for the disk.
 */
#include "engine/core.h"

typedef enum { KEEP_READINGS, DISCARD_READINGS, REHEARSE } define_mode;

static bool check_in_place(const bd_parameter *parameter, const bd_spec *spec, bd_error *error) {
    const bd_spec *old = parameter->spec;
    const char *option = "model";
    if (old->model == spec->model)
        option = spec->model->conflict(old->options, spec->options, bd_state(parameter));
    return !option ||
           bd_fail(error, BD_CONFLICT,
                   "changing %s would discard what \"%.*s\" has learned; define it with reset to do so",
                   option, BD_TEXT_ARGS(bd_name(parameter)));
}

static bool define_parameter(bd_engine *engine, bd_text name, bd_spec *spec, define_mode mode, bd_now now,
                             bd_error *error) {
    if (!bd_check_name(name, BD_BAD_REQUEST, error))
        return false;
    const bd_table *table = &bd_parameters(engine)->table;
    bd_parameter *parameter = bd_table_find(table, name);
    if (!parameter) {
        if (mode != REHEARSE && (parameter = bd_parameter_create(engine, name, spec, now, error)))
            bd_latest_note(engine, parameter);
        return !error->code;
    }
    if (mode != DISCARD_READINGS && bd_specs_alike(parameter->spec, spec))
        return true;
    if (mode == DISCARD_READINGS || parameter->n == 0)
        return mode == REHEARSE || bd_parameter_reset(engine, parameter, spec, now, error);
    if (!check_in_place(parameter, spec, error))
        return false;
    if (mode != REHEARSE)
        bd_parameter_retune(engine, parameter, spec, now);
    return true;
}

static bool define(bd_engine *engine, bd_text name, const msgpack_object *object, define_mode mode,
                   bd_now now, bd_error *error) {
    bd_spec *spec = bd_spec_get(engine, object, error);
    if (!spec)
        return false;
    bool defined = bd_names_template(name) ? bd_template_define(engine, name, spec, mode == REHEARSE, error)
                                           : define_parameter(engine, name, spec, mode, now, error);
    bd_spec_release(engine, spec);
    return defined;
}

bool bd_engine_define(bd_engine *engine, bd_text name, const msgpack_object *spec, bool rehearse, bd_now now,
                      bd_error *error) {
    return define(engine, name, spec, rehearse ? REHEARSE : KEEP_READINGS, now, error);
}

bool bd_engine_knows(bd_engine *engine, bd_text name) {
    if (bd_names_template(name))
        return bd_table_find(&engine->ledgers[BD_RECORD_TEMPLATE].table, (bd_text){name.data, name.size - 1});
    return bd_table_find(&bd_parameters(engine)->table, name);
}

bool bd_engine_has_room(bd_engine *engine, size_t parameters, size_t templates, bd_error *error) {
    const bd_limits *limits = &engine->limits;
    if (parameters > 0 && bd_parameters(engine)->table.count + parameters > limits->parameters)
        return bd_fail(error, BD_LIMIT, "the limit of %zu parameters is reached", limits->parameters);
    if (templates > 0 && engine->ledgers[BD_RECORD_TEMPLATE].table.count + templates > limits->templates)
        return bd_fail(error, BD_LIMIT, "the limit of %zu templates is reached", limits->templates);
    return true;
}

bd_progress bd_op_define(bd_engine *engine, bd_request *request, bd_now now) {
    bd_text name = bd_request_name(request);
    bd_field_require(&request->fields, "spec");
    const msgpack_object *spec = bd_field(&request->fields, "spec");
    bool reset = bd_field_bool(&request->fields, "reset", false);
    if (bd_fields_close(&request->fields))
        define(engine, name, spec, reset ? DISCARD_READINGS : KEEP_READINGS, now, &request->error);
    return BD_ONCE_STORED;
}

bd_progress bd_op_reset(bd_engine *engine, bd_request *request, bd_now now) {
    bd_parameter *parameter = bd_request_parameter(engine, request);
    if (parameter)
        bd_parameter_reset(engine, parameter, parameter->spec, now, &request->error);
    return BD_ONCE_STORED;
}

bd_progress bd_op_delete(bd_engine *engine, bd_request *request, bd_now now) {
    bd_text name = bd_request_name(request);
    if (bd_names_template(name)) {
        if (bd_fields_close(&request->fields))
            bd_template_delete(engine, name, &request->error);
        return BD_ONCE_STORED;
    }
    bd_parameter *parameter = bd_request_parameter(engine, request);
    if (parameter)
        bd_parameter_delete(engine, parameter, now);
    return BD_ONCE_STORED;
}

bd_progress bd_op_flush(bd_engine *engine, bd_request *request, bd_now now) {
    (void)now;
    bd_fields_close(&request->fields);
    if (engine->host.commit)
        bd_put_string(&request->reply, "store", engine->host.store_path(engine->host.context));
    else
        bd_put_nil(&request->reply, "store");
    return BD_ONCE_STORED;
}
