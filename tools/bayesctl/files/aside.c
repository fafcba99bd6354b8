#include "bayesctl/files/aside.h"

#include "bayesctl/files/number.h"
#include "bayesctl/files/words.h"

static bool starts_with_role(const column_plan *plan, column_role role) {
    return plan->roles[role].count > 0 && plan->roles[role].list[0].index == 0;
}

/* Such as #N/A or #DIV/0! */
static bool is_spreadsheet_error(bd_text cell) {
    return cell.size > 1 && cell.data[0] == '#' && !memchr(cell.data, ' ', cell.size) &&
           (cell.data[cell.size - 1] == '!' || cell.data[cell.size - 1] == '?' ||
            is_one_of(cell, missing_words));
}

/* "m3/s" could be one; "about 5" is a reading gone wrong. */
static bool could_be_unit(const file_source *source, bd_text cell) {
    for (size_t i = 0; i < cell.size; i++)
        if (is_digit(cell.data[i]) && (i == 0 || (!is_letter(cell.data[i - 1]) && cell.data[i - 1] != '^')))
            return false;
    return cell.size > 0 && cell.data[0] != '#' && !is_one_of(cell, missing_words) &&
           !is_one_of(cell, source->options.missing) && !is_one_of(cell, true_words) &&
           !is_one_of(cell, false_words) && !is_one_of(cell, infinite_words);
}

static bool is_units(const file_source *source, const table_row *row) {
    const role_columns *values = &source->plan.roles[ROLE_VALUE];
    /* Where a time is expected, its absence is evidence enough. */
    bool likely = plan_has(&source->plan, ROLE_TIME);
    for (size_t i = 0; i < values->count; i++) {
        bd_text cell = row_cell(row, values->list[i].index);
        double number = 0;
        if (number_parse_any(cell, &number))
            return false;
        likely |= could_be_unit(source, cell);
    }
    return likely;
}

bool is_aside(const file_source *source, const table_row *row, bool is_first) {
    const column_plan *plan = &source->plan;
    if (source->table.json_columns)
        return false;
    bd_text label = row->cells[0];
    size_t value = plan->roles[ROLE_VALUE].list[0].index;
    if (source->table.header_line > 0 &&
        ((is_first && is_units(source, row)) ||
         (*source->table.titles[value] && bd_text_is(row_cell(row, value), source->table.titles[value]))))
        return true;
    if (label.size == 0 || is_digit(label.data[0]))
        return false;
    if (starts_with_role(plan, ROLE_NAME) && !plan_has(plan, ROLE_TIME)) /* "#2" or "total" may be a name */
        return is_remark(label) && (row->count == 1 || label.size == 1 || label.data[1] == ' ');
    return is_remark(label) ? !is_spreadsheet_error(label) : is_one_of(label, total_words);
}
