/* Tells from a file's first rows what kind of table it is. */
#ifndef BAYESCTL_FILES_RECOGNISE_H
#define BAYESCTL_FILES_RECOGNISE_H

#include "bayesctl/files/options.h"
#include "bayesctl/files/table.h"

/* Release with table_close(), also after a failure. */
bool table_open(data_table *table, const file_options *options, bd_error *error);

#endif
