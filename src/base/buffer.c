#include "base/buffer.h"

#include <stdint.h>
#include <stdlib.h>

enum { FIRST_CAPACITY = 256 };

bd_buffer bd_buffer_grown(bd_buffer buffer, size_t more) {
    size_t needed = buffer.size + more + 1;
    size_t capacity = buffer.capacity ? 2 * buffer.capacity : FIRST_CAPACITY;
    if (capacity < needed)
        capacity = needed;
    char *data = more < SIZE_MAX / 4 ? realloc(buffer.data, capacity) : NULL;
    if (data) {
        buffer.data = data;
        buffer.capacity = capacity;
    } else {
        buffer.failed = true;
    }
    return buffer;
}

void bd_buffer_free(bd_buffer *buffer) {
    free(buffer->data);
    *buffer = (bd_buffer){0};
}
