/* Growing bytes. Running out of memory sticks, so a writer checks once, at the end. */
#ifndef BD_BASE_BUFFER_H
#define BD_BASE_BUFFER_H

#include "base/hints.h"

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

/* Start from {0}; release with bd_buffer_free(). */
typedef struct {
    char *data;
    size_t size, capacity;
    bool failed;
} bd_buffer;

/* For bd_buffer_reserve(). It goes by value, so that a local buffer can live in registers. */
bd_buffer bd_buffer_grown(bd_buffer buffer, size_t more) __attribute__((cold));

/* Makes room for so many more bytes. False, and `failed`, when memory runs out. */
static inline bool bd_buffer_reserve(bd_buffer *buffer, size_t more) {
    if (BD_LIKELY(more < buffer->capacity - buffer->size))
        return true;
    *buffer = bd_buffer_grown(*buffer, more);
    return more < buffer->capacity - buffer->size;
}

static inline bool bd_buffer_append(bd_buffer *buffer, const void *bytes, size_t size) {
    if (!bd_buffer_reserve(buffer, size))
        return false;
    if (size > 0)
        memcpy(buffer->data + buffer->size, bytes, size);
    buffer->size += size;
    return true;
}

/* Empties the buffer and keeps its memory. */
static inline void bd_buffer_clear(bd_buffer *buffer) {
    buffer->size = 0;
    buffer->failed = false;
}

void bd_buffer_free(bd_buffer *buffer);

#endif
