#include "bayesctl/files/calendar.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

bool calendar_midnight(int year, int month, int day, int64_t *unix_s) {
    enum { DAYS_BEFORE_1970 = 719162 };
    static const int days_before[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365};
    if (year < 1 || month < 1 || month > 12 || day < 1)
        return false;
    bool leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    int64_t years = year - 1;
    int64_t days = years * 365 + years / 4 - years / 100 + years / 400 + days_before[month - 1] +
                   (leap && month > 2) + day - 1;
    *unix_s = (days - DAYS_BEFORE_1970) * DAY_S;
    return day <= days_before[month] - days_before[month - 1] + (leap && month == 2);
}

bool zone_follow(time_zone *zone, const char *name, bd_error *error) {
    if (strcmp(name, "local") != 0) {
        /* The C library takes a name that it does not know for UTC. */
        char path[PATH_MAX];
        snprintf(path, sizeof path, "/usr/share/zoneinfo/%s", name);
        struct stat status;
        if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
            return bd_fail(error, BD_BAD_REQUEST,
                           "--zone: \"%s\" is not an offset such as +01:00, \"local\", or a zone in "
                           "/usr/share/zoneinfo such as Europe/Oslo",
                           name);
        if (setenv("TZ", name, 1) != 0)
            return bd_fail_memory(error);
    }
    tzset();
    *zone = (time_zone){.follows_rules = true, .last_s = INT64_MIN};
    return true;
}

static int64_t offset_at(int64_t unix_s) {
    time_t moment = (time_t)unix_s;
    struct tm local;
    return localtime_r(&moment, &local) ? local.tm_gmtoff : 0;
}

static void find_offset(time_zone *zone, int64_t local_s) {
    int64_t before = offset_at(local_s - 3 * (int64_t)DAY_S);
    int64_t after = offset_at(local_s + 3 * (int64_t)DAY_S);
    bool before_fits = offset_at(local_s - before) == before;
    bool after_fits = offset_at(local_s - after) == after;
    bool passed = local_s - before < zone->last_s;
    zone->offset_s = after_fits && (!before_fits || passed) ? after : before;
    zone->steady_day = before == after ? local_s / DAY_S : 0;
}

int64_t zone_to_unix(time_zone *zone, int64_t local_s) {
    if (zone->follows_rules && (zone->steady_day == 0 || zone->steady_day != local_s / DAY_S))
        find_offset(zone, local_s);
    return zone->last_s = local_s - zone->offset_s;
}
