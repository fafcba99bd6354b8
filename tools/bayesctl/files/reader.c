#include "bayesctl/files/reader.h"

#include "base/clock.h"
#include "bayesctl/files/aside.h"
#include "bayesctl/files/checksum.h"
#include "bayesctl/files/number.h"
#include "bayesctl/files/settle.h"
#include "bayesctl/files/words.h"

#include <stdlib.h>

enum { QUOTED_BYTES = 60 };
#define QUOTED(text) (int)((text).size < QUOTED_BYTES ? (text).size : QUOTED_BYTES), (text).data

file_reader *reader_new(file_source *source, bd_error *error) {
    file_reader *reader = calloc(1, sizeof *reader);
    if (!reader || !cursor_open(&reader->cursor, &source->table, error)) {
        reader_free(reader);
        bd_fail_memory(error);
        return NULL;
    }
    reader->source = source;
    reader->newest_s = reader->previous_s = -INFINITY;
    reader->tomorrow_s = bd_wall_seconds() + DAY_S;
    reader->time = source->options.time;
    reader->timed = plan_has(&source->plan, ROLE_TIME) || source->count_time;
    reader->next_value = source->plan.roles[ROLE_VALUE].count;
    for (column_role role = 0; role < ROLE_X; role++) {
        reader->reading.extras[role] = source->plan.roles[role].constant;
        if (plan_has(&source->plan, role))
            reader->extras[reader->extra_count++] = role;
    }
    return reader;
}

void reader_free(file_reader *reader) {
    if (reader)
        cursor_close(&reader->cursor);
    free(reader);
}

bool reader_check(const file_reader *reader, bd_error *error) {
    if (reader->failure.code == BD_NO_ERROR)
        return true;
    *error = reader->failure;
    return source_blame(reader->source, error);
}

static cell_outcome read_word(const file_source *source, size_t column, bd_text cell, double *number,
                              bd_error *fault) {
    if (cell.size == 0 || is_one_of(cell, missing_words) || is_one_of(cell, source->options.missing))
        return CELL_MISSING;
    *number = is_one_of(cell, true_words);
    if (*number != 0 || is_one_of(cell, false_words))
        return CELL_READ;
    double other = 0;
    bd_fail(fault, BD_BAD_READING, "\"%.*s\" in column %s %s", QUOTED(cell), source->table.titles[column],
            number_parse_any(cell, &other) ? "has another decimal mark than the rest; see --decimal"
                                           : "is not a finite number");
    return CELL_BAD;
}

static bool settle_mark(file_reader *reader) {
    file_source *source = reader->source;
    char *mark = &source->options.decimal_mark;
    return *mark || settle_decimal_mark(&source->table, &source->plan, mark, &reader->failure);
}

/* Whole numbers need no decimal mark, so it is settled only once a cell has one. */
static char decimal_mark_for(file_reader *reader, bd_text cell) {
    const char *mark = &reader->source->options.decimal_mark;
    if (!*mark && (memchr(cell.data, '.', cell.size) || memchr(cell.data, ',', cell.size)))
        settle_mark(reader);
    return (char)(*mark ? *mark : '.');
}

static inline cell_outcome read_number(file_reader *reader, size_t column, double *number, bd_error *fault) {
    const file_source *source = reader->source;
    bd_text cell = row_cell(&reader->cursor.row, column);
    if (!number_parse(cell, decimal_mark_for(reader, cell), number))
        return read_word(source, column, cell, number, fault);
    for (size_t i = 0; i < source->missing_number_count; i++)
        if (*number == source->missing_numbers[i])
            return CELL_MISSING;
    return CELL_READ;
}

static bool read_time(file_reader *reader) {
    file_source *source = reader->source;
    char room[JOINED_TIME_SIZE];
    bd_text text = plan_time_text(&source->plan, &reader->cursor.row, room);
    time_outcome outcome = time_parse(&reader->time, text, &reader->reading.time_s);
    if (outcome == TIME_NEEDS_ORDER &&
        settle_date_order(&source->table, &source->plan, &source->options.time, &reader->failure)) {
        reader->time.order = source->options.time.order;
        outcome = time_parse(&reader->time, text, &reader->reading.time_s);
    }
    if (outcome == TIME_NEEDS_MARK && settle_mark(reader)) {
        reader->time.decimal_mark = source->options.decimal_mark;
        outcome = time_parse(&reader->time, text, &reader->reading.time_s);
    }
    if (outcome == TIME_READ)
        return true;
    if (text.size == 0)
        return bd_fail(&reader->row_fault, BD_BAD_READING, "the time is empty");
    return bd_fail(&reader->row_fault, BD_BAD_READING,
                   "\"%.*s\" is not a time; see --time, which may be none, and --date-order", QUOTED(text));
}

static cell_outcome worse(cell_outcome a, cell_outcome b) {
    return a > b ? a : b;
}

