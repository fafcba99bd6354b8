#include "bayesctl/files/settle.h"

#include "bayesctl/files/number.h"
#include "bayesctl/files/words.h"
#include "bayesctl/output.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum {
    UNIX_DIGITS = 10,   /* of a time in seconds */
    STEP_ROWS = 100000, /* over a day of a reading a second */
    WEEK_DAYS = 7,
};

/* The first cell that could be read in two ways. */
typedef struct {
    uint64_t line; /* 0 while there is none */
    char text[JOINED_TIME_SIZE];
} doubt;

static void note_doubt(doubt *first, const table_row *row, bd_text cell) {
    if (first->line > 0)
        return;
    first->line = row->line;
    snprintf(first->text, sizeof first->text, "%.*s", BD_TEXT_ARGS(cell));
}

static bool fail_in_doubt(const doubt *first, const char *remedy, bd_error *error) {
    return bd_fail(error, BD_BAD_REQUEST, "line %" PRIu64 ": \"%s\" is ambiguous: %s", first->line,
                   first->text, remedy);
}

/* For a reading that convention settles, though the file does not. */
static bool assume(const doubt *first, const char *reading) {
    ctl_warn("line %" PRIu64 ": \"%s\" is read as %s", first->line, first->text, reading);
    return true;
}

typedef struct {
    const column_plan *plan;
    char mark;
    size_t rows;
    uint64_t whole, pointed; /* sets of columns, modulo 64, that have a cell like 766, or like 1.234 */
    bool time_in_doubt;
    bool commas; /* some cell hints that decimals follow a comma */
    doubt first;
} mark_search;

static void weigh_number(mark_search *search, const table_row *row, size_t column) {
    bd_text cell = row_cell(row, column);
    uint64_t bit = UINT64_C(1) << column % 64;
    double with_point = 0;
    double with_comma = 0;
    bool point_fits = number_parse(cell, '.', &with_point);
    bool comma_fits = number_parse(cell, ',', &with_comma);
    if (point_fits != comma_fits) {
        search->mark = point_fits ? '.' : ',';
    } else if (point_fits && with_point == with_comma) {
        search->whole |= with_point != 0 ? bit : 0;
    } else if (point_fits) {
        bool pointed = fabs(with_point) < fabs(with_comma);
        search->pointed |= pointed ? bit : 0;
        search->commas |= !pointed;
        note_doubt(&search->first, row, cell);
    }
}

/* Dates have dots where decimals follow a comma, but files from there are not parted by commas. */
static bool hints_at_comma(bd_text cell, char separator) {
    double number = 0;
    if (cell.size > 0 && memchr(cell.data, ',', cell.size) && number_parse(cell, ',', &number))
        return true;
    return separator != ',' && time_separator(cell) == '.' && time_is_spelled(cell);
}

static bool weigh_numbers(void *context, const table_cursor *cursor) {
    mark_search *search = context;
    for (column_role role = 0; role < ROLE_COUNT; role++) {
        const role_columns *columns = &search->plan->roles[role];
        for (size_t i = 0; role != ROLE_TIME && role != ROLE_NAME && i < columns->count && !search->mark; i++)
            weigh_number(search, &cursor->row, columns->list[i].index);
    }
    /* A time's own mark says little of the other columns, so it counts only where it is in doubt itself. */
    const role_columns *time = &search->plan->roles[ROLE_TIME];
    if (time->count == 1) {
        bd_text cell = row_cell(&cursor->row, time->list[0].index);
        search->time_in_doubt |= number_is_ambiguous(cell);
        if (search->time_in_doubt && !search->mark)
            weigh_number(search, &cursor->row, time->list[0].index);
    }
    bool sampled = search->rows++ < SAMPLE_ROWS;
    for (size_t i = 0; sampled && i < cursor->row.count; i++)
        search->commas |= hints_at_comma(cursor->row.cells[i], cursor->csv.separator);
    /* Between commas, decimals follow a point unless the first rows say otherwise. */
    return !search->mark && (sampled || search->commas || cursor->csv.separator != ',');
}

