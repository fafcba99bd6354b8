#include "bayesctl/files/jsonl.h"

enum {
    MAX_KEY_BYTES = 1024, /* with its parents */
    NUMBER_BYTES = 40,
};

static bool find_column(jsonl_reader *reader, size_t *column, bd_error *error) {
    const json_t *known = json_object_getn(reader->columns, reader->key.data, reader->key.size);
    *column = known ? (size_t)json_integer_value(known) : json_object_size(reader->columns);
    if (known)
        return true;
    if (*column == MAX_COLUMNS)
        return bd_fail(error, BD_LIMIT, "the file has more keys than the limit of %d", MAX_COLUMNS);
    return json_object_setn_new(reader->columns, reader->key.data, reader->key.size,
                                json_integer((json_int_t)*column)) == 0 ||
           bd_fail_memory(error);
}

static bd_text cell_text(jsonl_reader *reader, const msgpack_object *value) {
    if (value->type == MSGPACK_OBJECT_STR)
        return without_padding(bd_object_text(value));
    size_t start = reader->numbers.size;
    if (value->type != MSGPACK_OBJECT_NIL)
        bd_append_json(&reader->numbers, value);
    return (bd_text){reader->numbers.data + start, reader->numbers.size - start};
}

static bool put_cell(jsonl_reader *reader, const msgpack_object *value, table_row *row, bd_error *error) {
    size_t column = 0;
    if (!find_column(reader, &column, error))
        return false;
    bd_text text = cell_text(reader, value);
    if (text.size == 0)
        return true;
    while (row->count <= column)
        row->cells[row->count++] = (bd_text){"", 0};
    if (row->cells[column].size > 0)
        row->damage = "a key is given twice";
    row->cells[column] = text;
    return true;
}

static bool put_value(jsonl_reader *reader, const msgpack_object *value, table_row *row, bd_error *error);

/* An entry of a list has no key, and goes by its place. */
// NOLINTNEXTLINE(misc-no-recursion): a document's depth is bounded
static bool put_member(jsonl_reader *reader, bd_text key, size_t place, const msgpack_object *value,
                       table_row *row, bd_error *error) {
    size_t parents = reader->key.size;
    bd_buffer_append(&reader->key, ".", parents > 0);
    if (place > 0)
        bd_append_number(&reader->key, (double)place);
    else
        bd_buffer_append(&reader->key, key.data, key.size);
    if (reader->key.failed)
        return bd_fail_memory(error);
    bool ok = true;
    if (reader->key.size > MAX_KEY_BYTES)
        row->damage = "a key is too long";
    else if (reader->key.size > 0)
        ok = put_value(reader, value, row, error);
    reader->key.size = parents;
    return ok;
}

// NOLINTNEXTLINE(misc-no-recursion): a document's depth is bounded
static bool put_value(jsonl_reader *reader, const msgpack_object *value, table_row *row, bd_error *error) {
    bool is_map = value->type == MSGPACK_OBJECT_MAP;
    if (!is_map && value->type != MSGPACK_OBJECT_ARRAY)
        return put_cell(reader, value, row, error);
    bool ok = true;
    for (size_t i = 0; ok && is_map && i < value->via.map.size; i++) {
        const msgpack_object_kv *entry = &value->via.map.ptr[i];
        ok = put_member(reader, bd_object_text(&entry->key), 0, &entry->val, row, error);
    }
    for (size_t i = 0; ok && i < bd_object_length(value); i++)
        ok = put_member(reader, (bd_text){0}, i + 1, bd_object_at(value, i), row, error);
    return ok;
}

/* Python writes a missing number as NaN, which is not JSON. An empty string fits in its place. */
static void blank_out_nans(char *at, const char *end) {
    static const char blank[] = {'"', '"', ' '};
    for (bool quoted = false; end - at >= (ptrdiff_t)sizeof blank; at++) {
        if (!quoted && memcmp(at, "NaN", sizeof blank) == 0)
            memcpy(at, blank, sizeof blank);
        quoted ^= *at == '"';
        at += *at == '\\';
    }
}

static const msgpack_object *parse_object(jsonl_reader *reader, bd_text line) {
    const bd_buffer *packed = &reader->packed.bytes;
    bd_error *damage = &reader->damage;
    damage->code = BD_NO_ERROR;
    bd_writer_clear(&reader->packed);
    bool ok = bd_put_json_text(&reader->packed, NULL, line, damage) &&
              (!packed->failed || bd_fail_memory(damage)) &&
              bd_document_parse(&reader->document, packed->data, packed->size, damage) &&
              (reader->document.root.type == MSGPACK_OBJECT_MAP ||
               bd_fail(damage, BD_BAD_READING, "it is not a JSON object"));
    return ok ? &reader->document.root : NULL;
}

static bool parse_line(jsonl_reader *reader, bd_text line, table_row *row, bd_error *error) {
    /* Cells point into the numbers, so those must not move. Each takes at least two bytes of the line. */
    bd_buffer_clear(&reader->numbers);
    if (!bd_buffer_reserve(&reader->numbers, (line.size / 2 + 1) * NUMBER_BYTES))
        return bd_fail_memory(error);
    const msgpack_object *object = parse_object(reader, line);
    if (!object)
        row->damage = reader->damage.message;
    return !object || put_value(reader, object, row, error);
}

bool jsonl_next(jsonl_reader *reader, input_window *window, table_row *row, bd_error *error) {
    if (!window_fill(window, error))
        return false;
    *row = (table_row){.cells = row->cells, .line = window->line};
    char *start = window->next;
    char *end = start;
    while (*end != '\n' && *end != '\r')
        end++;
    bd_text line = without_padding((bd_text){start, (size_t)(end - start)});
    if (memchr(line.data, 'N', line.size))
        blank_out_nans(start, end);
    return window_end_line(window, end, error) &&
           (line.size == 0 || is_remark(line) || parse_line(reader, line, row, error));
}

void jsonl_free(jsonl_reader *reader) {
    bd_writer_free(&reader->packed);
    bd_document_free(&reader->document);
    bd_buffer_free(&reader->numbers);
    bd_buffer_free(&reader->key);
}
