#include "bayesctl/files/options.h"

#include <strings.h>
#include <time.h>

const char *const role_options[ROLE_COUNT] = {
    [ROLE_VAR] = "var",           [ROLE_SD] = "sd", [ROLE_T] = "t",       [ROLE_TRIALS] = "trials",
    [ROLE_EXPOSURE] = "exposure", [ROLE_X] = "x",   [ROLE_TIME] = "time", [ROLE_NAME] = "name-column",
    [ROLE_VALUE] = "value",
};

/* A list of these ends with {0}. */
typedef struct {
    const char *word;
    int meaning;
} choice;

static bool read_choice(ctl_call *call, const char *option, const choice *choices, const char *expected,
                        int *meaning) {
    const char *given = ctl_value(call, option);
    for (; given && choices->word; choices++)
        if (strcasecmp(given, choices->word) == 0) {
            *meaning = choices->meaning;
            return true;
        }
    return !given || ctl_misuse(call, "--%s takes %s, not \"%s\"", option, expected, given);
}

static bool read_list(ctl_call *call, const char *option, const char **list) {
    for (size_t i = 0; i < MAX_REPEATS; i++)
        list[i] = ctl_value_at(call, option, i);
    return !ctl_value_at(call, option, MAX_REPEATS) ||
           ctl_misuse(call, "--%s is given over %d times", option, MAX_REPEATS);
}

static bool read_marks(file_options *options, ctl_call *call) {
    static const choice separators[] = {{"tab", '\t'},
                                        {"\\t", '\t'},
                                        {"space", ' '},
                                        {"comma", ','},
                                        {"none", '\n'},
                                        {"semicolon", ';'},
                                        {0}};
    static const choice marks[] = {{"point", '.'}, {".", '.'}, {"comma", ','}, {",", ','}, {0}};
    const char *given = ctl_value(call, "separator");
    int separator = given && strlen(given) == 1 && *given != '"' ? *given : 0;
    int mark = 0;
    bool ok = (separator ||
               read_choice(call, "separator", separators, "one character, tab, space or none", &separator)) &&
              read_choice(call, "decimal", marks, "point or comma", &mark);
    options->separator = (char)separator;
    options->decimal_mark = (char)mark;
    return ok;
}

static bool read_zone(time_zone *zone, const char *name, ctl_call *call) {
    if (!time_parse_offset(bd_text_of(name), &zone->offset_s))
        return zone_follow(zone, name, &call->error);
    return zone->offset_s == 0 || strpbrk(name, "+-") ||
           ctl_misuse(call,
                      "--zone %s may or may not mean summer time too; give a place such as Europe/Berlin, or "
                      "the fixed offset %+03d:00",
                      name, (int)(zone->offset_s / HOUR_S));
}

static bool read_time_format(time_format *format, ctl_call *call) {
    static const choice orders[] = {{"dmy", ORDER_DMY}, {"mdy", ORDER_MDY}, {"ymd", ORDER_YMD}, {0}};
    int order = ORDER_UNKNOWN;
    if (!read_choice(call, "date-order", orders, "dmy, mdy or ymd", &order))
        return false;
    const char *unit_name = ctl_value(call, "time-unit");
    time_unit unit = unit_name ? time_unit_named(bd_text_of(unit_name)) : UNIT_UNKNOWN;
    if (unit_name && unit == UNIT_UNKNOWN)
        return ctl_misuse(call, "--time-unit takes " TIME_UNIT_NAMES ", not \"%s\"", unit_name);
    time_t now = time(NULL);
    struct tm today = {0};
    gmtime_r(&now, &today);
    *format = (time_format){.order = order, .unit = unit, .this_year = today.tm_year + 1900};
    const char *zone = ctl_value(call, "zone");
    return !zone || read_zone(&format->zone, zone, call);
}

bool file_options_read(file_options *options, ctl_call *call) {
    *options = (file_options){
        .path = call->arguments[0], .name = ctl_value(call, "name"), .header_line = HEADER_UNKNOWN};
    for (column_role role = 0; role < ROLE_COUNT; role++)
        if (!read_list(call, role_options[role], options->columns[role]))
            return false;
    return read_list(call, "missing", options->missing) && read_marks(options, call) &&
           ctl_integer(call, "header", 0, INT64_MAX, &options->header_line) &&
           read_time_format(&options->time, call);
}
