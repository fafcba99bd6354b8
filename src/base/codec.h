/* Stored state, field by field, as little-endian IEEE bits.
 *
 * The same calls save and load, so a type lists its fields once and the two directions cannot disagree.
 * A failed load sticks and yields zeros. Loaded bytes are untrusted: pass every count, index and enum
 * through bd_codec_count(), and every other invariant through bd_codec_require(). */
#ifndef BD_BASE_CODEC_H
#define BD_BASE_CODEC_H

#include "base/buffer.h"
#include "base/text.h"

#include <stdint.h>

typedef struct {
    bd_buffer *out; /* NULL while loading */
    const char *next;
    size_t left;
    bool failed;
} bd_codec;

static inline bd_codec bd_codec_saver(bd_buffer *out) {
    return (bd_codec){.out = out};
}

static inline bd_codec bd_codec_loader(const void *bytes, size_t size) {
    return (bd_codec){.next = bytes, .left = size};
}

static inline bool bd_codec_loading(const bd_codec *codec) {
    return !codec->out;
}

/* Fails a load unless the condition holds. Returns whether all is well so far. */
static inline bool bd_codec_require(bd_codec *codec, bool condition) {
    codec->failed |= bd_codec_loading(codec) && !condition;
    return !codec->failed;
}

static inline void bd_codec_bytes(bd_codec *codec, void *bytes, size_t size) {
    if (codec->out) {
        bd_buffer_append(codec->out, bytes, size);
    } else if (bd_codec_require(codec, size <= codec->left)) {
        memcpy(bytes, codec->next, size);
        codec->next += size;
        codec->left -= size;
    } else {
        memset(bytes, 0, size);
    }
}

/* So many numbers of `width` bytes each. */
static inline void bd_codec_words(bd_codec *codec, void *words, size_t width, size_t count) {
#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
    if (count > 0)
        bd_codec_bytes(codec, words, width * count);
#else
    for (size_t word = 0; word < count; word++)
        for (size_t byte = width; byte-- > 0;)
            bd_codec_bytes(codec, (char *)words + word * width + byte, 1);
#endif
}

static inline void bd_codec_u8(bd_codec *codec, uint8_t *value) {
    bd_codec_words(codec, value, sizeof *value, 1);
}

static inline void bd_codec_u16(bd_codec *codec, uint16_t *value) {
    bd_codec_words(codec, value, sizeof *value, 1);
}

static inline void bd_codec_u32(bd_codec *codec, uint32_t *value) {
    bd_codec_words(codec, value, sizeof *value, 1);
}

static inline void bd_codec_u64(bd_codec *codec, uint64_t *value) {
    bd_codec_words(codec, value, sizeof *value, 1);
}

static inline void bd_codec_i64(bd_codec *codec, int64_t *value) {
    bd_codec_words(codec, value, sizeof *value, 1);
}

static inline void bd_codec_f32(bd_codec *codec, float *value) {
    bd_codec_words(codec, value, sizeof *value, 1);
}

static inline void bd_codec_f64(bd_codec *codec, double *value) {
    bd_codec_words(codec, value, sizeof *value, 1);
}

static inline void bd_codec_f64s(bd_codec *codec, double *values, size_t count) {
    bd_codec_words(codec, values, sizeof *values, count);
}

static inline void bd_codec_bool(bd_codec *codec, bool *value) {
    uint8_t byte = *value;
    bd_codec_u8(codec, &byte);
    *value = bd_codec_require(codec, byte <= 1) && byte;
}

/* Returns the count saved or loaded; a load of more than `most` fails and returns 0. */
static inline uint32_t bd_codec_count(bd_codec *codec, size_t count, size_t most) {
    uint32_t stored = (uint32_t)count;
    bd_codec_u32(codec, &stored);
    return bd_codec_require(codec, stored <= most) ? stored : 0;
}

/* At most 65,535 bytes. A loaded text points into the loader's bytes. */
static inline void bd_codec_text(bd_codec *codec, bd_text *text) {
    uint16_t size = (uint16_t)text->size;
    bd_codec_u16(codec, &size);
    if (codec->out) {
        bd_buffer_append(codec->out, text->data, size);
        return;
    }
    *text = (bd_text){codec->next, bd_codec_require(codec, size <= codec->left) ? size : 0};
    codec->next += text->size;
    codec->left -= text->size;
}

#endif
