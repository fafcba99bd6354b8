#include "bayesctl/files/source.h"

#include "bayesctl/files/columns.h"
#include "bayesctl/files/number.h"
#include "bayesctl/files/recognise.h"
#include "bayesctl/files/settle.h"
#include "bayesctl/files/words.h"

#include <stdlib.h>
#include <uninorm.h>
#include <unistr.h>

static bd_text file_stem(const char *path) {
    const char *slash = strrchr(path, '/');
    const char *start = slash ? slash + 1 : path;
    const char *dot = strrchr(start, '.');
    return (bd_text){start, dot && dot > start ? (size_t)(dot - start) : strlen(start)};
}

/* --name, else the column's title, unless that says less than the file's own name. */
static bd_text choose_only_name(const file_source *source) {
    if (source->options.name)
        return bd_text_of(source->options.name);
    bd_text label = source->plan.roles[ROLE_VALUE].list[0].label;
    bool untitled = source->table.header_line == 0 && !source->table.json_columns;
    bool vague = untitled || title_among(label, value_titles);
    return vague && !source->table.file.piped ? file_stem(source->options.path) : label;
}

static bool check_names(file_source *source, bd_error *error) {
    const role_columns *values = &source->plan.roles[ROLE_VALUE];
    bool titles_name = values->count > 1 || !(source->options.name || plan_has(&source->plan, ROLE_NAME));
    for (size_t i = 0; titles_name && i < values->count; i++) {
        bd_text label = values->list[i].label;
        if (u8_check((const uint8_t *)label.data, label.size))
            return bd_fail(error, BD_BAD_REQUEST,
                           "the title \"%.*s\" is not UTF-8; save the file as CSV UTF-8, or pipe it through "
                           "iconv -f WINDOWS-1252 -t UTF-8",
                           BD_TEXT_ARGS(label));
    }
    if (values->count == 1 && !plan_has(&source->plan, ROLE_NAME)) {
        source->only_name = choose_only_name(source);
        return bd_check_name(source->only_name, BD_BAD_REQUEST, error);
    }
    json_t *seen = json_object();
    bool ok = seen || bd_fail_memory(error);
    for (size_t i = 0; ok && i < values->count; i++) {
        bd_text label = values->list[i].label;
        if (json_object_getn(seen, label.data, label.size))
            ok = bd_fail(error, BD_BAD_REQUEST,
                         "several columns are titled \"%.*s\"; choose one by its number with --value",
                         BD_TEXT_ARGS(label));
        else if (json_object_setn_new_nocheck(seen, label.data, label.size, json_null()) != 0)
            ok = bd_fail_memory(error);
    }
    json_decref(seen);
    return ok;
}

static bool note_row(void *context, const table_cursor *cursor) {
    (void)cursor;
    *(bool *)context = true;
    return false;
}

static bool open_table(file_source *source, bd_error *error) {
    bool has_rows = false;
    return table_open(&source->table, &source->options, error) &&
           table_visit(&source->table, 1, note_row, &has_rows, error) &&
           (has_rows || bd_fail(error, BD_BAD_REQUEST, "it has a header, but no rows"));
}

bool source_open(file_source *source, ctl_call *call) {
    *source = (file_source){.table.file.descriptor = -1, .after_ms = INT64_MIN};
    file_options *options = &source->options;
    bd_error *error = &call->error;
    if (!file_options_read(options, call))
        return false;
    for (const char *const *word = options->missing; *word; word++) {
        bd_text text = bd_text_of(*word);
        bool numeric = number_parse_any(text, &source->missing_numbers[source->missing_number_count]);
        if (strchr(*word, ',') && (!numeric || number_is_ambiguous(text)))
            return ctl_misuse(call,
                              "--missing %s is unclear: repeat the option for several values, and write "
                              "a number with a decimal point and no comma",
                              *word);
        source->missing_number_count += numeric;
    }
    if (!open_table(source, error) || !plan_columns(&source->plan, &source->table, options, error) ||
        !check_names(source, error) ||
        !settle_time_unit(&source->table, &source->plan, &options->time, error))
        return source_blame(source, error);
    if (source->table.json_columns && !options->decimal_mark)
        options->decimal_mark = '.';
    return true;
}

void source_close(file_source *source) {
    plan_free(&source->plan);
    table_close(&source->table);
    bd_buffer_free(&source->name);
}

/* macOS writes an accent as a character of its own, from U+0300 to U+036F. */
static bool has_loose_accent(bd_text text) {
    return memchr(text.data, 0xcc, text.size) || memchr(text.data, 0xcd, text.size);
}

static void append_level(bd_buffer *name, bd_text level) {
    if (name->size > 0 && name->data[name->size - 1] != '/')
        bd_buffer_append(name, "/", 1);
    if (!has_loose_accent(level)) {
        bd_buffer_append(name, level.data, level.size);
        return;
    }
    size_t size = 0;
    uint8_t *composed = u8_normalize(UNINORM_NFC, (const uint8_t *)level.data, level.size, NULL, &size);
    name->failed |= !composed;
    bd_buffer_append(name, composed, composed ? size : 0);
    free(composed);
}

bd_text source_name(file_source *source, const table_row *row, size_t value) {
    if (source->only_name.data)
        return source->only_name;
    const role_columns *names = &source->plan.roles[ROLE_NAME];
    const role_columns *values = &source->plan.roles[ROLE_VALUE];
    bd_text first = names->count > 0 ? row_cell(row, names->list[0].index) : values->list[value].label;
    bool has_second = names->count > 0 && values->count > 1;
    if (first.size == 0 || (!source->options.name && !has_second && !has_loose_accent(first)))
        return first;
    bd_buffer *name = &source->name;
    bd_buffer_clear(name);
    if (source->options.name)
        append_level(name, bd_text_of(source->options.name));
    append_level(name, first);
    if (has_second)
        append_level(name, values->list[value].label);
    return (bd_text){name->failed ? NULL : name->data, name->size};
}

bool source_blame(const file_source *source, bd_error *error) {
    bd_error cause = *error;
    error->code = BD_NO_ERROR;
    return bd_fail(error, cause.code, "%s: %s", source->options.path, cause.message);
}
