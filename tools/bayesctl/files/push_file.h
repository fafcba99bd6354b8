/* bayesctl push FILE */
#ifndef BAYESCTL_FILES_PUSH_FILE_H
#define BAYESCTL_FILES_PUSH_FILE_H

#include "bayesctl/command.h"

extern const ctl_option ctl_push_file_options[];

bool ctl_push_file(ctl_call *call);

#endif
