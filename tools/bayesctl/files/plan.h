/* Which column holds what. */
#ifndef BAYESCTL_FILES_PLAN_H
#define BAYESCTL_FILES_PLAN_H

#include "bayesctl/files/options.h"
#include "bayesctl/files/table.h"

typedef struct {
    size_t index;
    bd_text label; /* the title, as the user spelt it if they did */
} column_choice;

typedef struct {
    column_choice *list;
    size_t count;
    double constant; /* for all rows; NaN where there is none */
} role_columns;

typedef struct {
    role_columns roles[ROLE_COUNT];
    bool *used; /* for each column of the table */
} column_plan;

/* Release with plan_free(), also after a failure. */
bool plan_init(column_plan *plan, const data_table *table, bd_error *error);
void plan_free(column_plan *plan);

void plan_assign(column_plan *plan, column_role role, size_t column, bd_text label);
bool plan_has(const column_plan *plan, column_role role);

/* The row's time; the cells of several columns are joined in `room`, as in "2024 1 31 9:05". */
enum { JOINED_TIME_SIZE = 96 };
bd_text plan_time_text(const column_plan *plan, const table_row *row, char room[JOINED_TIME_SIZE]);

/* A list of titles for a message; a long one is cut short. */
typedef struct {
    char text[BD_MESSAGE_SIZE / 2];
    size_t count;
} title_list;

/* `left_out` has an entry for each column, or is NULL. */
title_list list_titles(const data_table *table, const bool *left_out);

/* Prints a line on stdout that says what each column was taken for. */
void plan_print(const column_plan *plan, const data_table *table);

#endif
