/* msgpack-c's packer, made to write straight into a bd_buffer: bd_pack_double(buffer, x) and so on. */
#ifndef BD_WIRE_PACK_H
#define BD_WIRE_PACK_H

#include "base/buffer.h"
#include "base/text.h"

#include <msgpack.h>

#define msgpack_pack_inline_func(name) static inline int bd_pack##name
#define msgpack_pack_inline_func_cint(name) static inline int bd_pack##name
#define msgpack_pack_inline_func_fixint(name) static inline int bd_pack_fix##name
#define msgpack_pack_user bd_buffer *
#define msgpack_pack_append_buffer(buffer, bytes, size) return bd_buffer_append(buffer, bytes, size) ? 0 : -1
#include <msgpack/pack_template.h>

static inline void bd_pack_text(bd_buffer *buffer, bd_text text) {
    bd_pack_str(buffer, text.size);
    bd_buffer_append(buffer, text.data, text.size);
}

static inline void bd_pack_numbers(bd_buffer *buffer, const double *values, size_t count) {
    bd_pack_array(buffer, count);
    for (size_t i = 0; i < count; i++)
        bd_pack_double(buffer, values[i]);
}

#endif
