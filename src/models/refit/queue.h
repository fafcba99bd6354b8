/* A contiguous array of doubles, or of structs of them, that is cheap to change at either end. */
#ifndef BD_MODELS_REFIT_QUEUE_H
#define BD_MODELS_REFIT_QUEUE_H

#include "base/codec.h"

/* Start from {0}; release with bd_queue_free(). All sizes count doubles. */
typedef struct {
    double *memory;
    size_t head, size, capacity;
} bd_queue;

/* How many doubles make one of a type. */
#define BD_WIDTH(type) (sizeof(type) / sizeof(double))

static inline void *bd_queue_front(const bd_queue *queue) {
    return queue->memory ? queue->memory + queue->head : NULL;
}

bool bd_queue_grow(bd_queue *queue, size_t more);

/* Makes room for so many more. False, with nothing changed: out of memory. */
static inline bool bd_queue_reserve(bd_queue *queue, size_t more) {
    return queue->head + queue->size + more <= queue->capacity || bd_queue_grow(queue, more);
}

/* These two fill reserved room, so one reservation can serve many of them. */
static inline void bd_queue_push(bd_queue *queue, double value) {
    queue->memory[queue->head + queue->size++] = value;
}

void bd_queue_append(bd_queue *queue, const void *values, size_t count);

/* Needs reserved room too, and ends the reservation: what was left of it may move to the front. */
void bd_queue_insert(bd_queue *queue, size_t at, const void *values, size_t count);

static inline void bd_queue_drop_front(bd_queue *queue, size_t count) {
    queue->head += count;
    queue->size -= count;
}

void bd_queue_remove(bd_queue *queue, size_t at, size_t count);

/* Into an empty queue. False: out of memory. */
bool bd_queue_copy(const bd_queue *queue, bd_queue *copy);

/* A load yields at most `most` whole items of `width` finite doubles, or fails. */
void bd_queue_transfer(bd_queue *queue, size_t width, size_t most, bd_codec *codec);

void bd_queue_free(bd_queue *queue);

#endif
