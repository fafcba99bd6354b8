/* Fills the roles that no option speaks of, from the titles and the first rows. */
#ifndef BAYESCTL_FILES_GUESS_H
#define BAYESCTL_FILES_GUESS_H

#include "bayesctl/files/plan.h"

bool guess_columns(column_plan *plan, const data_table *table, const file_options *options, bd_error *error);

/* Takes the columns KEY.1, KEY.2 and so on, which a JSON list gives, as the features. False if none. */
bool assign_list_entries(column_plan *plan, const data_table *table, bd_text key);

#endif
