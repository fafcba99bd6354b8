/* Parts of a reply, as a table's cells. */
#ifndef BAYESCTL_CELLS_H
#define BAYESCTL_CELLS_H

#include "bayesctl/table.h"
#include "wire/document.h"

/* Adds any value as one cell, with numbers to so many digits. A map reads "key=value key=value". */
void ctl_value_cell(ctl_table *table, const msgpack_object *value, int digits);

/* Adds a summary's status as one cell, with the alerts that fire. */
void ctl_status_cell(ctl_table *table, const msgpack_object *summary);

#endif
