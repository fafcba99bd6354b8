#include "bayesctl/files/columns.h"

#include "bayesctl/files/guess.h"
#include "bayesctl/files/number.h"
#include "wire/reading.h"

#include <math.h>

enum { MAX_TIME_COLUMNS = 6 }; /* from the year to the second */

typedef struct {
    column_plan *plan;
    const data_table *table;
    bd_error *error;
} planner;

static bool assign_titled(const planner *p, column_role role, bd_text wanted) {
    size_t column = 0;
    size_t matches = table_find(p->table, wanted, &column);
    if (matches > 1)
        return bd_fail(p->error, BD_BAD_REQUEST,
                       "--%s: %zu columns are titled \"%.*s\"; give its number instead", role_options[role],
                       matches, BD_TEXT_ARGS(wanted));
    if (matches == 1)
        plan_assign(p->plan, role, column, wanted);
    return matches == 1;
}

/* A number is a constant where one makes sense, and otherwise a column's place. */
static bool assign_numbered(const planner *p, column_role role, bd_text wanted) {
    double number = 0;
    if (!number_parse(wanted, '.', &number))
        return false;
    if (role < ROLE_X && role != ROLE_T) {
        p->plan->roles[role].constant = number;
        return true;
    }
    if (number < 1 || number > (double)p->table->width || number != floor(number))
        return false;
    size_t column = (size_t)number - 1;
    const char *title = p->table->titles[column];
    plan_assign(p->plan, role, column, *title ? bd_text_of(title) : wanted);
    return true;
}

static bool assign_one(const planner *p, column_role role, bd_text wanted) {
    return assign_titled(p, role, wanted) || assign_numbered(p, role, wanted) ||
           (role == ROLE_X && assign_list_entries(p->plan, p->table, wanted)) || bd_text_is(wanted, "none") ||
           bd_fail(p->error, BD_BAD_REQUEST, "--%s: there is no column \"%.*s\"; there are: %s",
                   role_options[role], BD_TEXT_ARGS(wanted), list_titles(p->table, NULL).text);
}

/* Commas part a list, unless they belong to a title. */
static bool assign_option(const planner *p, column_role role, const char *given) {
    size_t column = 0;
    if (table_find(p->table, bd_text_of(given), &column) > 0 && strchr(p->table->titles[column], ','))
        return assign_one(p, role, bd_text_of(given));
    if (role < ROLE_X && strchr(given, ','))
        return bd_fail(p->error, BD_BAD_REQUEST,
                       "--%s takes one column, or a number with a decimal point and no comma, not \"%s\"",
                       role_options[role], given);
    for (const char *at = given;; at++) {
        size_t size = strcspn(at, ",");
        if (!assign_one(p, role, without_padding((bd_text){at, size})))
            return false;
        at += size;
        if (*at == '\0')
            return true;
    }
}

static bool check_plan(const planner *p) {
    static const size_t most[ROLE_COUNT] = {
        [ROLE_X] = BD_MAX_FEATURES, [ROLE_TIME] = MAX_TIME_COLUMNS, [ROLE_VALUE] = MAX_COLUMNS};
    for (column_role role = 0; role < ROLE_COUNT; role++)
        if (p->plan->roles[role].count > (most[role] ? most[role] : 1))
            return bd_fail(p->error, BD_LIMIT, "--%s has %zu columns; the limit is %zu", role_options[role],
                           p->plan->roles[role].count, most[role] ? most[role] : 1);
    return p->plan->roles[ROLE_VALUE].count > 0 ||
           bd_fail(p->error, BD_BAD_REQUEST,
                   "no column starts with numbers; choose one with --value from: %s",
                   list_titles(p->table, NULL).text);
}

bool plan_columns(column_plan *plan, const data_table *table, const file_options *options, bd_error *error) {
    if (!plan_init(plan, table, error))
        return false;
    planner p = {plan, table, error};
    for (column_role role = 0; role < ROLE_COUNT; role++)
        for (const char *const *given = options->columns[role]; *given; given++)
            if (!assign_option(&p, role, *given))
                return false;
    return guess_columns(plan, table, options, error) && check_plan(&p);
}
