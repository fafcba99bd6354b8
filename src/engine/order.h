/* Parameters in name order: sorted blocks under a sorted directory. Creating a parameter only notes its id;
 * the sorting is done in slices, when a reader needs it. A turn can create more than a slice sorts, so while
 * a reader waits, each creation sorts some too; and a reader waits only once, not for what comes later. */
#ifndef BD_ENGINE_ORDER_H
#define BD_ENGINE_ORDER_H

#include "engine/parameter.h"

typedef struct bd_order_block bd_order_block;

/* Start from {0}; release with bd_order_free(). */
typedef struct {
    bd_order_block **blocks; /* none is empty */
    size_t block_count, block_capacity;
    bd_idset unsorted;
    uint64_t rounds; /* of sorting; one ends when none is left unsorted */
    bool awaited;    /* the end of this one is */
} bd_order;

/* Good until a parameter is added or removed. */
typedef struct {
    size_t block, index;
} bd_position;

bool bd_order_reserve(bd_order *order, size_t id_bound);
void bd_order_free(bd_order *order);

/* For a parameter that is in the table already. */
void bd_order_add(bd_order *order, const bd_table *parameters, const bd_parameter *parameter);
void bd_order_remove(bd_order *order, const bd_parameter *parameter);

/* For one that was just added in the place of another, which a reader under way must not miss. */
void bd_order_sort_now(bd_order *order, bd_parameter *parameter);

/* The value that `rounds` has once all the parameters that there are now are in order. */
static inline uint64_t bd_order_needed(const bd_order *order) {
    return order->rounds + (order->unsorted.count > 0);
}

/* Returns whether `rounds` has that value, after sorting a slice if need be. Sets the error if memory ran
 * out. */
bool bd_order_catch_up(bd_order *order, const bd_table *parameters, uint64_t needed, bd_error *error);

/* The position of the first name that is not before this one. */
bd_position bd_order_seek(const bd_order *order, bd_text name);

/* Returns the parameter at the position, and moves on. NULL at the end. */
bd_parameter *bd_order_next(const bd_order *order, bd_position *position);

#endif
