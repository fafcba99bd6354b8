/* Writes msgpack without counting ahead. Every bd_put_ call takes the key that its value goes under:
 * NULL inside an array, and for the outermost value. Check `bytes.failed` once, at the end. */
#ifndef BD_WIRE_WRITER_H
#define BD_WIRE_WRITER_H

#include "base/buffer.h"
#include "base/text.h"

#include <msgpack.h>

enum { BD_MAX_NESTING = 16 };

/* Start from {0}; release with bd_writer_free(). */
typedef struct {
    bd_buffer bytes;
    size_t depth;
    struct {
        size_t header; /* offset in bytes */
        uint32_t count;
    } open[BD_MAX_NESTING + 4]; /* a reply wraps what a request nested */
} bd_writer;

/* Empties the writer and keeps its memory. */
void bd_writer_clear(bd_writer *writer);
void bd_writer_free(bd_writer *writer);

/* Each is closed by bd_put_end(). */
void bd_put_map(bd_writer *writer, const char *key);
void bd_put_array(bd_writer *writer, const char *key);
void bd_put_end(bd_writer *writer);

void bd_put_nil(bd_writer *writer, const char *key);
void bd_put_bool(bd_writer *writer, const char *key, bool value);
void bd_put_integer(bd_writer *writer, const char *key, int64_t value);
void bd_put_number(bd_writer *writer, const char *key, double value);
void bd_put_numbers(bd_writer *writer, const char *key, const double *values, size_t count);
void bd_put_string(bd_writer *writer, const char *key, const char *value);
void bd_put_text(bd_writer *writer, const char *key, bd_text value);
void bd_put_object(bd_writer *writer, const char *key, const msgpack_object *value);

/* One value that is msgpack already. */
void bd_put_packed(bd_writer *writer, const char *key, const void *packed, size_t size);

#endif
