#include "models/refit/queue.h"

#include "base/budget.h"

#include <math.h>
#include <stdlib.h>

/* A quarter to spare makes both growing and sliding back to the front cost a constant for each value. */
bool bd_queue_grow(bd_queue *queue, size_t more) {
    size_t needed = queue->size + more;
    if (queue->capacity < needed + queue->size / 8) {
        size_t capacity = needed + queue->size / 4 + 8;
        capacity = capacity > queue->capacity ? capacity : queue->capacity;
        double *memory =
            bd_budget_grow(queue->memory, queue->capacity * sizeof *memory, capacity * sizeof *memory);
        if (!memory)
            return false;
        queue->memory = memory;
        queue->capacity = capacity;
    }
    if (queue->head > 0)
        memmove(queue->memory, queue->memory + queue->head, queue->size * sizeof(double));
    queue->head = 0;
    return true;
}

void bd_queue_append(bd_queue *queue, const void *values, size_t count) {
    memcpy(queue->memory + queue->head + queue->size, values, count * sizeof(double));
    queue->size += count;
}

/* Takes half of the room at the back, so that a run of insertions at the front seldom needs more. */
static void make_front_room(bd_queue *queue, size_t count) {
    size_t head = count + (queue->capacity - queue->size - count) / 2;
    memmove(queue->memory + head, queue->memory + queue->head, queue->size * sizeof(double));
    queue->head = head;
}

/* The shorter side gives way, or a history sent newest first would take quadratic time. */
void bd_queue_insert(bd_queue *queue, size_t at, const void *values, size_t count) {
    if (at < queue->size / 2) {
        if (queue->head < count)
            make_front_room(queue, count);
        queue->head -= count;
        double *front = queue->memory + queue->head;
        memmove(front, front + count, at * sizeof *front);
    } else {
        double *place = queue->memory + queue->head + at;
        memmove(place + count, place, (queue->size - at) * sizeof *place);
    }
    memcpy(queue->memory + queue->head + at, values, count * sizeof(double));
    queue->size += count;
}

void bd_queue_remove(bd_queue *queue, size_t at, size_t count) {
    double *place = queue->memory + queue->head + at;
    queue->size -= count;
    memmove(place, place + count, (queue->size - at) * sizeof *place);
}

bool bd_queue_copy(const bd_queue *queue, bd_queue *copy) {
    if (queue->size == 0)
        return true;
    if (!bd_queue_grow(copy, queue->size))
        return false;
    bd_queue_append(copy, bd_queue_front(queue), queue->size);
    return true;
}

void bd_queue_transfer(bd_queue *queue, size_t width, size_t most, bd_codec *codec) {
    size_t size = width * bd_codec_count(codec, queue->size / width, most);
    if (size == 0)
        return;
    if (!bd_codec_loading(codec)) {
        bd_codec_f64s(codec, bd_queue_front(queue), size);
    } else if (bd_codec_require(codec, size <= codec->left / sizeof(double) && bd_queue_grow(queue, size))) {
        bd_codec_f64s(codec, queue->memory, size);
        queue->size = size;
        for (size_t i = 0; i < size; i++)
            bd_codec_require(codec, isfinite(queue->memory[i]));
    }
}

void bd_queue_free(bd_queue *queue) {
    bd_budget_return(queue->capacity * sizeof *queue->memory);
    free(queue->memory);
    *queue = (bd_queue){0};
}
