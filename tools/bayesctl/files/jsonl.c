#include "bayesctl/files/jsonl.h"

#include <stdio.h>

enum {
    NUMBER_BYTES = 32,
    MAX_KEY_BYTES = 1024, /* with its parents; this bounds the depth too */
};

static bd_text scalar_text(const json_t *value, char digits[NUMBER_BYTES]) {
    if (json_is_string(value))
        return without_padding((bd_text){json_string_value(value), json_string_length(value)});
    if (!json_is_number(value))
        return bd_text_of(json_is_null(value) ? "" : json_is_true(value) ? "true" : "false");
    snprintf(digits, NUMBER_BYTES, "%.17g", json_number_value(value));
    return bd_text_of(digits);
}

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

static bool put_cell(jsonl_reader *reader, const json_t *value, table_row *row, bd_error *error) {
    size_t column = 0;
    if (!find_column(reader, &column, error))
        return false;
    char digits[NUMBER_BYTES];
    bd_text text = scalar_text(value, digits);
    if (text.size == 0)
        return true;
    while (row->count <= column)
        row->cells[row->count++] = (bd_text){"", 0};
    row->cells[column] = (bd_text){reader->text.data + reader->text.size, text.size};
    return bd_buffer_append(&reader->text, text.data, text.size);
}

static bool put_value(jsonl_reader *reader, json_t *value, table_row *row, bd_error *error);

// NOLINTNEXTLINE(misc-no-recursion): at most MAX_KEY_BYTES deep
static bool put_member(jsonl_reader *reader, const char *key, json_t *value, table_row *row,
                       bd_error *error) {
    size_t parents = reader->key.size;
    bd_buffer_append(&reader->key, ".", parents > 0);
    bd_buffer_append(&reader->key, key, strlen(key));
    if (reader->key.failed)
        return bd_fail_memory(error);
    bool ok = true;
    if (reader->key.size > MAX_KEY_BYTES)
        row->damage = "a key is too long, or nested too deep";
    else if (reader->key.size > 0)
        ok = put_value(reader, value, row, error);
    reader->key.size = parents;
    return ok;
}

// NOLINTNEXTLINE(misc-no-recursion): at most MAX_KEY_BYTES deep
static bool put_value(jsonl_reader *reader, json_t *value, table_row *row, bd_error *error) {
    if (!json_is_object(value) && !json_is_array(value))
        return put_cell(reader, value, row, error);
    bool ok = true;
    for (void *at = json_object_iter(value); ok && at; at = json_object_iter_next(value, at))
        ok = put_member(reader, json_object_iter_key(at), json_object_iter_value(at), row, error);
    for (size_t i = 0; ok && i < json_array_size(value); i++) {
        char position[NUMBER_BYTES];
        snprintf(position, sizeof position, "%zu", i + 1);
        ok = put_member(reader, position, json_array_get(value, i), row, error);
    }
    return ok;
}

static bool parse_line(jsonl_reader *reader, bd_text line, table_row *row, bd_error *error) {
    /* Cells point into the text, so it must not move. A value takes at least two bytes of the line. */
    bd_buffer_clear(&reader->text);
    if (!bd_buffer_reserve(&reader->text, line.size * NUMBER_BYTES / 2))
        return bd_fail_memory(error);
    json_error_t syntax;
    json_t *object = json_loadb(line.data, line.size,
                                JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, &syntax);
    bool ok = true;
    if (json_is_object(object)) {
        ok = put_value(reader, object, row, error);
    } else {
        reader->damage.code = BD_NO_ERROR;
        bd_fail(&reader->damage, BD_BAD_READING, "not one JSON object: %s", object ? "a list" : syntax.text);
        row->damage = reader->damage.message;
    }
    json_decref(object);
    return ok;
}

bool jsonl_next(jsonl_reader *reader, input_window *window, table_row *row, bd_error *error) {
    if (!window_fill(window, error))
        return false;
    *row = (table_row){.cells = row->cells, .line = window->line};
    char *end = window->next;
    while (*end != '\n' && *end != '\r')
        end++;
    bd_text line = without_padding((bd_text){window->next, (size_t)(end - window->next)});
    return window_end_line(window, end, error) &&
           (line.size == 0 || is_remark(line) || parse_line(reader, line, row, error));
}

void jsonl_free(jsonl_reader *reader) {
    bd_buffer_free(&reader->text);
    bd_buffer_free(&reader->key);
}
