/* Times as people and programs write them. */
#ifndef BAYESCTL_FILES_TIMESTAMP_H
#define BAYESCTL_FILES_TIMESTAMP_H

#include "base/text.h"
#include "bayesctl/files/calendar.h"

/* Of a date in digits that does not start with a four-digit year. */
typedef enum { ORDER_UNKNOWN, ORDER_DMY, ORDER_MDY, ORDER_YMD } date_order;

/* Of a time that is a bare number. */
typedef enum {
    UNIT_UNKNOWN, /* none is expected */
    UNIT_SECONDS,
    UNIT_MILLISECONDS,
    UNIT_MICROSECONDS,
    UNIT_NANOSECONDS,
    UNIT_MINUTES,
    UNIT_HOURS,
    UNIT_DAYS,
    UNIT_SPREADSHEET, /* days since 1899-12-30 */
    UNIT_YEARS,
    UNIT_DIGITS, /* 20240131, with hours, minutes and seconds or without */
} time_unit;

/* For a word such as "ms" or "hours", in any letter case; else UNIT_UNKNOWN. */
time_unit time_unit_named(bd_text word);

typedef struct {
    date_order order;
    time_unit unit;
    char decimal_mark; /* for a number such as 1,500; '\0' while it is unknown */
    time_zone zone;    /* for times that name none */
    int this_year;     /* a two-digit year is the latest that is not after it */
    struct {
        char text[16];
        size_t size;
        int64_t midnight_s;
    } last_date; /* most rows repeat the date before */
} time_format;

typedef enum { TIME_UNREADABLE, TIME_READ, TIME_NEEDS_ORDER, TIME_NEEDS_MARK } time_outcome;

time_outcome time_parse(time_format *format, bd_text text, double *unix_s);

/* Whether it is a date in words or with separators, in whichever order. */
bool time_is_spelled(bd_text text);

/* "Z", "UTC", "+01:00", "-0500" and the like. */
bool time_parse_offset(bd_text text, int64_t *offset_s);

enum { TIME_TEXT_SIZE = 40 };

/* As ISO 8601 in UTC, to the millisecond. Returns the text. */
const char *time_write(int64_t unix_ms, char text[TIME_TEXT_SIZE]);

/* What follows the first field of a date that starts with one or two digits; else '\0'. */
char time_separator(bd_text text);

#endif
