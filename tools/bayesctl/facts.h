/* The result of a command that has no daemon's reply to show. */
#ifndef BAYESCTL_FACTS_H
#define BAYESCTL_FACTS_H

#include "bayesctl/command.h"

/* Prints keys and values, which alternate and end with NULL: one pair a line, or as one JSON map. */
bool ctl_print_facts(ctl_call *call, const char *const *facts);

#endif