/* Noise may be left out. Without any of the others, there is no reading. */
static cell_outcome read_extras(file_reader *reader) {
    const role_columns *roles = reader->source->plan.roles;
    file_reading *reading = &reader->reading;
    cell_outcome outcome = CELL_READ;
    for (size_t i = 0; i < reader->extra_count; i++) {
        column_role role = reader->extras[i];
        if (roles[role].count == 0)
            continue;
        cell_outcome cell =
            read_number(reader, roles[role].list[0].index, &reading->extras[role], &reader->row_fault);
        if (cell == CELL_MISSING && (role == ROLE_VAR || role == ROLE_SD))
            reading->extras[role] = NAN;
        else
            outcome = worse(outcome, cell);
    }
    for (size_t i = 0; i < roles[ROLE_X].count; i++)
        outcome = worse(outcome,
                        read_number(reader, roles[ROLE_X].list[i].index, &reading->x[i], &reader->row_fault));
    return outcome;
}

/* Reads the cells that the row's values share. False where the row is no data. */
static bool start_row(file_reader *reader) {
    const file_source *source = reader->source;
    const table_row *row = &reader->cursor.row;
    bd_error *fault = &reader->row_fault;
    fault->code = BD_NO_ERROR;
    if (row->damage)
        bd_fail(fault, BD_BAD_READING, "%s", row->damage);
    else if (row->count > source->table.width)
        bd_fail(fault, BD_BAD_READING, "it has %zu cells, but there are %zu columns", row->count,
                source->table.width);
    bool garbled = fault->code != BD_NO_ERROR;
    reader->reading.time_s = (double)reader->rows;
    if (!(source->plan.roles[ROLE_TIME].count > 0 && read_time(reader)) &&
        is_aside(source, row, reader->rows == 0)) {
        runs_add(&reader->tally.skipped_lines, row->line);
        return false;
    }
    reader->rows++;
    if (garbled) {
        reader->tally.rejected++;
        tally_explain(&reader->tally, row->line, fault->message);
        return false;
    }
    reader->row_outcome = fault->code == BD_NO_ERROR ? read_extras(reader) : CELL_BAD;
    reader->reading.line = row->line;
    return true;
}

static void note_reading(file_reader *reader) {
    const file_reading *reading = &reader->reading;
    uint64_t sum = checksum_number(checksum_text(reader->checksum, reading->name), reading->value);
    if (reader->timed)
        sum = checksum_number(sum, reading->time_s);
    for (size_t i = 0; i < reader->extra_count; i++)
        if (!isnan(reading->extras[reader->extras[i]]))
            sum = checksum_number(sum, reading->extras[reader->extras[i]]);
    for (size_t i = 0; i < reader->source->plan.roles[ROLE_X].count; i++)
        sum = checksum_number(sum, reading->x[i]);
    reader->checksum = sum;
    reader->count++;
    reader->tally.steps_back += reader->timed && reading->time_s < reader->previous_s;
    reader->previous_s = reading->time_s;
    if (reading->time_s > reader->newest_s && reading->time_s < reader->tomorrow_s)
        reader->newest_s = reading->time_s;
}

/* False where the value makes no reading. */
static bool read_value(file_reader *reader, size_t value) {
    file_source *source = reader->source;
    file_reading *reading = &reader->reading;
    file_tally *tally = &reader->tally;
    if (source->after_ms > INT64_MIN && reader->row_outcome != CELL_BAD &&
        to_milliseconds(reading->time_s) <= source->after_ms) {
        tally->too_early++;
        return false;
    }
    bd_error fault;
    fault.code = BD_NO_ERROR;
    cell_outcome own =
        read_number(reader, source->plan.roles[ROLE_VALUE].list[value].index, &reading->value, &fault);
    cell_outcome outcome = own == CELL_MISSING ? own : worse(own, reader->row_outcome);
    if (outcome == CELL_MISSING) {
        tally->missing++;
        runs_add(&tally->missing_lines, reading->line);
    } else if (outcome == CELL_BAD) {
        tally->rejected++;
        tally_explain(tally, reading->line, own == CELL_BAD ? fault.message : reader->row_fault.message);
    } else {
        reading->name = source_name(source, &reader->cursor.row, value);
        return reading->name.data || bd_fail_memory(&reader->failure);
    }
    return false;
}

bool reader_next(file_reader *reader) {
    size_t values = reader->source->plan.roles[ROLE_VALUE].count;
    while (reader->failure.code == BD_NO_ERROR) {
        if (reader->next_value == values) {
            if (!cursor_next(&reader->cursor, &reader->failure))
                return false;
            if (!start_row(reader))
                continue;
            reader->next_value = 0;
        }
        if (read_value(reader, reader->next_value++) && reader->failure.code == BD_NO_ERROR) {
            note_reading(reader);
            return true;
        }
    }
    return false;
}
