#include "engine/table.h"

#include "base/hints.h"
#include "engine/pool.h"

#include <sodium.h>
#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { FIRST_SLOTS = 64, FIRST_IDS = 64 };

/* Slots between an entry and its home. At the fullest, chance puts under one entry in 10^12 so far. */
enum { PILE_UP = 256 };

void *bd_entry_init(void *memory, size_t size, bd_text key) {
    bd_entry *entry = memory;
    if (!entry)
        return NULL;
    entry->key_offset = (uint16_t)size;
    entry->key_size = (uint16_t)key.size;
    if (key.size > 0)
        memcpy((char *)entry + size, key.data, key.size);
    return entry;
}

void *bd_entry_new(size_t size, bd_text key) {
    return bd_entry_init(calloc(1, size + key.size), size, key);
}

bool bd_table_init(bd_table *table) {
    *table = (bd_table){.slots = calloc(FIRST_SLOTS, sizeof *table->slots), .slot_mask = FIRST_SLOTS - 1};
    randombytes_buf(&table->quick_seed, sizeof table->quick_seed);
    randombytes_buf(table->strong_key, sizeof table->strong_key);
    return table->slots;
}

void bd_table_free(bd_table *table) {
    free(table->slots);
    free(table->by_id);
    bd_idset_free(&table->free_ids);
}

static BD_NOINLINE uint64_t strong_hash(const bd_table *table, bd_text key) {
    uint64_t hash;
    crypto_shorthash((unsigned char *)&hash, (const unsigned char *)(key.data ? key.data : ""), key.size,
                     table->strong_key);
    return hash;
}

uint64_t bd_table_hash(const bd_table *table, bd_text key) {
    return table->is_strong ? strong_hash(table, key)
                            : XXH3_64bits_withSeed(key.data, key.size, table->quick_seed);
}

uint32_t bd_table_next_id(bd_table *table) {
    if (table->free_ids.count == 0)
        return (uint32_t)table->id_bound;
    uint32_t id = bd_idset_take(&table->free_ids);
    bd_idset_add(&table->free_ids, id);
    return id;
}

/* Returns how far from its home the slot went. */
static size_t place(bd_slot *slots, size_t mask, bd_slot slot) {
    size_t distance = 0;
    while (slots[(slot.hash + distance) & mask].entry)
        distance++;
    slots[(slot.hash + distance) & mask] = slot;
    return distance;
}

static size_t place_entry(bd_table *table, bd_entry *entry) {
    return place(table->slots, table->slot_mask, (bd_slot){bd_table_hash(table, bd_entry_key(entry)), entry});
}

static BD_COLD void turn_strong(bd_table *table) {
    table->is_strong = true;
    memset(table->slots, 0, (table->slot_mask + 1) * sizeof *table->slots);
    for (size_t id = 0; id < table->id_bound; id++)
        if (table->by_id[id])
            place_entry(table, table->by_id[id]);
}

static bool grow_slots(bd_table *table) {
    size_t mask = 2 * table->slot_mask + 1;
    bd_slot *slots = bd_huge_calloc((mask + 1) * sizeof *slots);
    if (!slots)
        return false;
    for (size_t i = 0; i <= table->slot_mask; i++)
        if (table->slots[i].entry)
            place(slots, mask, table->slots[i]);
    free(table->slots);
    table->slots = slots;
    table->slot_mask = mask;
    return true;
}

static bool grow_ids(bd_table *table, uint32_t id) {
    size_t capacity = table->id_capacity ? table->id_capacity : FIRST_IDS;
    while (capacity <= id)
        capacity *= 2;
    bd_entry **by_id = realloc(table->by_id, capacity * sizeof(bd_entry *));
    if (!by_id)
        return false;
    table->by_id = by_id;
    if (!bd_idset_reserve(&table->free_ids, capacity))
        return false;
    table->id_capacity = capacity;
    return true;
}

bool bd_table_reserve(bd_table *table, uint32_t id) {
    bool crowded = table->count >= table->slot_mask / 8 * 5;
    return (!crowded || grow_slots(table)) && (id < table->id_capacity || grow_ids(table, id));
}

void bd_table_insert(bd_table *table, bd_entry *entry) {
    for (; table->id_bound <= entry->id; table->id_bound++) {
        table->by_id[table->id_bound] = NULL;
        bd_idset_add(&table->free_ids, (uint32_t)table->id_bound);
    }
    bd_idset_remove(&table->free_ids, entry->id);
    table->by_id[entry->id] = entry;
    table->count++;
    if (place_entry(table, entry) > PILE_UP && !table->is_strong)
        turn_strong(table);
}

/* Shifts later slots back over the hole, so that no search needs tombstones (Knuth 6.4, algorithm R). */
void bd_table_remove(bd_table *table, const bd_entry *entry) {
    size_t mask = table->slot_mask;
    size_t hole = bd_table_hash(table, bd_entry_key(entry)) & mask;
    while (table->slots[hole].entry != entry)
        hole = (hole + 1) & mask;
    for (size_t at = (hole + 1) & mask; table->slots[at].entry; at = (at + 1) & mask) {
        if (((at - table->slots[at].hash) & mask) >= ((at - hole) & mask)) {
            table->slots[hole] = table->slots[at];
            hole = at;
        }
    }
    table->slots[hole] = (bd_slot){0};
    table->by_id[entry->id] = NULL;
    bd_idset_add(&table->free_ids, entry->id);
    table->count--;
}
