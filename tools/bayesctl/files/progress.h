/* How far a file has been read, on stderr where that is a terminal. */
#ifndef BAYESCTL_FILES_PROGRESS_H
#define BAYESCTL_FILES_PROGRESS_H

#include "bayesctl/files/reader.h"

void progress_show(const file_reader *reader);
void progress_clear(void);

#endif
