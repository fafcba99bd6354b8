/* A set of record ids, as a bitmap. Once there is room for an id, adding it cannot fail. */
#ifndef BD_ENGINE_IDSET_H
#define BD_ENGINE_IDSET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Start from {0}; release with bd_idset_free(). */
typedef struct {
    uint64_t *words;
    size_t word_count, count;
    size_t cursor; /* the word where bd_idset_take() looks first */
} bd_idset;

/* Makes room for every id below the bound. */
bool bd_idset_reserve(bd_idset *set, size_t bound);
void bd_idset_free(bd_idset *set);

static inline bool bd_idset_has(const bd_idset *set, uint32_t id) {
    return set->words[id / 64] >> id % 64 & 1;
}

static inline void bd_idset_add(bd_idset *set, uint32_t id) {
    set->count += !bd_idset_has(set, id);
    set->words[id / 64] |= UINT64_C(1) << id % 64;
}

/* Returns whether it was there. */
static inline bool bd_idset_remove(bd_idset *set, uint32_t id) {
    bool had = bd_idset_has(set, id);
    set->count -= had;
    set->words[id / 64] &= ~(UINT64_C(1) << id % 64);
    return had;
}

/* Removes and returns the next id, in rising order and then round again. The set must not be empty. */
uint32_t bd_idset_take(bd_idset *set);

void bd_idset_swap(bd_idset *a, bd_idset *b);

#endif
