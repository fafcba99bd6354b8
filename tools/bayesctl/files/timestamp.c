#include "bayesctl/files/timestamp.h"

#include "bayesctl/files/number.h"
#include "bayesctl/files/words.h"

#include <math.h>
#include <stdio.h>
#include <strings.h>
#include <time.h>

typedef struct {
    const char *at, *end;
} scanner;

/* A number, or a month by its name. */
typedef struct {
    int value;
    int digits; /* 0 for a name */
} field;

enum { MAX_FIELD_DIGITS = 9, YEAR_DIGITS = 4, DATE_DIGITS = 8, LEAP_YEAR = 2000 };

static char peek(const scanner *text) {
    return (char)(text->at < text->end ? *text->at : '\0');
}

static bool take(scanner *text, char byte) {
    bool found = peek(text) == byte;
    text->at += found;
    return found;
}

static void skip_spaces(scanner *text) {
    while (take(text, ' '))
        continue;
}

static field take_digits(scanner *text, int most) {
    field number = {0};
    for (; number.digits < most && is_digit(peek(text)); number.digits++)
        number.value = number.value * 10 + (*text->at++ - '0');
    return number;
}

/* -1 where there are not two digits. */
static int take_pair(scanner *text) {
    if (text->end - text->at < 2 || !is_digit(text->at[0]) || !is_digit(text->at[1]))
        return -1;
    text->at += 2;
    return (text->at[-2] - '0') * 10 + (text->at[-1] - '0');
}

/* Takes one of the words, in any case, whole or cut to three letters or more. Returns its place from 1. */
static int take_word(scanner *text, const char *const *words) {
    size_t size = 0;
    while (text->at + size < text->end && is_letter(text->at[size]))
        size++;
    for (int i = 0; size > 0 && words[i]; i++)
        if (strncasecmp(words[i], text->at, size) == 0 && (size >= 3 || words[i][size] == '\0')) {
            text->at += size;
            return i + 1;
        }
    return 0;
}

static bool take_date_field(scanner *text, field *found) {
    static const char *const months[] = {"january",  "february", "march",  "april",     "may",
                                         "june",     "july",     "august", "september", "october",
                                         "november", "december", NULL};
    *found = take_digits(text, DATE_DIGITS);
    if (found->digits == 0)
        found->value = take_word(text, months);
    return found->digits > 0 || found->value > 0;
}

/* Returns it; '\0' where there is none. */
static char take_date_separator(scanner *text) {
    char separator = peek(text);
    if (separator != '-' && separator != '/' && separator != '.' && separator != ',' && separator != ' ')
        return '\0';
    text->at++;
    skip_spaces(text);
    return separator;
}

static time_outcome to_midnight(const time_format *format, field year, field month, field day, int64_t *out) {
    if (year.digits == 2)
        year.value = format->this_year - (format->this_year - year.value) % 100;
    bool valid = (year.digits == 2 || year.digits == YEAR_DIGITS) && day.digits > 0 &&
                 calendar_midnight(year.value, month.value, day.value, out);
    return valid ? TIME_READ : TIME_UNREADABLE;
}

static time_outcome from_three(const time_format *format, const field *parts, int64_t *out) {
    date_order order = format->order;
    bool short_year_first = order == ORDER_YMD && parts[2].digits != YEAR_DIGITS;
    if (parts[0].digits == 0)
        order = ORDER_MDY;
    else if (parts[0].digits == YEAR_DIGITS || short_year_first)
        order = ORDER_YMD;
    else if (parts[1].digits == 0)
        order = ORDER_DMY;
    if (order == ORDER_UNKNOWN)
        return TIME_NEEDS_ORDER;
    if (order == ORDER_YMD)
        return to_midnight(format, parts[0], parts[1], parts[2], out);
    return to_midnight(format, parts[2], parts[order == ORDER_DMY], parts[order != ORDER_DMY], out);
}

/* A year and a month stand for the month's first day. */
static time_outcome from_two(const time_format *format, const field *parts, char separator, int64_t *out) {
    bool year_first = parts[0].digits == YEAR_DIGITS;
    field year = parts[!year_first];
    field month = parts[year_first];
    if (year.digits != YEAR_DIGITS || ((separator == '.' || separator == ',') && month.digits > 0))
        return TIME_UNREADABLE;
    return to_midnight(format, year, month, (field){1, 1}, out);
}

