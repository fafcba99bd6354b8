#include "engine/pool.h"

#include <sanitizer/asan_interface.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* Chunks span several huge pages, since aligning each wastes up to one of address space. */
enum { HUGE_PAGE = 2 << 20, FIRST_CHUNK = 1 << 20, CHUNK = 4 * HUGE_PAGE };

static void *huge_malloc(size_t bytes) {
    if (bytes < HUGE_PAGE)
        return malloc(bytes);
    void *memory = NULL;
    if (posix_memalign(&memory, HUGE_PAGE, bytes) == 0)
        madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
}

void *bd_huge_calloc(size_t bytes) {
    void *memory = huge_malloc(bytes);
    return memory ? memset(memory, 0, bytes) : NULL;
}

static void push(void **list, void *block) {
    *(void **)block = *list;
    *list = block;
}

static bool add_chunk(bd_pool *pool) {
    size_t bytes = pool->chunks ? CHUNK : FIRST_CHUNK;
    char *chunk = huge_malloc(bytes);
    if (!chunk)
        return false;
    push(&pool->chunks, chunk);
    pool->unused = chunk + BD_POOL_GRAIN;
    pool->unused_bytes = bytes - BD_POOL_GRAIN;
    ASAN_POISON_MEMORY_REGION(pool->unused, pool->unused_bytes);
    return true;
}

static size_t size_class(size_t size) {
    return (size - 1) / BD_POOL_GRAIN;
}

static void *take_unused(bd_pool *pool, size_t bytes) {
    if (pool->unused_bytes < bytes && !add_chunk(pool))
        return NULL;
    pool->unused += bytes;
    pool->unused_bytes -= bytes;
    return pool->unused - bytes;
}

void *bd_pool_take(bd_pool *pool, size_t size) {
    if (size > BD_POOL_LARGEST)
        return calloc(1, size);
    void **given_back = &pool->given_back[size_class(size)];
    void *reused = *given_back;
    void *block = reused ? reused : take_unused(pool, (size_class(size) + 1) * BD_POOL_GRAIN);
    if (!block)
        return NULL;
    ASAN_UNPOISON_MEMORY_REGION(block, size);
    if (reused)
        *given_back = *(void **)reused;
    return memset(block, 0, size);
}

void bd_pool_give(bd_pool *pool, void *block, size_t size) {
    if (size > BD_POOL_LARGEST) {
        free(block);
        return;
    }
    push(&pool->given_back[size_class(size)], block);
    ASAN_POISON_MEMORY_REGION(block, size);
}

void bd_pool_free(bd_pool *pool) {
    while (pool->chunks) {
        void *chunk = pool->chunks;
        pool->chunks = *(void **)chunk;
        free(chunk);
    }
}
