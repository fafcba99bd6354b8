#include "bayesctl/output.h"

#include "wire/json.h"

#include <stdarg.h>

void ctl_warn(const char *format, ...) {
    char message[2 * BD_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    bd_make_printable(message);
    fprintf(stderr, "bayesctl: %s\n", message);
}

void ctl_exit_out_of_memory(void) {
    ctl_warn("out of memory");
    exit(EXIT_FAILURE);
}

void ctl_write_json(const msgpack_object *value) {
    bd_buffer json = {0};
    bd_append_json(&json, value ? value : &(msgpack_object){.type = MSGPACK_OBJECT_NIL});
    if (json.failed)
        ctl_exit_out_of_memory();
    fwrite(json.data, 1, json.size, stdout);
    bd_buffer_free(&json);
}

void ctl_print_json(const msgpack_object *value) {
    ctl_write_json(value);
    putchar('\n');
}

/* A cell that is written in pieces. */
typedef struct {
    FILE *stream;
    char *text;
    size_t size;
} draft;

static FILE *begin_cell(draft *cell) {
    cell->stream = open_memstream(&cell->text, &cell->size);
    if (!cell->stream)
        ctl_exit_out_of_memory();
    return cell->stream;
}

static void end_cell(draft *cell, ctl_table *table) {
    if (fclose(cell->stream) != 0)
        ctl_exit_out_of_memory();
    ctl_cell(table, "%s", cell->text);
    free(cell->text);
}

static void write_value(FILE *stream, json_t *value, int digits) {
    if (json_is_string(value))
        fputs(json_string_value(value), stream);
    else if (json_is_real(value))
        fprintf(stream, "%.*g", digits, json_real_value(value));
    else if (json_is_null(value))
        fputc('-', stream);
    else
        json_dumpf(value, stream, JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(digits));
}

void ctl_value_cell(ctl_table *table, const msgpack_object *value, int digits) {
    draft cell;
    FILE *stream = begin_cell(&cell);
    json_t *json = value ? bd_object_to_json(value) : json_null();
    if (!json_is_object(json))
        write_value(stream, json, digits);
    for (void *at = json_object_iter(json); at; at = json_object_iter_next(json, at)) {
        fprintf(stream, "%s%s=", ftell(stream) > 0 ? " " : "", json_object_iter_key(at));
        write_value(stream, json_object_iter_value(at), digits);
    }
    json_decref(json);
    end_cell(&cell, table);
}

static bd_text text_or_empty(const msgpack_object *string) {
    bd_text text = bd_object_text(string);
    return text.data ? text : bd_text_of("");
}

bd_text ctl_text_at(const msgpack_object *map, const char *key) {
    return text_or_empty(bd_object_get(map, key));
}

double ctl_number_at(const msgpack_object *map, const char *key) {
    return bd_object_number(bd_object_get(map, key));
}

size_t ctl_components(const msgpack_object *estimate) {
    size_t count = bd_object_length(bd_object_get(estimate, "mean"));
    return count > 0 ? count : 1;
}

double ctl_component(const msgpack_object *estimate, const char *key, size_t component) {
    const msgpack_object *value = bd_object_get(estimate, key);
    return bd_object_number(bd_object_length(value) > 0 ? bd_object_at(value, component) : value);
}

bd_text ctl_label(const msgpack_object *summary, size_t component) {
    return text_or_empty(bd_object_at(bd_object_get(summary, "labels"), component));
}

void ctl_status_cell(ctl_table *table, const msgpack_object *summary) {
    draft cell;
    FILE *stream = begin_cell(&cell);
    fprintf(stream, "%.*s", BD_TEXT_ARGS(ctl_text_at(summary, "status")));
    const msgpack_object *alerts = bd_object_get(summary, "alerts");
    for (size_t i = 0; i < bd_object_length(alerts); i++)
        if (bd_object_true(bd_object_get(bd_object_at(alerts, i), "firing")))
            fprintf(stream, ", ALERT %.*s", BD_TEXT_ARGS(ctl_text_at(bd_object_at(alerts, i), "id")));
    end_cell(&cell, table);
}
