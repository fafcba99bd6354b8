/* Gives the columns their roles: as the options say, and then by guess_columns(). */
#ifndef BAYESCTL_FILES_COLUMNS_H
#define BAYESCTL_FILES_COLUMNS_H

#include "bayesctl/files/plan.h"

/* Release with plan_free(), also after a failure. The plan borrows from the table and the options. */
bool plan_columns(column_plan *plan, const data_table *table, const file_options *options, bd_error *error);

#endif
