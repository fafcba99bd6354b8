/* From argv to a call. */
#ifndef BAYESCTL_ARGUMENTS_H
#define BAYESCTL_ARGUMENTS_H

#include "bayesctl/command.h"

enum { CTL_MAX_OPTIONS = 64 };

extern const ctl_option ctl_common_options[], ctl_connection_options[];

/* NULL where there is none of that name. */
const ctl_command *ctl_find_command(const char *name);

/* Lists a command's own options and its shared ones, each name once. Returns how many. */
size_t ctl_own_options(const ctl_command *command, const ctl_option *options[CTL_MAX_OPTIONS]);

/* Leaves the command NULL where none is named. Release with ctl_call_free(), also after a failure. */
bool ctl_parse(ctl_call *call, int count, char **words);
void ctl_call_free(ctl_call *call);

#endif
