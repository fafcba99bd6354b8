#include "engine/idset.h"

#include <stdlib.h>
#include <string.h>

bool bd_idset_reserve(bd_idset *set, size_t bound) {
    size_t word_count = (bound + 63) / 64;
    if (word_count <= set->word_count)
        return true;
    uint64_t *words = realloc(set->words, word_count * sizeof *words);
    if (!words)
        return false;
    memset(words + set->word_count, 0, (word_count - set->word_count) * sizeof *words);
    set->words = words;
    set->word_count = word_count;
    return true;
}

void bd_idset_free(bd_idset *set) {
    free(set->words);
    *set = (bd_idset){0};
}

uint32_t bd_idset_take(bd_idset *set) {
    size_t word = set->cursor;
    while (set->words[word] == 0)
        word = word + 1 < set->word_count ? word + 1 : 0;
    uint32_t id = (uint32_t)(word * 64 + (size_t)__builtin_ctzll(set->words[word]));
    bd_idset_remove(set, id);
    set->cursor = set->count > 0 ? word : 0;
    return id;
}

void bd_idset_swap(bd_idset *a, bd_idset *b) {
    bd_idset kept = *a;
    *a = *b;
    *b = kept;
}
