/* One named parameter: a single allocation of this header, the name, the model's state and, for a model that
 * is refitted, its place in the schedule. */
#ifndef BD_ENGINE_PARAMETER_H
#define BD_ENGINE_PARAMETER_H

#include "engine/checks.h"
#include "engine/spec.h"

struct bd_parameter {
    bd_entry entry;
    bd_spec *spec;
    uint64_t n;
    double time_s;      /* of the newest reading; -inf before the first */
    double arrived_s;   /* when a reading last came; before the first, the creation */
    double trace_due_s; /* readings from this time on enter the history */
    bd_checks checks;
    float usual_gap_s; /* between arrivals */
    uint32_t firing;   /* one bit an alert */
    uint32_t audience; /* a cache, see feeds.h */
    uint16_t ring;     /* of the history, from 1; 0: none */
    uint8_t status;    /* as last published */
    bool misfit;
};

static inline bd_text bd_name(const bd_parameter *parameter) {
    return bd_entry_key(&parameter->entry);
}

static inline void *bd_state(const bd_parameter *parameter) {
    return bd_entry_extra(&parameter->entry);
}

/* Adds a parameter under a free, valid name, and holds the spec for it. NULL after a failure. */
bd_parameter *bd_parameter_create(bd_engine *engine, bd_text name, bd_spec *spec, bd_now now,
                                  bd_error *error);
void bd_parameter_delete(bd_engine *engine, bd_parameter *parameter, bd_now now);

/* Replaces it by one with this spec that has learned nothing. After a failure the old one stands. */
bool bd_parameter_reset(bd_engine *engine, bd_parameter *parameter, bd_spec *spec, bd_now now,
                        bd_error *error);

/* Changes the spec in place; the model must have seen no conflict. */
void bd_parameter_retune(bd_engine *engine, bd_parameter *parameter, bd_spec *spec, bd_now now);

/* NULL after failing with `unknown_name`. */
bd_parameter *bd_parameter_find(bd_engine *engine, bd_text name, bd_error *error);

void bd_parameter_save(bd_entry *entry, bd_codec *saver);
bool bd_parameter_restore(bd_engine *engine, const bd_record *record, bd_error *error);

/* Frees it without a word to anything else; for the engine's end. */
void bd_parameter_free(bd_engine *engine, bd_parameter *parameter);

#endif
