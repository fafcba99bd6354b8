#include "wire/row.h"

void bd_row_fault(bd_row *row, bd_fault fault, bd_row_key key) {
    if (row->fault > BD_FAULT_RANGE)
        return;
    row->fault = (uint8_t)fault;
    row->fault_key = (uint8_t)key;
}

void bd_row_fault_unknown(bd_row *row, bd_text key) {
    if (row->fault > BD_FAULT_RANGE)
        return;
    bd_row_fault(row, BD_FAULT_UNKNOWN_KEY, BD_ROW_KEYS);
    row->unknown_key = key.data;
    row->unknown_key_size = (uint8_t)(key.size < BD_MAX_NAME ? key.size : BD_MAX_NAME);
}

static const char *type_of(bd_row_key key) {
    if (key == BD_ROW_NAME)
        return "a string";
    return key == BD_ROW_X ? "an array of numbers" : "a number";
}

static bool explain_unknown(const bd_row *row, bd_error *error) {
    if (!row->unknown_key)
        return bd_fail(error, BD_BAD_READING, "a reading's keys must be strings");
    return bd_fail(error, BD_BAD_READING,
                   "unknown key \"%.*s\"; a reading has name, value, var or sd, time, t, x, trials, exposure",
                   row->unknown_key_size, row->unknown_key);
}

bool bd_row_explain(const bd_row *row, bd_error *error) {
    if (row->fault == BD_FAULT_NOT_A_MAP)
        return bd_fail(error, BD_BAD_READING, "a reading must be a map");
    if (row->fault == BD_FAULT_UNKNOWN_KEY)
        return explain_unknown(row, error);
    const bd_row_rule *rule = &bd_row_rules[row->fault_key];
    switch (row->fault) {
    case BD_FAULT_RANGE:
        return bd_fail(error, BD_BAD_READING, "%s must be finite, and %s", rule->name, rule->range);
    case BD_FAULT_TYPE:
        return bd_fail(error, BD_BAD_READING, "%s must be %s", rule->name, type_of(row->fault_key));
    case BD_FAULT_TWICE:
        if (rule->bit == BD_KEY_VAR)
            return bd_fail(error, BD_BAD_READING, "give the noise once, as var or as sd");
        return bd_fail(error, BD_BAD_READING, "%s is given twice", rule->name);
    case BD_FAULT_LENGTH:
        return bd_fail(error, BD_BAD_READING, "the column %s is not as long as value", rule->name);
    default:
        return bd_fail(error, BD_LIMIT, "x has over %d features", BD_MAX_FEATURES);
    }
}

bd_row_key bd_row_key_among(unsigned bits) {
    bd_row_key key = 0;
    while (key + 1 < BD_ROW_KEYS && !(bd_row_rules[key].bit & bits))
        key++;
    return key;
}

const char *bd_key_name(unsigned bits) {
    bd_row_key key = bd_row_key_among(bits);
    return key == BD_ROW_VAR ? "var (or sd)" : bd_row_rules[key].name;
}
