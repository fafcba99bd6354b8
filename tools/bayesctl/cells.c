#include "bayesctl/cells.h"

#include "bayesctl/output.h"
#include "bayesctl/reply.h"
#include "wire/json.h"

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