static time_outcome take_new_date(const time_format *format, scanner *text, int64_t *midnight_s) {
    static const char *const weekdays[] = {"monday", "tuesday",  "wednesday", "thursday",
                                           "friday", "saturday", "sunday",    NULL};
    if (take_word(text, weekdays))
        take_date_separator(text);
    field parts[3];
    if (!take_date_field(text, &parts[0]))
        return TIME_UNREADABLE;
    int run = parts[0].value;
    if (parts[0].digits == DATE_DIGITS)
        return calendar_midnight(run / 10000, run / 100 % 100, run % 100, midnight_s) ? TIME_READ
                                                                                      : TIME_UNREADABLE;
    char separator = take_date_separator(text);
    if (!separator || !take_date_field(text, &parts[1]))
        return TIME_UNREADABLE;
    if (text->at == text->end)
        return from_two(format, parts, separator, midnight_s);
    if (!take_date_separator(text) || !take_date_field(text, &parts[2]))
        return TIME_UNREADABLE;
    return from_three(format, parts, midnight_s);
}

static time_outcome take_date(time_format *format, scanner *text, int64_t *midnight_s) {
    const char *start = text->at;
    size_t size = format->last_date.size;
    if (size > 0 && size < (size_t)(text->end - start) && !is_digit(start[size]) &&
        memcmp(start, format->last_date.text, size) == 0) {
        text->at += size;
        *midnight_s = format->last_date.midnight_s;
        return TIME_READ;
    }
    time_outcome outcome = take_new_date(format, text, midnight_s);
    size = (size_t)(text->at - start);
    if (outcome == TIME_READ && text->at < text->end && size <= sizeof format->last_date.text) {
        memcpy(format->last_date.text, start, size);
        format->last_date.size = size;
        format->last_date.midnight_s = *midnight_s;
    }
    return outcome;
}

static double take_fraction(scanner *text) {
    static const double scales[MAX_FIELD_DIGITS + 1] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9};
    if (!take(text, '.') && !take(text, ','))
        return 0;
    field fraction = take_digits(text, MAX_FIELD_DIGITS);
    return fraction.value / scales[fraction.digits];
}

static bool take_clock(scanner *text, int64_t *since_midnight_s, double *fraction_s) {
    static const char *const halves[] = {"am", "pm", NULL};
    field hour = take_digits(text, 2);
    int minute = take(text, ':') || is_digit(peek(text)) ? take_pair(text) : 0;
    int second = 0;
    if (take(text, ':') || is_digit(peek(text))) {
        second = take_pair(text);
        *fraction_s = take_fraction(text);
    }
    skip_spaces(text);
    int half = text->end - text->at >= 2 ? take_word(text, halves) : 0;
    if (half && hour.value > 12)
        return false;
    *since_midnight_s =
        (half ? hour.value % 12 + (half - 1) * 12 : hour.value) * HOUR_S + minute * MINUTE_S + second;
    return hour.digits > 0 && minute >= 0 && minute < 60 && second >= 0 && second <= 60 &&
           *since_midnight_s <= DAY_S;
}

/* Abbreviations that mean several zones, such as CST and IST, are left out. */
static bool take_offset(scanner *text, int64_t *offset_s) {
    static const char *const names[] = {"utc", "gmt", "cet", "cest", "eet", "eest", "est",
                                        "edt", "mst", "mdt", "pst",  "pdt", "jst",  NULL};
    static const int hours_east[] = {0, 0, 1, 2, 2, 3, -5, -4, -7, -6, -8, -7, 9};
    *offset_s = 0;
    if (take(text, 'Z') || take(text, 'z'))
        return true;
    int named = take_word(text, names);
    if (named && hours_east[named - 1] != 0) {
        *offset_s = (int64_t)hours_east[named - 1] * HOUR_S;
        return true;
    }
    bool west = take(text, '-');
    if (!west && !take(text, '+'))
        return named;
    field hour = take_digits(text, 2);
    int minute = take(text, ':') || is_digit(peek(text)) ? take_pair(text) : 0;
    *offset_s = (int64_t)(west ? -1 : 1) * (hour.value * HOUR_S + minute * MINUTE_S);
    return hour.digits > 0 && hour.value <= 14 && minute >= 0 && minute < 60;
}

bool time_parse_offset(bd_text text, int64_t *offset_s) {
    scanner rest = {text.data, text.data + text.size};
    skip_spaces(&rest);
    return take_offset(&rest, offset_s) && rest.at == rest.end;
}

static time_outcome parse_spelled(time_format *format, bd_text text, double *unix_s) {
    scanner rest = {text.data, text.data + text.size};
    int64_t midnight_s = 0;
    time_outcome outcome = take_date(format, &rest, &midnight_s);
    if (outcome != TIME_READ)
        return outcome;
    int64_t clock_s = 0;
    double fraction_s = 0;
    if (rest.at < rest.end) {
        (void)(take(&rest, 'T') || take(&rest, 't') || take(&rest, ',') || take(&rest, '_') ||
               take(&rest, ':'));
        skip_spaces(&rest);
        if (!take_clock(&rest, &clock_s, &fraction_s))
            return TIME_UNREADABLE;
    }
    int64_t offset_s = 0;
    if (rest.at == rest.end)
        *unix_s = (double)zone_to_unix(&format->zone, midnight_s + clock_s) + fraction_s;
    else if (time_parse_offset((bd_text){rest.at, (size_t)(rest.end - rest.at)}, &offset_s))
        *unix_s = (double)(midnight_s + clock_s - offset_s) + fraction_s;
    else
        return TIME_UNREADABLE;
    return TIME_READ;
}

