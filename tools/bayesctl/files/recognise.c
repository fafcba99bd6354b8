#include "bayesctl/files/recognise.h"

#include "bayesctl/files/header.h"

#include <inttypes.h>
#include <unistd.h>

enum { WHOLE_ROWS = '\n' };

static bool check_signature(data_table *table, bd_error *error) {
    static const struct {
        const char *bytes, *remedy;
    } foreign[] = {
        {"\xff\xfe", "UTF-16 text; save it as UTF-8, or pipe it through iconv -f UTF-16 -t UTF-8"},
        {"\xfe\xff", "UTF-16 text; save it as UTF-8, or pipe it through iconv -f UTF-16 -t UTF-8"},
        {"PK\x03\x04", "a workbook or a zip archive; save the sheet as CSV"},
        {"\xd0\xcf\x11\xe0", "a workbook; save the sheet as CSV"},
        {"\x1f\x8b", "compressed; pipe it through zcat, and give - for the file"},
    };
    char bytes[4] = {0};
    bd_text start = {bytes, pread(table->file.descriptor, bytes, sizeof bytes, 0) > 0 ? sizeof bytes : 0};
    for (size_t i = 0; i < sizeof foreign / sizeof *foreign; i++)
        if (bd_text_starts(start, bd_text_of(foreign[i].bytes)))
            return bd_fail(error, BD_BAD_REQUEST, "it is %s", foreign[i].remedy);
    bd_text byte_order_mark = bd_text_of("\xef\xbb\xbf");
    if (bd_text_starts(start, byte_order_mark))
        table->start.offset = byte_order_mark.size;
    return true;
}

typedef enum { KIND_EMPTY, KIND_CSV, KIND_JSON_LINES, KIND_JSON_DOCUMENT } file_kind;

static bool judge_kind(void *context, const table_cursor *cursor) {
    file_kind *kind = context;
    bd_text line = row_cell(&cursor->row, 0);
    if (is_remark(line))
        return true;
    bool list = bd_text_starts(line, bd_text_of("[")) &&
                bd_text_starts(without_padding((bd_text){line.data + 1, line.size - 1}), bd_text_of("{"));
    if (list || bd_text_is(line, "[") || bd_text_is(line, "{"))
        *kind = KIND_JSON_DOCUMENT;
    else
        *kind = bd_text_starts(line, bd_text_of("{")) ? KIND_JSON_LINES : KIND_CSV;
    return false;
}

static bool keep_going(void *context, const table_cursor *cursor) {
    (void)context, (void)cursor;
    return true;
}

/* A key may first appear on the last line, so all are read. */
static bool open_json_lines(data_table *table, bd_error *error) {
    table->json_columns = json_object();
    if (!table->json_columns)
        return bd_fail_memory(error);
    bool ok = table_visit(table, UINT64_MAX, keep_going, NULL, error);
    json_t *keys = table->json_columns;
    for (void *at = json_object_iter(keys); ok && at; at = json_object_iter_next(keys, at))
        ok = table_add_title(table, bd_text_of(json_object_iter_key(at)), error);
    return ok && (table->width > 0 ||
                  bd_fail(error, BD_BAD_REQUEST, "it starts like JSON Lines, but no line is a JSON object"));
}

static bool count_parted_row(void *context, const table_cursor *cursor) {
    const table_row *row = &cursor->row;
    char separator = cursor->csv.separator;
    /* Spaces part the words of a title too. */
    size_t needed = separator == ' ' ? (row->count + 1) / 2 : 1;
    bool parted = separator == ' ' ? row->count > 1 : row->parted || separator == WHOLE_ROWS;
    *(size_t *)context += parted && !is_remark(row_cell(row, 0)) && count_data_cells(row, needed) == needed;
    return true;
}

/* How many of the first rows yield a number or a date when cut at the separator. */
static size_t count_parted(data_table *table, char separator, bd_error *error) {
    size_t rows = 0;
    table->separator = separator;
    table_visit(table, SAMPLE_ROWS, count_parted_row, &rows, error);
    return rows;
}

/* Commas and spaces also turn up inside cells, so the others go first. */
static char find_separator(data_table *table, bd_error *error) {
    static const char candidates[] = {'\t', ';', '|', ',', ' ', WHOLE_ROWS};
    size_t rows[sizeof candidates];
    size_t most = 0;
    for (size_t i = 0; i < sizeof candidates; i++) {
        rows[i] = count_parted(table, candidates[i], error);
        most = rows[i] > most ? rows[i] : most;
    }
    for (size_t i = 0; i < sizeof candidates; i++)
        if (2 * rows[i] > most)
            return candidates[i];
    return ',';
}

/* With no header to say that there are two columns, a row such as 12,5 may be one number. */
static bool check_single_column(data_table *table, const file_options *options, header_place *place,
                                bd_error *error) {
    char separator = table->separator;
    size_t whole = count_parted(table, WHOLE_ROWS, error);
    size_t parted = count_parted(table, separator, error);
    if (whole < parted || whole == 0 || (separator == ',' && options->decimal_mark == '.'))
        return true;
    if (whole == parted && !options->decimal_mark)
        return bd_fail(error, BD_BAD_REQUEST,
                       "line %" PRIu64
                       " and those like it may be one number or two cells each; say which with "
                       "--separator none or --separator %s",
                       place->first_data, separator == ',' ? "comma" : "space");
    table->separator = WHOLE_ROWS;
    return header_find(table, options, place, error);
}

static bool open_csv(data_table *table, const file_options *options, bd_error *error) {
    table->separator = (char)(options->separator ? options->separator : find_separator(table, error));
    header_place place;
    if (!header_find(table, options, &place, error))
        return false;
    bool doubtful = !options->separator && place.line == 0 && strchr(", ", table->separator);
    return (!doubtful || check_single_column(table, options, &place, error)) &&
           header_take(table, place, error);
}

bool table_open(data_table *table, const file_options *options, bd_error *error) {
    *table = (data_table){.separator = WHOLE_ROWS, .start.line = 1};
    file_kind kind = KIND_EMPTY;
    if (!input_open(&table->file, options->path, error) || !check_signature(table, error) ||
        !table_visit(table, UINT64_MAX, judge_kind, &kind, error))
        return false;
    if (kind == KIND_EMPTY)
        return bd_fail(error, BD_BAD_REQUEST, "it is empty");
    if (kind == KIND_JSON_DOCUMENT)
        return bd_fail(error, BD_BAD_REQUEST,
                       "it is one JSON document, not an object on each line; jq -c '.[]' converts a list");
    return kind == KIND_JSON_LINES ? open_json_lines(table, error) : open_csv(table, options, error);
}
