#include "models/refit/calendar.h"

#include <ctype.h>
#include <math.h>
#include <time.h>

#define DAY_S 86400.0
#define YEAR_S (365.2425 * DAY_S)
#define SHORTEST_S 1e-3 /* the oldest time allowed resolves about a tenth of this */

static const struct {
    const char *name;
    double length_s;
} units[] = {[BD_DAYS] = {"day", DAY_S}, [BD_MONTHS] = {"month", YEAR_S / 12}, [BD_YEARS] = {"year", YEAR_S}};

bd_calendar bd_calendar_parse(bd_fields *spec, const char *key) {
    const msgpack_object *given = bd_field(spec, key);
    for (bd_block_unit unit = BD_DAYS; given && unit <= BD_YEARS; unit++)
        if (bd_text_is(bd_object_text(given), units[unit].name))
            return (bd_calendar){.unit = unit, .length_s = units[unit].length_s};
    double length_s = bd_object_number(given);
    if (length_s >= SHORTEST_S && length_s <= BD_LONGEST_S)
        return (bd_calendar){.unit = BD_SECONDS, .length_s = length_s};
    if (given)
        bd_fields_fail(spec, "%s must be day, month, year or a number of seconds from %g to %g", key,
                       SHORTEST_S, BD_LONGEST_S);
    return (bd_calendar){0};
}

static int two_digits(const char *text) {
    bool digits = isdigit((unsigned char)text[0]) && isdigit((unsigned char)text[1]);
    return digits ? (text[0] - '0') * 10 + (text[1] - '0') : 0;
}

void bd_calendar_parse_start(bd_calendar *calendar, bd_fields *spec, const char *key) {
    static const int days[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    const msgpack_object *given = bd_field(spec, key);
    if (!given)
        return;
    bd_text text = bd_object_text(given);
    bool shaped = text.size == 5 && text.data[2] == '-';
    int month = shaped ? two_digits(text.data) : 0, day = shaped ? two_digits(text.data + 3) : 0;
    if (calendar->unit != BD_YEARS)
        bd_fields_fail(spec, "%s needs \"block\": \"year\"", key);
    else if (month < 1 || month > 12 || day < 1 || day > days[month - 1])
        bd_fields_fail(spec, "%s must be a month and day that every year has, such as \"10-01\"", key);
    calendar->first_month = month - 1;
    calendar->first_day = day - 1;
}

const char *bd_calendar_name(const bd_calendar *calendar) {
    return units[calendar->unit].name;
}

/* Of the block with this number; block 0 starts in 1970. */
static double start_of(const bd_calendar *calendar, double number) {
    if (calendar->unit != BD_MONTHS && calendar->unit != BD_YEARS)
        return number * calendar->length_s;
    int months = (int)fmax(-1e8, fmin(calendar->unit == BD_YEARS ? 12 * number : number, 1e8));
    struct tm date = {
        .tm_year = 70, .tm_mon = months + calendar->first_month, .tm_mday = 1 + calendar->first_day};
    return (double)timegm(&date);
}

bd_stretch bd_calendar_block(const bd_calendar *calendar, double time_s) {
    /* The average length puts this within one block of the right one. */
    double number = floor((time_s - start_of(calendar, 0)) / calendar->length_s);
    bd_stretch block = {start_of(calendar, number), start_of(calendar, number + 1)};
    if (time_s < block.start_s)
        return (bd_stretch){start_of(calendar, number - 1), block.start_s};
    if (time_s >= block.end_s)
        return (bd_stretch){block.end_s, start_of(calendar, number + 2)};
    return block;
}
