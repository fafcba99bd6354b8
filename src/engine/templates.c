#include "engine/core.h"

#include <stdlib.h>

static bd_ledger *ledger_of(bd_engine *engine) {
    return &engine->ledgers[BD_RECORD_TEMPLATE];
}

static bd_text prefix_of(bd_text name) {
    return (bd_text){name.data, name.size - 1};
}

static bool check_prefix(bd_text prefix, bd_code code, bd_error *error) {
    return prefix.size == 0 || bd_check_name(prefix, code, error);
}

static bool create(bd_engine *engine, bd_text prefix, bd_spec *spec, const bd_record *stored,
                   bd_error *error) {
    bd_ledger *ledger = ledger_of(engine);
    bd_template *template = bd_entry_new(sizeof *template, prefix);
    if (!template)
        return bd_fail_memory(error);
    if (!bd_ledger_add(engine, ledger, &template->entry, stored, error)) {
        free(template);
        return false;
    }
    template->spec = bd_spec_hold(spec);
    engine->template_lengths.of_length[prefix.size]++;
    return true;
}

bool bd_template_define(bd_engine *engine, bd_text name, bd_spec *spec, bool rehearse, bd_error *error) {
    bd_ledger *ledger = ledger_of(engine);
    if (!check_prefix(prefix_of(name), BD_BAD_REQUEST, error))
        return false;
    bd_template *template = bd_table_find(&ledger->table, prefix_of(name));
    if (!template && !bd_engine_has_room(engine, 0, 1, error))
        return false;
    if (rehearse || (template && bd_specs_alike(template->spec, spec)))
        return true;
    if (!template)
        return create(engine, prefix_of(name), spec, NULL, error);
    bd_ledger_touch(engine, ledger, &template->entry);
    bd_spec_release(engine, template->spec);
    template->spec = bd_spec_hold(spec);
    return true;
}

bool bd_template_delete(bd_engine *engine, bd_text name, bd_error *error) {
    bd_template *template = bd_table_find(&ledger_of(engine)->table, prefix_of(name));
    if (!template)
        return bd_fail(error, BD_UNKNOWN_NAME, "no template is named \"%.*s\"", BD_TEXT_ARGS(name));
    bd_ledger_remove(engine, ledger_of(engine), &template->entry);
    engine->template_lengths.of_length[template->entry.key_size]--;
    bd_spec_release(engine, template->spec);
    free(template);
    return true;
}

bd_spec *bd_template_spec(bd_engine *engine, bd_text name, bd_error *error) {
    const bd_template *template =
        bd_longest_prefix(&ledger_of(engine)->table, &engine->template_lengths, name);
    return template ? template->spec : bd_spec_default(engine, error);
}

void bd_templates_put(const bd_engine *engine, bd_writer *reply) {
    const bd_table *table = &engine->ledgers[BD_RECORD_TEMPLATE].table;
    bd_put_array(reply, "templates");
    for (size_t id = 0; id < table->id_bound; id++) {
        const bd_template *template = bd_table_at(table, id);
        if (!template)
            continue;
        char name[BD_MAX_NAME + 1];
        bd_text prefix = bd_entry_key(&template->entry);
        memcpy(name, prefix.data, prefix.size);
        name[prefix.size] = '*';
        bd_put_map(reply, NULL);
        bd_put_text(reply, "name", (bd_text){name, prefix.size + 1});
        bd_spec_put(reply, template->spec);
        bd_put_end(reply);
    }
    bd_put_end(reply);
}

void bd_template_save(bd_entry *entry, bd_codec *saver) {
    bd_text prefix = bd_entry_key(entry);
    bd_codec_text(saver, &prefix);
    bd_codec_u32(saver, &((bd_template *)entry)->spec->entry.id);
}

bool bd_template_restore(bd_engine *engine, const bd_record *record, bd_error *error) {
    bd_codec loader = bd_codec_loader(record->body.data, record->body.size);
    bd_text prefix = {0};
    bd_codec_text(&loader, &prefix);
    bd_spec *spec = bd_spec_load_reference(engine, &loader);
    if (!spec || loader.left > 0)
        return bd_fail(error, BD_STORAGE, "its spec is missing");
    return check_prefix(prefix, BD_STORAGE, error) && create(engine, prefix, spec, record, error);
}
