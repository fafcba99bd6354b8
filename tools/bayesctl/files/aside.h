/* Rows among the data that were never meant as data. */
#ifndef BAYESCTL_FILES_ASIDE_H
#define BAYESCTL_FILES_ASIDE_H

#include "bayesctl/files/source.h"

/* For a row with no time that can be read: whether it is a comment, a total, the header again or, as the
 * first row, a line of units. */
bool is_aside(const file_source *source, const table_row *row, bool is_first);

#endif
