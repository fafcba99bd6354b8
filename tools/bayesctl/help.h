/* --help, laid out as help2man reads it. */
#ifndef BAYESCTL_HELP_H
#define BAYESCTL_HELP_H

#include "bayesctl/command.h"

/* For NULL, the list of commands. */
void ctl_print_help(const ctl_command *command);

#endif
