#include "base/budget.h"

#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>

static atomic_size_t taken;
static atomic_size_t limit = SIZE_MAX;

void bd_budget_limit(size_t bytes) {
    limit = bytes;
}

bool bd_budget_admits(size_t bytes) {
    return taken + bytes <= limit / 4 * 3;
}

void bd_budget_take(size_t bytes) {
    taken += bytes;
}

void bd_budget_return(size_t bytes) {
    taken -= bytes;
}

void *bd_budget_grow(void *memory, size_t old_bytes, size_t bytes) {
    size_t more = bytes - old_bytes;
    void *grown = more == 0 || taken + more <= limit ? realloc(memory, bytes) : NULL;
    if (grown)
        bd_budget_take(more);
    return grown;
}
