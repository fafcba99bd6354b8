/* Entries by key and by dense id. Open addressing; the table owns no entry.
 *
 * Keys are hashed by XXH3, which is quick, but for which colliding names can be found without knowing the
 * seed. So a table that sees a pile-up which chance cannot explain turns to SipHash for good, under a random
 * key. */
#ifndef BD_ENGINE_TABLE_H
#define BD_ENGINE_TABLE_H

#include "base/text.h"
#include "engine/idset.h"

/* The first member of whatever a table holds. The key's bytes lie in the same allocation. */
typedef struct {
    uint32_t id;
    uint16_t key_offset, key_size;
} bd_entry;

typedef struct {
    uint64_t hash;
    bd_entry *entry;
} bd_slot;

typedef struct {
    bd_slot *slots;
    size_t slot_mask;
    bd_entry **by_id; /* NULL where an id is free */
    size_t count, id_bound, id_capacity;
    bd_idset free_ids;
    uint64_t quick_seed;
    unsigned char strong_key[16];
    bool is_strong;
} bd_table;

/* Puts the key behind a struct of `size` bytes that starts with an entry. Returns the memory; takes NULL. */
void *bd_entry_init(void *memory, size_t size, bd_text key);

/* The same in new, zeroed memory. Release with free(). */
void *bd_entry_new(size_t size, bd_text key);

static inline bd_text bd_entry_key(const bd_entry *entry) {
    return (bd_text){(const char *)entry + entry->key_offset, entry->key_size};
}

static inline size_t bd_round_to_word(size_t bytes) {
    return (bytes + 7) & ~(size_t)7;
}

/* What follows the key. */
static inline void *bd_entry_extra(const bd_entry *entry) {
    return (char *)entry + bd_round_to_word((size_t)entry->key_offset + entry->key_size);
}

bool bd_table_init(bd_table *table);
void bd_table_free(bd_table *table);

/* It holds until the next insertion. */
uint64_t bd_table_hash(const bd_table *table, bd_text key);

/* From a slot on: the first with this hash, or else an empty one. */
static inline const bd_slot *bd_table_probe(const bd_table *table, size_t from, uint64_t hash) {
    const bd_slot *slot = &table->slots[from & table->slot_mask];
    while (slot->hash != hash && slot->entry)
        slot = &table->slots[++from & table->slot_mask];
    return slot;
}

static inline void *bd_table_find(const bd_table *table, bd_text key) {
    uint64_t hash = bd_table_hash(table, key);
    const bd_slot *slot = bd_table_probe(table, hash, hash);
    while (slot->entry && !bd_text_equal(bd_entry_key(slot->entry), key))
        slot = bd_table_probe(table, (size_t)(slot - table->slots) + 1, hash);
    return slot->entry;
}

static inline void *bd_table_at(const bd_table *table, size_t id) {
    return id < table->id_bound ? table->by_id[id] : NULL;
}

/* An id that is free. */
uint32_t bd_table_next_id(bd_table *table);

/* Makes room for one more entry with this id, so that bd_table_insert() cannot fail. */
bool bd_table_reserve(bd_table *table, uint32_t id);

/* The entry's id and its key must be free. */
void bd_table_insert(bd_table *table, bd_entry *entry);
void bd_table_remove(bd_table *table, const bd_entry *entry);

#endif
