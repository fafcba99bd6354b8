/* A parsed spec, shared by every parameter and template that was given the same one. */
#ifndef BD_ENGINE_SPEC_H
#define BD_ENGINE_SPEC_H

#include "engine/alerts.h"
#include "engine/engine.h"
#include "engine/table.h"
#include "models/model.h"

enum { BD_MAX_UNIT = 63 };

struct bd_spec {
    bd_entry entry; /* the key is the spec as msgpack */
    const bd_model *model;
    void *options;
    unsigned refused_keys; /* BD_KEY_ bits */
    size_t alert_count;
    bd_alert *alerts;
    size_t components;
    size_t state_size;
    size_t holders;
    double stale_after_s; /* NaN: from the usual gap */
    double expire_after_s;
    char unit[BD_MAX_UNIT + 1];
};

/* Parses a spec or finds its twin. The caller holds it until bd_spec_release(). NULL after a failure. */
bd_spec *bd_spec_get(bd_engine *engine, const msgpack_object *object, bd_error *error);

/* The spec of a parameter that nobody defined. The engine holds it. */
bd_spec *bd_spec_default(bd_engine *engine, bd_error *error);

static inline bd_spec *bd_spec_hold(bd_spec *spec) {
    spec->holders++;
    return spec;
}

void bd_spec_release(bd_engine *engine, bd_spec *spec);

/* Frees it whoever holds it; for the engine's end. */
void bd_spec_free(bd_spec *spec);

/* A model's state from zeroed memory, and its end. */
void bd_spec_init_state(const bd_spec *spec, void *state);
void bd_spec_release_state(const bd_spec *spec, void *state);

/* Whether they differ at most in the order of keys and the types of numbers. */
bool bd_specs_alike(const bd_spec *a, const bd_spec *b);

void bd_spec_put(bd_writer *writer, const bd_spec *spec);

void bd_spec_save(bd_entry *entry, bd_codec *saver);
bool bd_spec_restore(bd_engine *engine, const bd_record *record, bd_error *error);

/* Reads the id of a stored spec. NULL, and a failed loader, where there is none. */
bd_spec *bd_spec_load_reference(bd_engine *engine, bd_codec *loader);

#endif
