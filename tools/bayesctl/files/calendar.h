/* Dates and time zones. */
#ifndef BAYESCTL_FILES_CALENDAR_H
#define BAYESCTL_FILES_CALENDAR_H

#include "base/error.h"

#include <stdint.h>

enum { MINUTE_S = 60, HOUR_S = 3600, DAY_S = 86400 };

/* Unix time at the start of a Gregorian day, from the year 1 on. False where there is no such day. */
bool calendar_midnight(int year, int month, int day, int64_t *unix_s);

/* Start from {0}, which is UTC. */
typedef struct {
    bool follows_rules; /* those of the TZ variable; otherwise the offset is fixed */
    int64_t offset_s;   /* east of Greenwich */
    int64_t steady_day; /* a local day, if not 0, on which the offset is known to hold */
    int64_t last_s;
} time_zone;

/* Takes "local" or a name such as "Europe/Oslo", and sets TZ. */
bool zone_follow(time_zone *zone, const char *name, bd_error *error);

/* Where clocks go back and an hour comes twice, takes the earlier time unless that has been passed. */
int64_t zone_to_unix(time_zone *zone, int64_t local_s);

#endif
