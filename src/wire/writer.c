#include "wire/writer.h"

#include "wire/pack.h"

#include <assert.h>
#include <endian.h>

/* The widest headers, since the count is filled in afterwards. */
enum { ARRAY32 = 0xdd, MAP32 = 0xdf };

void bd_writer_clear(bd_writer *writer) {
    bd_buffer_clear(&writer->bytes);
    writer->depth = 0;
}

void bd_writer_free(bd_writer *writer) {
    bd_buffer_free(&writer->bytes);
    writer->depth = 0;
}

/* Counts one more entry and returns where its value goes. */
static bd_buffer *entry(bd_writer *writer, const char *key) {
    if (writer->depth > 0)
        writer->open[writer->depth - 1].count++;
    if (key)
        bd_pack_text(&writer->bytes, bd_text_of(key));
    return &writer->bytes;
}

static void open_container(bd_writer *writer, const char *key, uint8_t type) {
    assert(writer->depth < sizeof writer->open / sizeof *writer->open);
    bd_buffer *bytes = entry(writer, key);
    writer->open[writer->depth].header = bytes->size;
    writer->open[writer->depth++].count = 0;
    uint8_t header[1 + sizeof(uint32_t)] = {type};
    bd_buffer_append(bytes, header, sizeof header);
}

void bd_put_map(bd_writer *writer, const char *key) {
    open_container(writer, key, MAP32);
}

void bd_put_array(bd_writer *writer, const char *key) {
    open_container(writer, key, ARRAY32);
}

void bd_put_end(bd_writer *writer) {
    assert(writer->depth > 0);
    writer->depth--;
    uint32_t count = htobe32(writer->open[writer->depth].count);
    if (!writer->bytes.failed)
        memcpy(writer->bytes.data + writer->open[writer->depth].header + 1, &count, sizeof count);
}

void bd_put_nil(bd_writer *writer, const char *key) {
    bd_pack_nil(entry(writer, key));
}

void bd_put_bool(bd_writer *writer, const char *key, bool value) {
    (value ? bd_pack_true : bd_pack_false)(entry(writer, key));
}

void bd_put_integer(bd_writer *writer, const char *key, int64_t value) {
    bd_pack_int64(entry(writer, key), value);
}

void bd_put_number(bd_writer *writer, const char *key, double value) {
    bd_pack_double(entry(writer, key), value);
}

void bd_put_numbers(bd_writer *writer, const char *key, const double *values, size_t count) {
    bd_pack_numbers(entry(writer, key), values, count);
}

void bd_put_string(bd_writer *writer, const char *key, const char *value) {
    bd_put_text(writer, key, bd_text_of(value));
}

void bd_put_text(bd_writer *writer, const char *key, bd_text value) {
    bd_pack_text(entry(writer, key), value);
}

static int append_packed(void *buffer, const char *bytes, size_t size) {
    return bd_buffer_append(buffer, bytes, size) ? 0 : -1;
}

void bd_put_object(bd_writer *writer, const char *key, const msgpack_object *value) {
    msgpack_packer packer;
    msgpack_packer_init(&packer, entry(writer, key), append_packed);
    msgpack_pack_object(&packer, *value);
}

void bd_put_packed(bd_writer *writer, const char *key, const void *packed, size_t size) {
    bd_buffer_append(entry(writer, key), packed, size);
}
