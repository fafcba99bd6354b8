/* Templates: the spec for parameters that readings create, by the longest prefix of the name. */
#ifndef BD_ENGINE_TEMPLATES_H
#define BD_ENGINE_TEMPLATES_H

#include "engine/spec.h"

typedef struct {
    bd_entry entry; /* the key is the name without its '*' */
    bd_spec *spec;
} bd_template;

static inline bool bd_names_template(bd_text name) {
    return name.size > 0 && name.data[name.size - 1] == '*';
}

/* These take the name with its '*'. */
bool bd_template_define(bd_engine *engine, bd_text name, bd_spec *spec, bool rehearse, bd_error *error);
bool bd_template_delete(bd_engine *engine, bd_text name, bd_error *error);

/* The spec for a new parameter. NULL after a failure. */
bd_spec *bd_template_spec(bd_engine *engine, bd_text name, bd_error *error);

/* Adds `templates` to a reply. */
void bd_templates_put(const bd_engine *engine, bd_writer *reply);

void bd_template_save(bd_entry *entry, bd_codec *saver);
bool bd_template_restore(bd_engine *engine, const bd_record *record, bd_error *error);

#endif
