/* Any row of words above the data may be the header. The one that has most of the columns that the user
 * named wins, then the one with most titles that are usual, then the fullest. */
#include "bayesctl/files/header.h"

#include "bayesctl/files/number.h"
#include "bayesctl/files/words.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    CELLS_JUDGED = 256,   /* of a row */
    MAX_DETAIL_ROWS = 30, /* such as "Elevation,312", above a header */
};

static bool is_data(bd_text cell) {
    double ignored = 0;
    return number_parse_any(cell, &ignored) || time_is_spelled(cell);
}

size_t count_data_cells(const table_row *row, size_t most) {
    size_t found = 0;
    for (size_t column = 0; column < row->count && column < CELLS_JUDGED && found < most; column++)
        found += is_data(row->cells[column]);
    return found;
}

typedef struct {
    size_t width, lead; /* a majority vote */
} width_vote;

static bool vote_on_width(void *context, const table_cursor *cursor) {
    width_vote *vote = context;
    const table_row *row = &cursor->row;
    if (is_remark(row_cell(row, 0)) || count_data_cells(row, 1) == 0)
        return true;
    if (vote->lead == 0)
        vote->width = row->count;
    vote->lead = row->count == vote->width ? vote->lead + 1 : vote->lead - 1;
    return true;
}

/* NumPy and gnuplot put a '#' before the titles. */
static bd_text title_at(const table_cursor *cursor, size_t column) {
    bd_text first = row_cell(&cursor->row, 0);
    if (cursor->csv.separator == ' ' && bd_text_is(first, "#"))
        return row_cell(&cursor->row, column + 1);
    if (column == 0 && bd_text_starts(first, bd_text_of("#")))
        return without_padding((bd_text){first.data + 1, first.size - 1});
    return row_cell(&cursor->row, column);
}

typedef struct {
    size_t named, usual, filled, missing;
    bool remark;
    uint64_t fingerprint;
} row_merit;

static row_merit judge(const table_cursor *cursor, const file_options *options) {
    row_merit merit = {.remark = is_remark(row_cell(&cursor->row, 0))};
    for (size_t column = 0; column < cursor->row.count && column < CELLS_JUDGED; column++) {
        bd_text title = title_at(cursor, column);
        for (column_role role = 0; role < ROLE_COUNT; role++)
            merit.named += title_among(title, options->columns[role]) && !is_data(title);
        merit.usual += title_among(title, time_titles) || title_among(title, value_titles) ||
                       title_among(title, name_titles) || match_title(title, bd_text_of("year"));
        merit.filled += title.size > 0;
        merit.missing += is_one_of(title, missing_words);
        for (size_t i = 0; i < title.size; i++)
            merit.fingerprint = merit.fingerprint * UINT8_MAX + (uint8_t)title.data[i];
    }
    return merit;
}

static size_t score(row_merit merit) {
    size_t base = 2 * (size_t)CELLS_JUDGED * ROLE_COUNT;
    return ((merit.named * 2 + !merit.remark) * base + merit.usual) * base + merit.filled;
}

typedef struct {
    const file_options *options;
    header_place place;
    row_merit best;
    size_t data_rows;
    uint64_t last_line;
} header_search;

static bool could_be_header(const header_search *search, const table_row *row, row_merit merit,
                            bool has_data) {
    size_t width = search->place.width;
    bool familiar = merit.named + merit.usual > 0;
    if (has_data) /* sensors may have numbers for names */
        return familiar && !merit.remark && search->data_rows == 0 && row->count >= width && row->count > 2;
    if (merit.filled == 0 || merit.fingerprint == search->best.fingerprint ||
        (merit.missing > 0 && !familiar))
        return false;
    if (merit.remark)
        return merit.filled == width && (familiar || width > 1) && search->data_rows == 0;
    if (familiar)
        return row->count > 1 || width <= 1;
    bool set_apart = search->place.first_data == 0 || row->line > search->last_line + 1;
    return row->count >= width && set_apart;
}

static bool consider_row(void *context, const table_cursor *cursor) {
    header_search *search = context;
    const table_row *row = &cursor->row;
    row_merit merit = judge(cursor, search->options);
    bool has_data = count_data_cells(row, 1) > 0;
    bool after_gap = row->line > search->last_line + 1;
    bool better = score(merit) > score(search->best) || (score(merit) == score(search->best) && after_gap);
    bool chosen = (better || search->place.line == 0) && could_be_header(search, row, merit, has_data);
    search->last_line = row->line;
    if (chosen) {
        search->best = merit;
        search->place.line = row->line;
    }
    if (chosen || !has_data || merit.remark)
        return true;
    bool full = row->count >= search->place.width;
    if (search->place.first_data == 0 && (full || is_data(row->cells[0])))
        search->place.first_data = row->line;
    return ++search->data_rows < MAX_DETAIL_ROWS && !(full && is_data(row->cells[0]));
}

bool header_find(const data_table *table, const file_options *options, header_place *place, bd_error *error) {
    width_vote vote = {0};
    if (!table_visit(table, SAMPLE_ROWS, vote_on_width, &vote, error))
        return false;
    header_search search = {.options = options, .place.width = vote.width};
    bool ok = table_visit(table, SAMPLE_ROWS, consider_row, &search, error);
    *place = search.place;
    if (options->header_line != HEADER_UNKNOWN)
        *place = (header_place){.line = (uint64_t)options->header_line, .first_data = 1, .width = vote.width};
    return ok;
}

typedef struct {
    data_table *table;
    header_place place;
    size_t widest;
    bd_error *error;
} header_taker;

static bool take_titles(void *context, const table_cursor *cursor) {
    header_taker *taker = context;
    if (cursor->row.line != taker->place.line)
        return cursor->row.line < taker->place.line;
    bool ok = true;
    for (size_t column = 0; ok && column < cursor->row.count; column++)
        ok = table_add_title(taker->table, title_at(cursor, column), taker->error);
    taker->table->start = window_place(&cursor->window);
    taker->table->header_line = cursor->row.line;
    return false;
}

static bool pass_preamble(void *context, const table_cursor *cursor) {
    header_taker *taker = context;
    const table_row *row = &cursor->row;
    if (row->line < taker->place.first_data)
        taker->table->start = window_place(&cursor->window);
    else if (row->count > taker->widest && !is_remark(row->cells[0]))
        taker->widest = row->count;
    return true;
}

bool header_take(data_table *table, header_place place, bd_error *error) {
    header_taker taker = {.table = table, .place = place, .error = error};
    if (place.line > 0)
        return table_visit(table, UINT64_MAX, take_titles, &taker, error) &&
               (table->width > 0 ||
                bd_fail(error, BD_BAD_REQUEST, "--header: line %" PRIu64 " holds no titles", place.line));
    bool ok = table_visit(table, SAMPLE_ROWS, pass_preamble, &taker, error);
    for (size_t column = 0; ok && column < taker.widest; column++) {
        char title[sizeof "column18446744073709551615"];
        snprintf(title, sizeof title, "column%zu", column + 1);
        ok = table_add_title(table, bd_text_of(title), error);
    }
    return ok;
}