bool settle_decimal_mark(const data_table *table, const column_plan *plan, char *mark, bd_error *error) {
    mark_search search = {.plan = plan};
    if (!table_visit(table, UINT64_MAX, weigh_numbers, &search, error))
        return false;
    *mark = (char)(search.mark ? search.mark : '.');
    if (search.mark || search.first.line == 0)
        return true;
    if (!search.commas && table->separator == ',')
        return true;
    /* Three decimals on every value are what a logger prints; semicolons suggest a decimal comma. */
    if (!search.commas && !(search.whole & search.pointed) && table->separator != ';')
        return assume(&search.first, "a decimal; if its point parts thousands, give --decimal comma");
    return fail_in_doubt(
        &search.first,
        "its mark may part decimals or thousands; name the decimal mark with --decimal point "
        "or --decimal comma",
        error);
}

typedef struct {
    const column_plan *plan;
    const time_format *format;
    date_order order;
    doubt first;
    double previous_s;             /* with the year first */
    size_t day_steps, other_steps; /* between rows, likewise */
} order_search;

static time_outcome try_order(const time_format *format, date_order order, bd_text text, double *unix_s) {
    time_format trial = {.order = order, .unit = format->unit, .this_year = format->this_year};
    return time_parse(&trial, text, unix_s);
}

static bool weigh_date(void *context, const table_cursor *cursor) {
    order_search *search = context;
    char room[JOINED_TIME_SIZE];
    bd_text text = plan_time_text(search->plan, &cursor->row, room);
    double unix_s = 0;
    if (try_order(search->format, ORDER_UNKNOWN, text, &unix_s) != TIME_NEEDS_ORDER)
        return true;
    /* 13/01/24 could start with its year, but is rarely written so without dashes; see weigh_year_first(). */
    date_order last = time_separator(text) == '-' ? ORDER_YMD : ORDER_MDY;
    int fits = 0;
    bool differ = false;
    date_order fitting = ORDER_UNKNOWN;
    for (date_order order = ORDER_DMY; order <= last; order++) {
        double earlier_s = unix_s;
        if (try_order(search->format, order, text, &unix_s) == TIME_READ) {
            differ |= fits++ > 0 && unix_s != earlier_s;
            fitting = order;
        }
    }
    if (fits == 1)
        search->order = fitting;
    else if (differ)
        note_doubt(&search->first, &cursor->row, text);
    return fits != 1;
}

/* 24/01/13, 24/01/14 are days in a row at least as likely as they are years in a row. */
static bool weigh_year_first(void *context, const table_cursor *cursor) {
    order_search *search = context;
    char room[JOINED_TIME_SIZE];
    bd_text text = plan_time_text(search->plan, &cursor->row, room);
    double unix_s = 0;
    if (try_order(search->format, ORDER_UNKNOWN, text, &unix_s) != TIME_NEEDS_ORDER ||
        try_order(search->format, ORDER_YMD, text, &unix_s) != TIME_READ)
        return true;
    note_doubt(&search->first, &cursor->row, text);
    double days = fabs(floor(unix_s / DAY_S) - floor(search->previous_s / DAY_S));
    search->day_steps += days > 0 && days <= WEEK_DAYS;
    search->other_steps += days > WEEK_DAYS;
    search->previous_s = unix_s;
    return search->day_steps + search->other_steps < SAMPLE_ROWS;
}

bool settle_date_order(const data_table *table, const column_plan *plan, time_format *format,
                       bd_error *error) {
    order_search search = {.plan = plan, .format = format};
    order_search steps = {.plan = plan, .format = format, .previous_s = NAN};
    if (!table_visit(table, UINT64_MAX, weigh_date, &search, error) ||
        !table_visit(table, STEP_ROWS, weigh_year_first, &steps, error))
        return false;
    format->order = search.order ? search.order : ORDER_DMY;
    if (search.order != ORDER_YMD && steps.day_steps > steps.other_steps)
        return fail_in_doubt(&steps.first, "it may start with its year; give --date-order ymd, dmy or mdy",
                             error);
    if (search.order || search.first.line == 0)
        return true;
    if (time_separator(bd_text_of(search.first.text)) == '.')
        return assume(&search.first, "day.month.year; --date-order sets another order");
    return fail_in_doubt(&search.first,
                         "the day and the month could be either way round; give --date-order dmy or "
                         "--date-order mdy (or ymd)",
                         error);
}

