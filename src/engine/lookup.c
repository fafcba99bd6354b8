#include "engine/lookup.h"

enum { CACHE_LINE = 64, PARAMETER_LINES = 3 };

/* With many names, each costs two misses in the cache and the TLB. Those overlap only when begun back to
 * back. */
void bd_lookup(const bd_table *table, const bd_row *rows, size_t count, bd_entry **found) {
    uint64_t hashes[BD_LOOKUP_GROUP];
    for (size_t i = 0; i < count; i++) {
        hashes[i] = bd_table_hash(table, rows[i].name);
        __builtin_prefetch(&table->slots[hashes[i] & table->slot_mask]);
    }
    for (size_t i = 0; i < count; i++) {
        found[i] = bd_table_probe(table, hashes[i], hashes[i])->entry;
        for (size_t line = 0; line < PARAMETER_LINES; line++)
            __builtin_prefetch(found[i] ? (const char *)found[i] + line * CACHE_LINE : NULL, 1);
    }
    for (size_t i = 0; i < count; i++)
        if (found[i] && !bd_text_equal(bd_entry_key(found[i]), rows[i].name))
            found[i] = bd_table_find_hashed(table, rows[i].name, hashes[i]);
}
