#include "engine/lookup.h"

/* A search seldom goes further from its first slot, but so far is often the next cache line. */
enum { USUAL_PROBES = 3 };

void bd_lookup_begin(bd_lookup *lookup, const bd_table *table, const bd_row *rows, size_t count) {
    lookup->table = table;
    lookup->count = count;
    uint64_t hashes[BD_LOOKUP_GROUP];
    for (size_t i = 0; i < count; i++) {
        hashes[i] = bd_table_hash(table, rows[i].name);
        __builtin_prefetch(&table->slots[hashes[i] & table->slot_mask]);
        __builtin_prefetch(&table->slots[(hashes[i] + USUAL_PROBES) & table->slot_mask]);
    }
    for (size_t i = 0; i < count; i++) {
        lookup->guesses[i] = bd_table_probe(table, hashes[i], hashes[i])->entry;
        if (i < BD_LOOKUP_AHEAD)
            bd_prefetch_parameter(lookup->guesses[i]);
    }
}
