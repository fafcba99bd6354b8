#include "bayesctl/files/guess.h"

#include "bayesctl/files/number.h"
#include "bayesctl/files/words.h"
#include "wire/reading.h"

#include <stdio.h>
#include <stdlib.h>

enum { END_OF_DAY_HHMMSS = 240000 };

/* How many of a column's first cells are of each kind. Missing ones are of none. */
typedef struct {
    uint32_t numbers, dates, clocks, others;
    uint32_t large_numbers; /* among the numbers, those that cannot be a time of day */
} cell_kinds;

typedef struct {
    column_plan *plan;
    const data_table *table;
    cell_kinds *kinds;
} guesser;

static bool count_kinds(void *context, const table_cursor *cursor) {
    const guesser *g = context;
    const table_row *row = &cursor->row;
    for (size_t column = 0; column < row->count && column < g->table->width; column++) {
        bd_text cell = row->cells[column];
        cell_kinds *kinds = &g->kinds[column];
        double number = 0;
        if (number_parse_any(cell, &number) || is_one_of(cell, true_words) || is_one_of(cell, false_words))
            kinds->numbers++;
        else if (time_is_spelled(cell))
            kinds->dates++;
        else if (cell.size > 0 && is_digit(cell.data[0]) && memchr(cell.data, ':', cell.size))
            kinds->clocks++;
        else if (cell.size > 0 && !is_one_of(cell, missing_words))
            kinds->others++;
        kinds->large_numbers += number > END_OF_DAY_HHMMSS;
    }
    return true;
}

static bool find_free(const guesser *g, const char *title, size_t *column) {
    return table_find(g->table, bd_text_of(title), column) > 0 && !g->plan->used[*column];
}

static void assign(const guesser *g, column_role role, size_t column) {
    plan_assign(g->plan, role, column, bd_text_of(g->table->titles[column]));
}

static bool assign_titled(const guesser *g, column_role role, const char *title) {
    size_t column = 0;
    bool found = find_free(g, title, &column);
    if (found)
        assign(g, role, column);
    return found;
}

static bool assign_first(const guesser *g, column_role role, const char *const *titles) {
    while (*titles && !assign_titled(g, role, *titles))
        titles++;
    return *titles;
}

bool assign_list_entries(column_plan *plan, const data_table *table, bd_text key) {
    guesser g = {plan, table, NULL};
    for (int place = 1; place <= BD_MAX_FEATURES + 1; place++) {
        char title[2 * BD_MAX_NAME];
        snprintf(title, sizeof title, "%.*s.%d", BD_TEXT_ARGS(key), place);
        if (!assign_titled(&g, ROLE_X, title))
            return place > 1;
    }
    return true;
}

static bool assign_dates(const guesser *g) {
    for (size_t column = 0; column < g->table->width; column++) {
        if (g->plan->used[column] || g->kinds[column].dates <= g->kinds[column].numbers)
            continue;
        assign(g, ROLE_TIME, column);
        size_t next = column + 1;
        if (next < g->table->width && !g->plan->used[next] && g->kinds[next].clocks > g->kinds[next].others)
            assign(g, ROLE_TIME, next);
        return true;
    }
    return false;
}

static void guess_time(const guesser *g) {
    static const char *const parts[] = {"year", "month", "day", "hour", "minute", "second", NULL};
    size_t column = 0;
    size_t date = 0;
    for (const char *const *title = time_titles; *title; title++) {
        if (!find_free(g, *title, &column))
            continue;
        if (g->kinds[column].clocks > 0 && find_free(g, "date", &date))
            assign(g, ROLE_TIME, date);
        else if (g->kinds[column].clocks > 0 && assign_dates(g))
            return;
        assign(g, ROLE_TIME, column);
        return;
    }
    if (!assign_dates(g))
        for (const char *const *part = parts; *part && assign_titled(g, ROLE_TIME, *part);)
            part++;
}

/* Taken for seconds, a 0930 beside a date would put the row in 1970. */
static bool check_time_of_day(const guesser *g, bd_error *error) {
    const role_columns *time = &g->plan->roles[ROLE_TIME];
    size_t date = 0;
    if (time->count != 1 || !find_free(g, "date", &date))
        return true;
    cell_kinds kinds = g->kinds[time->list[0].index];
    const char *title = g->table->titles[time->list[0].index];
    return kinds.numbers <= kinds.dates || kinds.large_numbers > 0 ||
           bd_fail(
               error, BD_BAD_REQUEST,
               "the numbers in column %s are ambiguous: give --time '%s,%s' if they are times of day, such "
               "as 0930, or --time '%s' if they count from a start",
               title, g->table->titles[date], title, title);
}

/* A table with a column `value` is taken to use the protocol's other keys too. */
static void guess_extras(const guesser *g, const file_options *options) {
    bool noise_given = options->columns[ROLE_VAR][0] || options->columns[ROLE_SD][0];
    for (column_role role = 0; role <= ROLE_X; role++) {
        if (options->columns[role][0] || (noise_given && role <= ROLE_SD))
            continue;
        if (!assign_titled(g, role, role_options[role]) && role == ROLE_X)
            assign_list_entries(g->plan, g->table, bd_text_of("x"));
    }
}

static void guess_wide(const guesser *g) {
    for (size_t column = 0; column < g->table->width; column++) {
        bd_text title = bd_text_of(g->table->titles[column]);
        cell_kinds kinds = g->kinds[column];
        bool numeric = kinds.numbers >= kinds.others + kinds.dates + kinds.clocks;
        if (numeric && !g->plan->used[column] && title.size > 0 && !title_among(title, index_titles))
            assign(g, ROLE_VALUE, column);
    }
}

bool guess_columns(column_plan *plan, const data_table *table, const file_options *options, bd_error *error) {
    guesser g = {plan, table, calloc(table->width + 1, sizeof(cell_kinds))};
    bool ok = (g.kinds || bd_fail_memory(error)) && table_visit(table, SAMPLE_ROWS, count_kinds, &g, error);
    if (ok && !options->columns[ROLE_TIME][0]) {
        guess_time(&g);
        ok = options->time.unit != UNIT_UNKNOWN || check_time_of_day(&g, error);
    }
    if (ok && !options->columns[ROLE_NAME][0] && !options->name)
        assign_first(&g, ROLE_NAME, name_titles);
    if (ok && !options->columns[ROLE_VALUE][0]) {
        if (assign_first(&g, ROLE_VALUE, value_titles))
            guess_extras(&g, options);
        else
            guess_wide(&g);
    }
    free(g.kinds);
    return ok;
}
