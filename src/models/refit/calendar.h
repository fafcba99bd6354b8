/* Cuts time into blocks: so many seconds long, or calendar days, months or years in UTC. */
#ifndef BD_MODELS_REFIT_CALENDAR_H
#define BD_MODELS_REFIT_CALENDAR_H

#include "wire/fields.h"

#define BD_LONGEST_S 1e12 /* of a block, or of a gap within a cluster */

typedef enum { BD_NO_BLOCKS, BD_SECONDS, BD_DAYS, BD_MONTHS, BD_YEARS } bd_block_unit;

typedef struct {
    bd_block_unit unit;
    double length_s;            /* of months and years, the average */
    int first_month, first_day; /* a year starts so many months and days after 1 January */
} bd_calendar;

/* From start_s up to, but without, end_s. */
typedef struct {
    double start_s, end_s;
} bd_stretch;

/* Reads a number of seconds, or a unit's name. */
bd_calendar bd_calendar_parse(bd_fields *spec, const char *key);

/* Reads "MM-DD". */
void bd_calendar_parse_start(bd_calendar *calendar, bd_fields *spec, const char *key);

/* NULL for BD_NO_BLOCKS and BD_SECONDS. */
const char *bd_calendar_name(const bd_calendar *calendar);

bd_stretch bd_calendar_block(const bd_calendar *calendar, double time_s);

#endif