/* How many of the first times are numbers, and how many of those would suit each unit. */
typedef struct {
    const column_plan *plan;
    size_t numbers, spelled;
    size_t suits[UNIT_DIGITS + 1];
    doubt first;
} unit_search;

static time_unit likely_unit(bd_text text, double number) {
    time_format digits = {.unit = UNIT_DIGITS};
    double unix_s = 0;
    bool starts_with_year = text.size >= sizeof "YYYYMMDD" - 1 && text.size % 2 == 0 &&
                            (memcmp(text.data, "18", 2) == 0 || memcmp(text.data, "19", 2) == 0 ||
                             memcmp(text.data, "20", 2) == 0);
    if (starts_with_year && time_parse(&digits, text, &unix_s) == TIME_READ)
        return UNIT_DIGITS;
    if (number >= 1000 && number < 2200)
        return UNIT_YEARS;
    if (number >= 10000 && number < 80000) /* from 1927 to 2119 */
        return UNIT_SPREADSHEET;
    if (fabs(number) < 1e10) /* the year 2286 */
        return UNIT_SECONDS;
    return fabs(number) < 1e13   ? UNIT_MILLISECONDS
           : fabs(number) < 1e16 ? UNIT_MICROSECONDS
                                 : UNIT_NANOSECONDS;
}

static bool weigh_time(void *context, const table_cursor *cursor) {
    unit_search *search = context;
    bd_text text = row_cell(&cursor->row, search->plan->roles[ROLE_TIME].list[0].index);
    double number = 0;
    if (number_parse_any(text, &number)) {
        search->numbers++;
        search->suits[number_is_ambiguous(text) ? UNIT_SECONDS : likely_unit(text, number)]++;
        note_doubt(&search->first, &cursor->row, text);
    } else {
        search->spelled += time_is_spelled(text);
    }
    return true;
}

static time_unit most_likely_unit(const unit_search *search, bd_text title) {
    if (title_among(title, millisecond_titles))
        return UNIT_MILLISECONDS;
    /* A clock that counts seconds passes through the years, the spreadsheet's days and the dates in digits.
     */
    for (time_unit unit = UNIT_MILLISECONDS; unit <= UNIT_DIGITS; unit++)
        if (search->suits[unit] > search->numbers / 2 &&
            (search->suits[UNIT_SECONDS] == 0 || unit <= UNIT_NANOSECONDS))
            return unit;
    if (search->suits[UNIT_DIGITS] > search->numbers / 2 && strlen(search->first.text) != UNIX_DIGITS)
        return UNIT_DIGITS;
    return match_title(title, bd_text_of("year")) ? UNIT_YEARS : UNIT_SECONDS;
}

bool settle_time_unit(const data_table *table, const column_plan *plan, time_format *format,
                      bd_error *error) {
    const role_columns *time = &plan->roles[ROLE_TIME];
    unit_search search = {.plan = plan};
    if (format->unit != UNIT_UNKNOWN || time->count != 1)
        return true;
    if (!table_visit(table, SAMPLE_ROWS, weigh_time, &search, error))
        return false;
    if (search.numbers <= search.spelled)
        return true;
    const char *title = table->titles[time->list[0].index];
    format->unit = time_unit_named(title_unit(title));
    if (format->unit != UNIT_UNKNOWN)
        return true;
    format->unit = most_likely_unit(&search, bd_text_of(title));
    if (format->unit == UNIT_DIGITS && strlen(search.first.text) == UNIX_DIGITS)
        return fail_in_doubt(&search.first,
                             "it may be a date and an hour or Unix seconds; give --time-unit yyyymmdd or "
                             "--time-unit s",
                             error);
    return format->unit != UNIT_SPREADSHEET ||
           fail_in_doubt(&search.first,
                         "it may be a spreadsheet's date or a count of seconds; give --time-unit excel or "
                         "--time-unit s",
                         error);
}
