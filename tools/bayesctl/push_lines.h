/* Readings from stdin, one a line. */
#ifndef BAYESCTL_PUSH_LINES_H
#define BAYESCTL_PUSH_LINES_H

#include "bayesctl/command.h"

typedef struct {
    const char *place;   /* what a tag counts: "line" or "value" */
    uint64_t unreadable; /* lines that never became readings */
    uint64_t complaints;
} ctl_push_log;

/* Warns of a reading that did not count, unless there have been many such warnings. */
void ctl_push_complain(ctl_push_log *log, uint64_t tag, const char *message);

/* Adds a reading for each line until the input ends, tagged with the line's number. */
bool ctl_push_lines(ctl_call *call, const bayesd_reading *defaults, ctl_push_log *log);

#endif
