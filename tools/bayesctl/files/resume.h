/* Decides where a push starts, so that no reading counts twice. */
#ifndef BAYESCTL_FILES_RESUME_H
#define BAYESCTL_FILES_RESUME_H

#include "bayesctl/files/ledger.h"

/* A reader that stands before the first reading that the daemon lacks; with `again`, before the very first.
 * NULL on failure, which includes a file that has changed in what was loaded. Release with reader_free(). */
file_reader *resume_reading(file_ledger *ledger, file_source *source, bool again);

#endif
