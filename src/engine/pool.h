/* Memory for a great many small parameters. It comes in huge pages: with a million names in ordinary ones,
 * page faults and TLB misses cost more than the readings themselves. */
#ifndef BD_ENGINE_POOL_H
#define BD_ENGINE_POOL_H

#include <stddef.h>

enum { BD_POOL_GRAIN = 8, BD_POOL_LARGEST = 1024 };

/* Start from {0}; release with bd_pool_free(). */
typedef struct {
    void *chunks;                                      /* a list, through their first words */
    void *given_back[BD_POOL_LARGEST / BD_POOL_GRAIN]; /* the same for each size of block */
    char *unused;
    size_t unused_bytes;
} bd_pool;

/* Zeroed memory, or NULL. Give it back with the same size. */
void *bd_pool_take(bd_pool *pool, size_t size);
void bd_pool_give(bd_pool *pool, void *block, size_t size);
void bd_pool_free(bd_pool *pool);

/* As calloc, for a large array that is read at random. */
void *bd_huge_calloc(size_t bytes);

#endif
