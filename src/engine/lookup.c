#include "engine/lookup.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { CACHE_LINE = 64, PARAMETER_LINES = 3, FEW_NAMES = BD_MEMO_SIZE / 4 };

/* With few names, the cost is the keyed hash. Names chosen to collide in the memo only fall back on that. */
static bd_entry *find_remembered(const bd_table *table, bd_memo *memo, bd_text name) {
    uint32_t *id = &memo->ids[XXH3_64bits(name.data, name.size) % BD_MEMO_SIZE];
    bd_entry *entry = bd_table_at(table, *id);
    if (entry && bd_text_equal(bd_entry_key(entry), name))
        return entry;
    entry = bd_table_find(table, name);
    if (entry)
        *id = entry->id;
    return entry;
}

/* With many, it is two misses a name in the cache and the TLB. Those overlap only when begun back to back. */
static void find_prefetched(const bd_table *table, const bd_row *rows, size_t count, bd_entry **found) {
    uint64_t hashes[BD_LOOKUP_GROUP];
    for (size_t i = 0; i < count; i++)
        hashes[i] = bd_table_hash(table, rows[i].name);
    for (size_t i = 0; i < count; i++)
        __builtin_prefetch(&table->slots[hashes[i] & table->slot_mask]);
    for (size_t i = 0; i < count; i++)
        found[i] = bd_table_probe(table, hashes[i], hashes[i])->entry;
    for (size_t i = 0; i < count; i++)
        for (size_t line = 0; line < PARAMETER_LINES; line++)
            __builtin_prefetch(found[i] ? (const char *)found[i] + line * CACHE_LINE : NULL, 1);
    for (size_t i = 0; i < count; i++)
        if (found[i] && !bd_text_equal(bd_entry_key(found[i]), rows[i].name))
            found[i] = bd_table_find_hashed(table, rows[i].name, hashes[i]);
}

void bd_lookup(const bd_table *table, bd_memo *memo, const bd_row *rows, size_t count, bd_entry **found) {
    if (table->count > FEW_NAMES) {
        find_prefetched(table, rows, count, found);
        return;
    }
    for (size_t i = 0; i < count; i++)
        found[i] = find_remembered(table, memo, rows[i].name);
}
