/* Settles what one cell leaves open by looking at the rest of the file. Where that does not help either, each
 * of these fails with the line, the value and the option that would. */
#ifndef BAYESCTL_FILES_SETTLE_H
#define BAYESCTL_FILES_SETTLE_H

#include "bayesctl/files/plan.h"

bool settle_decimal_mark(const data_table *table, const column_plan *plan, char *mark, bd_error *error);
bool settle_date_order(const data_table *table, const column_plan *plan, time_format *format,
                       bd_error *error);

/* Leaves the unit unknown where the first times are not bare numbers. */
bool settle_time_unit(const data_table *table, const column_plan *plan, time_format *format, bd_error *error);

#endif
