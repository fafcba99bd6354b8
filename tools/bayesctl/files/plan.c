#include "bayesctl/files/plan.h"

#include "bayesctl/files/number.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    TITLES_SHOWN = 8,
    MINUTE_PLACE = 4, /* in year, month, day, hour, minute, second */
};

bool plan_init(column_plan *plan, const data_table *table, bd_error *error) {
    *plan = (column_plan){.used = calloc(table->width + 1, sizeof(bool))};
    bool ok = plan->used;
    for (column_role role = 0; role < ROLE_COUNT; role++) {
        plan->roles[role] = (role_columns){calloc(table->width + 1, sizeof(column_choice)), 0, NAN};
        ok = ok && plan->roles[role].list;
    }
    return ok || bd_fail_memory(error);
}

bool plan_has(const column_plan *plan, column_role role) {
    return plan->roles[role].count > 0 || !isnan(plan->roles[role].constant);
}

void plan_assign(column_plan *plan, column_role role, size_t column, bd_text label) {
    role_columns *columns = &plan->roles[role];
    for (size_t i = 0; plan->used[column] && i < columns->count; i++)
        if (columns->list[i].index == column)
            return;
    columns->list[columns->count++] = (column_choice){column, label};
    plan->used[column] = true;
}

static void list_title(title_list *list, const char *title) {
    size_t size = strlen(list->text);
    if (list->count <= TITLES_SHOWN)
        snprintf(list->text + size, sizeof list->text - size, "%s%s", list->count ? ", " : "",
                 list->count < TITLES_SHOWN ? title : "...");
    list->count++;
    bd_make_printable(list->text);
}

title_list list_titles(const data_table *table, const bool *left_out) {
    title_list list = {0};
    for (size_t column = 0; column < table->width; column++)
        if (*table->titles[column] && !(left_out && left_out[column]))
            list_title(&list, table->titles[column]);
    return list;
}

void plan_free(column_plan *plan) {
    for (column_role role = 0; role < ROLE_COUNT; role++)
        free(plan->roles[role].list);
    free(plan->used);
}

bd_text plan_time_text(const column_plan *plan, const table_row *row, char room[JOINED_TIME_SIZE]) {
    const role_columns *time = &plan->roles[ROLE_TIME];
    if (time->count == 1)
        return row_cell(row, time->list[0].index);
    size_t size = 0;
    for (size_t i = 0; i < time->count; i++) {
        bd_text cell = row_cell(row, time->list[i].index);
        if (cell.size == 0 || size + cell.size + 1 >= JOINED_TIME_SIZE)
            return cell.size == 0 ? cell : bd_text_of("(too long)");
        if (i >= MINUTE_PLACE && is_digit(cell.data[0])) {
            room[size - 1] = ':';
            if (cell.size == 1 || !is_digit(cell.data[1]))
                room[size++] = '0';
        }
        memcpy(room + size, cell.data, cell.size);
        size += cell.size;
        room[size++] = ' ';
    }
    return without_padding((bd_text){room, size});
}

void plan_print(const column_plan *plan, const data_table *table) {
    if (table->header_line > 1)
        printf("The header is on line %" PRIu64 ". ", table->header_line);
    const char *separator = "Read ";
    for (int role = ROLE_COUNT - 1; role >= 0; role--) {
        title_list list = {0};
        for (size_t i = 0; i < plan->roles[role].count; i++)
            list_title(&list, table->titles[plan->roles[role].list[i].index]);
        if (list.count == 0)
            continue;
        printf("%s%s from %s", separator, role == ROLE_NAME ? "name" : role_options[role], list.text);
        separator = "; ";
    }
    title_list unused = list_titles(table, plan->used);
    printf(unused.count ? ". Not read: %s.\n" : ".%s\n", unused.text);
}
