#include "bayesctl/files/timestamp.h"

#include <criterion/criterion.h>
#include <math.h>
#include <time.h>

TestSuite(timestamp, .timeout = 120);

enum { MARCH_5_2024 = 1709596800, AFTERNOON = MARCH_5_2024 + 14 * HOUR_S + 30 * MINUTE_S };

static double parsed(time_format *format, const char *text) {
    double unix_s = NAN;
    return time_parse(format, bd_text_of(text), &unix_s) == TIME_READ ? unix_s : NAN;
}

Test(timestamp, agrees_with_the_c_library_over_eight_centuries) {
    time_format format = {0};
    for (time_t moment = -15000000000; moment < 10000000000; moment += 54321) {
        char text[TIME_TEXT_SIZE];
        if (parsed(&format, time_write(moment * 1000, text)) != (double)moment)
            cr_assert_fail("%s", text);
    }
}

Test(timestamp, reads_the_usual_spellings) {
    const struct {
        const char *text;
        double unix_s;
        date_order order;
    } cases[] = {
        {"2024-03-05", MARCH_5_2024, 0},
        {"2024/3/5", MARCH_5_2024, ORDER_DMY},
        {"05.03.2024", MARCH_5_2024, ORDER_DMY},
        {"5 Mar 2024", MARCH_5_2024, 0},
        {"05-MAR-24", MARCH_5_2024, 0},
        {"March 5, 2024", MARCH_5_2024, 0},
        {"05/03/24", MARCH_5_2024, ORDER_DMY},
        {"24-03-05", MARCH_5_2024, ORDER_YMD},
        {"2024-03", MARCH_5_2024 - 4 * DAY_S, 0},
        {"Mar 2024", MARCH_5_2024 - 4 * DAY_S, 0},
        {"2024-03-04 24:00", MARCH_5_2024, 0},
        {"3/5/2024 12:00 AM", MARCH_5_2024, ORDER_MDY},
        {"3/5/2024, 2:30:00 pm", AFTERNOON, ORDER_MDY},
        {"2024-03-05T14:30:00.25Z", AFTERNOON + 0.25, 0},
        {"2024-03-05 14:30:00,5 UTC", AFTERNOON + 0.5, 0},
        {"2024-03-05T20:00+05:30", AFTERNOON, 0},
        {"2024-03-05 09:30:00-05", AFTERNOON, 0},
        {"2024-03-05 15:30 CET", AFTERNOON, 0},
        {"20240305T143000Z", AFTERNOON, 0},
        {"Tue, 05 Mar 2024 15:30:00 +0100", AFTERNOON, 0},
        {"05/Mar/2024:14:30:00 +0000", AFTERNOON, 0},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        time_format format = {.order = cases[i].order, .this_year = 2026};
        cr_expect_eq(parsed(&format, cases[i].text), cases[i].unix_s, "%s", cases[i].text);
        cr_expect_eq(parsed(&format, cases[i].text), cases[i].unix_s, "%s, repeated", cases[i].text);
    }
}

Test(timestamp, refuses_what_is_no_time) {
    const char *const cases[] = {
        "",           "yesterday",        "2023-02-29",           "1900-02-29",
        "2024-13-01", "2024-03-05 25:00", "2024-03-05 10:60",     "2024-03-05 13:00 pm",
        "10:30",      "2024-03-05T",      "2024-03-05 10:00 CST", "2024-03-05 10:00+1:5",
        "1709596800", "01/02/2024"};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        cr_expect(isnan(parsed(&(time_format){.this_year = 2026}, cases[i])), "%s", cases[i]);
}

Test(timestamp, a_remembered_date_is_not_taken_for_a_longer_one) {
    time_format format = {0};
    cr_assert_eq(parsed(&format, "2024-3-1 00:00"), MARCH_5_2024 - 4 * DAY_S);
    cr_assert_eq(parsed(&format, "2024-3-15 00:00"), MARCH_5_2024 + 10 * DAY_S);
}

Test(timestamp, follows_a_zone_through_both_changes_of_its_clocks) {
    time_format format = {0};
    bd_error error = {0};
    cr_assert(zone_follow(&format.zone, "Europe/Oslo", &error), "%s", error.message);
    for (time_t moment = MARCH_5_2024; moment < MARCH_5_2024 + 366 * DAY_S; moment += 1200) {
        struct tm local;
        char text[TIME_TEXT_SIZE];
        strftime(text, sizeof text, "%F %T", localtime_r(&moment, &local));
        if (parsed(&format, text) != (double)moment)
            cr_assert_fail("%s", text);
    }
    cr_assert_not(zone_follow(&format.zone, "Europe/Atlantis", &error));
}
