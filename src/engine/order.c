#include "engine/order.h"

#include <stdlib.h>

enum { BLOCK_SIZE = 254, SLICE = 128 };

/* Over one, so that a reader waits for fewer creations than there were names to sort. */
enum { SORTED_PER_CREATION = 4 };

struct bd_order_block {
    size_t count;
    bd_parameter *parameters[BLOCK_SIZE];
};

bool bd_order_reserve(bd_order *order, size_t id_bound) {
    return bd_idset_reserve(&order->unsorted, id_bound);
}

void bd_order_free(bd_order *order) {
    for (size_t i = 0; i < order->block_count; i++)
        free(order->blocks[i]);
    free(order->blocks);
    bd_idset_free(&order->unsorted);
}

/* The index may be its block's count: the name then lies between that block and the next. */
bd_position bd_order_seek(const bd_order *order, bd_text name) {
    bd_position position = {0};
    if (order->block_count == 0)
        return position;
    for (size_t end = order->block_count; end - position.block > 1;) {
        size_t middle = (position.block + end) / 2;
        if (bd_text_compare(bd_name(order->blocks[middle]->parameters[0]), name) <= 0)
            position.block = middle;
        else
            end = middle;
    }
    const bd_order_block *block = order->blocks[position.block];
    for (size_t end = block->count; position.index < end;) {
        size_t middle = (position.index + end) / 2;
        if (bd_text_compare(bd_name(block->parameters[middle]), name) < 0)
            position.index = middle + 1;
        else
            end = middle;
    }
    return position;
}

bd_parameter *bd_order_next(const bd_order *order, bd_position *position) {
    if (position->block < order->block_count && position->index == order->blocks[position->block]->count)
        *position = (bd_position){position->block + 1, 0};
    if (position->block == order->block_count)
        return NULL;
    return order->blocks[position->block]->parameters[position->index++];
}

static bd_order_block *insert_block(bd_order *order, size_t at) {
    if (order->block_count == order->block_capacity) {
        size_t capacity = 2 * order->block_capacity + 16;
        bd_order_block **blocks = realloc(order->blocks, capacity * sizeof(bd_order_block *));
        if (!blocks)
            return NULL;
        order->blocks = blocks;
        order->block_capacity = capacity;
    }
    bd_order_block *block = calloc(1, sizeof *block);
    if (!block)
        return NULL;
    memmove(order->blocks + at + 1, order->blocks + at,
            (order->block_count++ - at) * sizeof(bd_order_block *));
    return order->blocks[at] = block;
}

static bool insert(bd_order *order, bd_parameter *parameter) {
    bd_position position = bd_order_seek(order, bd_name(parameter));
    bd_order_block *block = order->block_count ? order->blocks[position.block] : insert_block(order, 0);
    if (!block)
        return false;
    if (block->count == BLOCK_SIZE) {
        bd_order_block *upper = insert_block(order, position.block + 1);
        if (!upper)
            return false;
        block->count = upper->count = BLOCK_SIZE / 2;
        memcpy(upper->parameters, block->parameters + block->count, upper->count * sizeof(bd_parameter *));
        if (position.index > block->count) {
            position.index -= block->count;
            block = upper;
        }
    }
    bd_parameter **slot = block->parameters + position.index;
    memmove(slot + 1, slot, (block->count++ - position.index) * sizeof(bd_parameter *));
    *slot = parameter;
    return true;
}

/* On behalf of a reader. Returns false if memory ran out. */
static bool sort_in(bd_order *order, const bd_table *parameters, size_t most) {
    for (size_t i = 0; i < most && order->unsorted.count > 0; i++) {
        uint32_t id = bd_idset_take(&order->unsorted);
        if (!insert(order, bd_table_at(parameters, id))) {
            bd_idset_add(&order->unsorted, id);
            return false;
        }
    }
    order->awaited = order->unsorted.count > 0;
    order->rounds += !order->awaited;
    return true;
}

void bd_order_add(bd_order *order, const bd_table *parameters, const bd_parameter *parameter) {
    bd_idset_add(&order->unsorted, parameter->entry.id);
    if (order->awaited) /* a lack of memory is left for the reader to meet */
        sort_in(order, parameters, SORTED_PER_CREATION);
}

void bd_order_sort_now(bd_order *order, bd_parameter *parameter) {
    if (bd_idset_has(&order->unsorted, parameter->entry.id) && insert(order, parameter))
        bd_idset_remove(&order->unsorted, parameter->entry.id);
}

void bd_order_remove(bd_order *order, const bd_parameter *parameter) {
    if (bd_idset_remove(&order->unsorted, parameter->entry.id))
        return;
    bd_position position = bd_order_seek(order, bd_name(parameter));
    bd_order_block **block = order->blocks + position.block;
    bd_parameter **slot = (*block)->parameters + position.index;
    memmove(slot, slot + 1, (--(*block)->count - position.index) * sizeof(bd_parameter *));
    if ((*block)->count > 0)
        return;
    free(*block);
    memmove(block, block + 1, (--order->block_count - position.block) * sizeof(bd_order_block *));
}

bool bd_order_catch_up(bd_order *order, const bd_table *parameters, uint64_t needed, bd_error *error) {
    if (order->rounds < needed && !sort_in(order, parameters, SLICE))
        return bd_fail_memory(error);
    return order->rounds >= needed;
}
