#include "engine/core.h"

#include <stdlib.h>

enum { MAX_SPEC_BYTES = 32 << 10 };

void bd_spec_free(bd_spec *spec) {
    free(spec->options);
    free(spec->alerts);
    free(spec);
}

static bool parse(bd_spec *spec, const msgpack_object *object, bd_error *error) {
    bd_fields fields = bd_fields_open(object, "spec", BD_BAD_SPEC, error);
    const bd_model *model = spec->model = bd_model_choose(&fields);
    if (!model)
        return false;
    spec->options = calloc(1, model->options_size);
    if (!spec->options)
        return bd_fail_memory(error);
    model->parse(model, &fields, spec->options);
    if (error->code != BD_NO_ERROR)
        return false;
    spec->refused_keys = ~(model->keys | BD_KEY_NAME | BD_KEY_VALUE | BD_KEY_TIME);
    spec->components = bd_model_components(model, spec->options);
    spec->state_size = bd_round_to_word(model->state_size(spec->options));

    bd_text unit = bd_field_text(&fields, "unit", BD_MAX_UNIT);
    if (unit.data)
        memcpy(spec->unit, unit.data, unit.size);
    spec->stale_after_s = bd_field_number(&fields, "stale_after", BD_POSITIVE, NAN);
    spec->expire_after_s = bd_field_number(&fields, "expire_after", BD_POSITIVE, INFINITY);
    bd_alerts_parse(&fields, spec);
    return bd_fields_close(&fields);
}

static bd_spec *create(bd_engine *engine, bd_text packed, const msgpack_object *object,
                       const bd_record *stored, bd_error *error) {
    bd_ledger *specs = &engine->ledgers[BD_RECORD_SPEC];
    if (packed.size > MAX_SPEC_BYTES) {
        bd_fail(error, BD_LIMIT, "the spec has %zu bytes; the limit is %d", packed.size, MAX_SPEC_BYTES);
        return NULL;
    }
    bd_spec *spec = bd_entry_new(sizeof *spec, packed);
    if (!spec) {
        bd_fail_memory(error);
        return NULL;
    }
    if (parse(spec, object, error) && bd_ledger_add(engine, specs, &spec->entry, stored, error))
        return spec;
    bd_spec_free(spec);
    return NULL;
}

bd_spec *bd_spec_get(bd_engine *engine, const msgpack_object *object, bd_error *error) {
    bd_writer writer = {0};
    bd_put_object(&writer, NULL, object);
    bd_text packed = {writer.bytes.data, writer.bytes.size};
    bd_spec *spec = NULL;
    if (writer.bytes.failed)
        bd_fail_memory(error);
    else if (!(spec = bd_table_find(&engine->ledgers[BD_RECORD_SPEC].table, packed)))
        spec = create(engine, packed, object, NULL, error);
    bd_writer_free(&writer);
    return spec ? bd_spec_hold(spec) : NULL;
}

bd_spec *bd_spec_default(bd_engine *engine, bd_error *error) {
    if (!engine->default_spec) {
        msgpack_object_kv model = {bd_string_object("model"), bd_string_object(BD_DEFAULT_MODEL)};
        msgpack_object spec = {.type = MSGPACK_OBJECT_MAP, .via.map = {1, &model}};
        engine->default_spec = bd_spec_get(engine, &spec, error);
    }
    return engine->default_spec;
}

void bd_spec_release(bd_engine *engine, bd_spec *spec) {
    if (--spec->holders > 0)
        return;
    bd_ledger_remove(engine, &engine->ledgers[BD_RECORD_SPEC], &spec->entry);
    bd_spec_free(spec);
}

void bd_spec_init_state(const bd_spec *spec, void *state) {
    if (spec->model->init)
        spec->model->init(spec->options, state);
}

void bd_spec_release_state(const bd_spec *spec, void *state) {
    if (spec->model->release)
        spec->model->release(state);
}

static bool unpack(const bd_spec *spec, bd_document *document) {
    bd_text packed = bd_entry_key(&spec->entry);
    return bd_document_parse(document, packed.data, packed.size, &(bd_error){0});
}

bool bd_specs_alike(const bd_spec *a, const bd_spec *b) {
    bd_document first = {0};
    bd_document second = {0};
    bool alike =
        a == b || (unpack(a, &first) && unpack(b, &second) && bd_objects_alike(&first.root, &second.root));
    bd_document_free(&first);
    bd_document_free(&second);
    return alike;
}

void bd_spec_put(bd_writer *writer, const bd_spec *spec) {
    bd_text packed = bd_entry_key(&spec->entry);
    bd_put_packed(writer, "spec", packed.data, packed.size);
}

void bd_spec_save(bd_entry *entry, bd_codec *saver) {
    bd_text packed = bd_entry_key(entry);
    bd_buffer_append(saver->out, packed.data, packed.size);
}

bool bd_spec_restore(bd_engine *engine, const bd_record *record, bd_error *error) {
    bd_document document = {0};
    bool restored = bd_document_parse(&document, record->body.data, record->body.size, error) &&
                    create(engine, record->body, &document.root, record, error);
    bd_document_free(&document);
    return restored;
}

bd_spec *bd_spec_load_reference(bd_engine *engine, bd_codec *loader) {
    uint32_t id = 0;
    bd_codec_u32(loader, &id);
    bd_spec *spec = bd_table_at(&engine->ledgers[BD_RECORD_SPEC].table, id);
    return bd_codec_require(loader, spec) ? spec : NULL;
}
