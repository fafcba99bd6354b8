/* Finds the parameters of many rows, which is quicker than one by one. With many names, each costs a miss in
 * the cache for its slot and others for its parameter; here those overlap with each other and with work. */
#ifndef BD_ENGINE_LOOKUP_H
#define BD_ENGINE_LOOKUP_H

#include "base/hints.h"
#include "engine/table.h"
#include "wire/batch.h"

enum {
    BD_LOOKUP_GROUP = 256,
    BD_LOOKUP_AHEAD = 16, /* rows; applying so many outlasts a miss */
};

typedef struct {
    const bd_table *table;
    size_t count;
    bd_entry *guesses[BD_LOOKUP_GROUP]; /* by hash alone */
} bd_lookup;

/* For at most BD_LOOKUP_GROUP rows. It holds while none of the entries that the table has now is removed. */
void bd_lookup_begin(bd_lookup *lookup, const bd_table *table, const bd_row *rows, size_t count);

static inline void bd_prefetch_parameter(const bd_entry *entry) {
    enum { CACHE_LINE = 64, LINES = 3 };
    for (size_t line = 0; entry && line < LINES; line++)
        __builtin_prefetch((const char *)entry + line * CACHE_LINE, 1);
}

/* Call it for each row in turn. A name that was unknown at the beginning may give NULL. */
static inline bd_entry *bd_lookup_row(const bd_lookup *lookup, size_t index, bd_text name) {
    if (index + BD_LOOKUP_AHEAD < lookup->count)
        bd_prefetch_parameter(lookup->guesses[index + BD_LOOKUP_AHEAD]);
    bd_entry *guess = lookup->guesses[index];
    if (BD_UNLIKELY(guess && !bd_text_equal(bd_entry_key(guess), name)))
        return bd_table_find(lookup->table, name);
    return guess;
}

#endif