static bool from_years(time_zone *zone, double years, double *unix_s) {
    enum { LAST_YEAR = 9999 };
    int64_t start_s = 0;
    int64_t end_s = 0;
    if (years < 1 || years > LAST_YEAR)
        return false;
    calendar_midnight((int)years, 1, 1, &start_s);
    calendar_midnight((int)years + 1, 1, 1, &end_s);
    *unix_s = (double)zone_to_unix(zone, start_s) + (years - floor(years)) * (double)(end_s - start_s);
    return true;
}

static bool from_spreadsheet(time_zone *zone, double days, double *unix_s) {
    enum { DAYS_TO_1970 = 25569, LAST_DAY = 2958465 };
    if (fabs(days) > LAST_DAY)
        return false;
    double local_s = round((days - DAYS_TO_1970) * DAY_S * 1e3) / 1e3;
    *unix_s = (double)zone_to_unix(zone, (int64_t)floor(local_s)) + (local_s - floor(local_s));
    return true;
}

static const struct {
    const char *names[6];
    double seconds, parts; /* so many parts make so many seconds, which keeps both exact */
} units[] = {
    [UNIT_SECONDS] = {{"s", "sec", "secs", "seconds"}, 1, 1},
    [UNIT_MILLISECONDS] = {{"ms", "msec", "millis", "milliseconds"}, 1, 1e3},
    [UNIT_MICROSECONDS] = {{"us", "\u00b5s", "\u03bcs", "micros", "microseconds"}, 1, 1e6},
    [UNIT_NANOSECONDS] = {{"ns", "nanos", "nanoseconds"}, 1, 1e9},
    [UNIT_MINUTES] = {{"min", "mins", "minutes"}, MINUTE_S, 1},
    [UNIT_HOURS] = {{"h", "hr", "hrs", "hours"}, HOUR_S, 1},
    [UNIT_DAYS] = {{"d", "days"}, DAY_S, 1},
    [UNIT_SPREADSHEET] = {.names = {"excel"}},
    [UNIT_YEARS] = {.names = {"year"}},
    [UNIT_DIGITS] = {.names = {"yyyymmdd"}},
};

time_unit time_unit_named(bd_text word) {
    for (time_unit unit = UNIT_SECONDS; unit <= UNIT_DIGITS; unit++)
        if (is_one_of(word, units[unit].names))
            return unit;
    return UNIT_UNKNOWN;
}

static bool from_number(time_format *format, double number, double *unix_s) {
    if (format->unit == UNIT_YEARS)
        return from_years(&format->zone, number, unix_s);
    if (format->unit == UNIT_SPREADSHEET)
        return from_spreadsheet(&format->zone, number, unix_s);
    *unix_s = number * units[format->unit].seconds / units[format->unit].parts;
    return true;
}

time_outcome time_parse(time_format *format, bd_text text, double *unix_s) {
    double number = 0;
    if (format->unit == UNIT_UNKNOWN || format->unit == UNIT_DIGITS || !number_parse_any(text, &number))
        return parse_spelled(format, text, unix_s);
    if (number_is_ambiguous(text) &&
        !(format->decimal_mark && number_parse(text, format->decimal_mark, &number)))
        return TIME_NEEDS_MARK;
    return from_number(format, number, unix_s) ? TIME_READ : TIME_UNREADABLE;
}

bool time_is_spelled(bd_text text) {
    double ignored = 0;
    for (date_order order = ORDER_DMY; order <= ORDER_YMD; order++) {
        time_format format = {.order = order, .this_year = LEAP_YEAR};
        if (parse_spelled(&format, text, &ignored) == TIME_READ)
            return !number_parse_any(text, &ignored);
    }
    return false;
}

char time_separator(bd_text text) {
    scanner rest = {text.data, text.data + text.size};
    return (char)(take_digits(&rest, 2).digits > 0 ? take_date_separator(&rest) : '\0');
}

const char *time_write(int64_t unix_ms, char text[TIME_TEXT_SIZE]) {
    int milliseconds = (int)((unix_ms % 1000 + 1000) % 1000);
    time_t seconds = (time_t)((unix_ms - milliseconds) / 1000);
    struct tm utc = {0};
    gmtime_r(&seconds, &utc);
    size_t size = strftime(text, TIME_TEXT_SIZE, "%FT%T", &utc);
    snprintf(text + size, TIME_TEXT_SIZE - size, milliseconds ? ".%03dZ" : "Z", milliseconds);
    return text;
}
