/* Files as people save them, through `bayesctl fit`. */
#include "support/daemon.h"

#include <math.h>
#include <string.h>

TestSuite(reading, .timeout = 300);

enum { JANUARY_14_2024 = 1705190400 };

static run_result fit(const char *content, const char *const *options) {
    return run_program(NULL, join_words(ARGS(BAYESCTL, "fit", scratch_file("data.csv", content)), options));
}

static json_t *summary_of(const char *content, const char *const *options) {
    run_result run = fit(content, join_words(ARGS("--json"), options));
    cr_assert_eq(run.status, 0, "%s\n%s", content, run.err);
    return parse_json(run.out);
}

/* Every file that is given here holds 1071.25, -70 and 0.125, the last of them on 14 January 2024. */
static void expect_the_three(const char *content, const char *const *options) {
    json_t *summary = summary_of(content, options);
    cr_expect_eq(number_at(summary, "n"), 3, "%s", content);
    cr_expect_float_eq(number_at(summary, "mean"), 1001.375 / 3, 1e-10, "%s", content);
    cr_expect_eq(number_at(summary, "time"), JANUARY_14_2024, "%s", content);
}

static void expect_failure(const char *content, const char *const *options, const char *const *words) {
    run_result run = fit(content, options);
    cr_expect_neq(run.status, 0, "%s", content);
    for (; *words; words++)
        cr_expect(strstr(run.err, *words), "no \"%s\" in: %s", *words, run.err);
}

#define ROWS "2024-01-02,1071.25\n2024-01-03,-70\n2024-01-14,0.125\n"

Test(reading, any_layout_gives_the_same) {
    const char *const files[] = {
        "date,flow\n" ROWS,
        "\xef\xbb\xbf\"date\",flow\r\n2024-01-02,1071.25\r\n2024-01-03,-70\r\n2024-01-14,0.125",
        "date,flow\r2024-01-02,1071.25\r2024-01-03,-70\r2024-01-14,0.125\r",
        "sep=;\nDatum;Flow\n02.01.2024;1.071,25\n03.01.2024;-70\n14.01.2024;0,125\n;\n;\n",
        "date\tnote\tflow\n2024-01-02\t\t1071.25\n2024-01-03\ta, b\t-70\n2024-01-14\t\t0.125\n",
        "# date flow\n2024-01-02   1071.25\n 2024-01-03\t-70 \n2024-01-14 0.125\n",
        " DATE , Flow (m3/s) ,\n2024-01-02 , \"1,071.25\" ,\n\n  "
        "\n2024-01-03,\u221270,\n2024-01-14,1.25e-1,\n",
        "River report, 2024\n\nStation,Mill\nElevation,312\n\ndate,flow\n,m3/s\n" ROWS "Total,1001.375\n",
        "# Exported: 2024-02-01\n# by \"us, here\nDetails,Values\ndate,flow\n" ROWS "# end\n",
        "date,flow\n2024-01-02,1071.25\n\ndate,flow\n2024-01-03,-70\n2024-01-14,0.125\n",
        ",date,note,flow\n0,2024-01-02,\"two\nlines, \"\"quoted\"\"\",1071.25\n1,2024-01-03,5\" pipe,-70\n"
        "2,2024-01-14,,0.125\n",
        "date,flow\n2024-01-01,NA\n2024-01-01,unavailable\n2024-01-01,\n2024-01-01\n" ROWS,
        "{\"date\": \"2024-01-02\", \"flow\": 1071.25}\n\n{\"flow\": \"-70\", \"date\": \"2024-01-03\"}\r\n"
        "{\"date\": \"2024-01-04\", \"flow\": null}\n{\"date\": \"2024-01-14\", \"flow\": 0.125, \"by\": "
        "\"me\"}",
    };
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        expect_the_three(files[i], NULL);
        expect_the_three(files[i], ARGS("--value", "flow"));
    }
    expect_the_three("Floods\n" ROWS, NULL);
    expect_the_three(ROWS, ARGS("--time", "1", "--value", "2"));
    expect_the_three("time,101,102\n" ROWS, ARGS("--value", "101"));
    expect_the_three("date,flow\n2024-01-01,-9999.0\n2024-01-01,M\n" ROWS,
                     ARGS("--missing", "-9999", "--missing", "M"));
}

static const char *with_times(const char *titles, const char *first, const char *second, const char *last) {
    return text_of("%s,flow\n%s,1071.25\n%s,-70\n%s,0.125\n", titles, first, second, last);
}

Test(reading, any_spelling_of_time_gives_the_same) {
    expect_the_three(with_times("time", "1705000000", "1705100000.5", "1705190400"), NULL);
    expect_the_three(with_times("time", "1705000000000", "1705100000500", "1705190400000"), NULL);
    expect_the_three(with_times("ts", "1705e15", "17051e14", "1705190400000000000"), NULL);
    expect_the_three(with_times("date", "20240102", "20240103", "20240114"), NULL);
    expect_the_three(with_times("when", "02/01/2024", "03/01/2024", "14/01/2024"), NULL);
    expect_the_three(with_times("when", "1/2/24", "1/3/24", "1/14/24"), NULL);
    expect_the_three(with_times("Date,Time", "2024-01-02,9:00", "2024-01-13,23:00", "2024-01-14,00:00"),
                     NULL);
    expect_the_three(with_times("year,month,day", "2023,12,2", "2024,1,3", "2024,1,14"), NULL);
    expect_the_three(with_times("date", "45293", "45294.5", "45305"), ARGS("--time-unit", "excel"));
    const char *local = with_times("time", "2024-01-02 10:00", "2024-01-03T10:00Z", "2024-01-14 01:00");
    expect_the_three(local, ARGS("--zone", "+01:00"));
    expect_the_three(local, ARGS("--zone", "Europe/Oslo"));
    expect_the_three(local, ARGS("--zone", "UTC+1"));
    expect_failure(local, ARGS("--zone", "CET"), ARGS("summer time", "+01:00"));
    expect_failure(local, ARGS("--zone", "pst"), ARGS("summer time", "-08:00"));
    cr_expect_eq(number_at(summary_of(with_times("year", "1871", "1900", "1971"), NULL), "time"),
                 365 * 86400);
    cr_expect_eq(number_at(summary_of(with_times("time", "0", "1500", "2000"), NULL), "time"), 2000);
}

Test(reading, a_unit_in_the_title_of_the_times_decides) {
    const struct {
        const char *title;
        double last_s;
    } cases[] = {{"time (s)", 1200},        {"time_s", 1200},      {"Time [MS]", 1.2},
                 {"time (µs)", 0.0012},     {"time (min)", 72000}, {"time (h)", 4320000},
                 {"time (days)", 103680000}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        json_t *summary = summary_of(with_times(cases[i].title, "1000", "1100", "1200"), NULL);
        cr_expect_eq(number_at(summary, "time"), cases[i].last_s, "%s", cases[i].title);
    }
    expect_the_three(with_times("time (UTC)", "1705000000000", "1705100000500", "1705190400000"), NULL);
    expect_the_three(with_times("time (ms)", "1", "2", "1705190400"), ARGS("--time-unit", "s"));
    expect_failure("date,flow\n" ROWS, ARGS("--time-unit", "weeks"), ARGS("--time-unit takes", "weeks"));
}

Test(reading, a_time_of_day_in_numbers_is_not_lost) {
    const char *parts = with_times("year,month,day,hour,minute,second", "2024,1,2,9,5,0", "2024,1,3,23,59,59",
                                   "2024,1,14,1,2,3.5");
    cr_expect_eq(number_at(summary_of(parts, NULL), "time"), JANUARY_14_2024 + 3723.5);
    const char *clocks = with_times("date,time", "2024-01-02,0930", "2024-01-03,2359", "2024-01-14,0102");
    expect_failure(clocks, NULL, ARGS("ambiguous", "--time 'date,time'"));
    cr_expect_eq(number_at(summary_of(clocks, ARGS("--time", "date,time")), "time"), JANUARY_14_2024 + 3720);
    expect_the_three(
        with_times("date,time", "2024-01-02,1704153600", "2024-01-03,1704240000", "2024-01-14,1705190400"),
        NULL);
}

Test(reading, what_is_ambiguous_names_the_line_the_value_and_the_option) {
    const char *dates = with_times("date", "01/02/2024", "01/03/2024", "02/03/2024");
    expect_failure(dates, NULL, ARGS("line 2", "01/02/2024", "--date-order"));
    cr_expect_eq(number_at(summary_of(dates, ARGS("--date-order", "mdy")), "time"),
                 JANUARY_14_2024 + 20 * 86400);
    const char *marks = "id;flow\n1;766\n2;1.234\n";
    expect_failure(marks, NULL, ARGS("line 3", "1.234", "--decimal"));
    cr_expect_eq(number_at(summary_of(marks, ARGS("--decimal", "comma")), "mean"), 1000);
    cr_expect_float_eq(number_at(summary_of(marks, ARGS("--decimal", "point")), "mean"), 383.617, 1e-10);
    expect_failure("id,flow\n1,\"1,234\"\n", NULL, ARGS("line 2", "1,234", "--decimal"));
    expect_failure(with_times("date", "45293", "45294", "45305"), NULL,
                   ARGS("line 2", "45293", "--time-unit"));
    expect_failure("flow\n1,5\n2,5\n", NULL, ARGS("line 2", "--separator none"));
}

Test(reading, a_convention_yields_to_the_file_and_is_never_silent) {
    expect_the_three(with_times("date", "01.02.2024", "01.03.2024", "01.14.2024"), NULL);
    cr_expect(strstr(fit(with_times("date", "01.02.2024", "01.03.2024", "02.03.2024"), NULL).err,
                     "\"01.02.2024\" is read as day.month.year"));
    cr_expect(strstr(fit("id\tflow\n1\t1.250\n2\t2.250\n", NULL).err, "\"1.250\" is read as a decimal"));
    expect_failure("day\tflow\n14.01.2024\t1.250\n15.01.2024\t2.250\n", NULL, ARGS("line 2", "--decimal"));
    expect_failure("a\tflow\n0,5\t1.250\n", ARGS("--value", "flow"), ARGS("line 2", "--decimal"));
    expect_failure("id,flow\n1,1.250\n2,\"1,250\"\n", NULL, ARGS("line 2", "--decimal"));
    cr_expect_eq(number_at(summary_of("id,flow\n1,1.234\n2,\"0,5\"\n", NULL), "mean"), 617.25);
    cr_expect_eq(number_at(summary_of("day,flow\n14.01.2024,1.250\n", NULL), "mean"), 1.25);
    cr_expect_eq(fit("count\tflow\n7\t1.250\n", NULL).status, 0);
    const char *year_first = with_times("date", "24/01/12", "24/01/13", "24/01/14");
    expect_failure(year_first, NULL, ARGS("line 2", "24/01/12", "--date-order ymd"));
    expect_the_three(year_first, ARGS("--date-order", "ymd"));
    expect_the_three(with_times("date", "12/01/24", "13/01/24", "14/01/24"), NULL);
    cr_expect_eq(
        number_at(summary_of(with_times("date", "01/01/1969", "01/01/1970", "01/01/1971"), NULL), "time"),
        365 * 86400);
}

Test(reading, a_comma_in_a_time_or_an_option_is_not_guessed) {
    const char *stopwatch = "time;flow\n1,100;1\n1,200;2\n";
    expect_failure(stopwatch, NULL, ARGS("line 2", "1,100", "--decimal"));
    cr_expect_eq(number_at(summary_of(stopwatch, ARGS("--decimal", "comma")), "time"), 1.2);
    cr_expect_eq(number_at(summary_of("time;flow\n1,100;0,5\n1,200;2\n", NULL), "time"), 1.2);
    cr_expect_eq(number_at(summary_of("time,flow\n1.100,1\n1.200,2\n", NULL), "time"), 1.2);
    expect_failure("date,flow\n" ROWS, ARGS("--sd", "0,5"), ARGS("--sd", "0,5", "decimal point"));
    expect_failure("date,flow\n" ROWS, ARGS("--missing", "-999,-9999"), ARGS("repeat the option"));
    expect_failure("date,\260C\n" ROWS, NULL, ARGS("not UTF-8", "iconv"));
    run_result push =
        run_shell("%s push a 1 --time 20240102 --control ipc://%s", BAYESCTL, scratch_path("none"));
    cr_expect(push.status == 2 && strstr(push.err, "2024-01-02"), "%s", push.err);
}

Test(reading, unix_seconds_that_spell_a_date_are_not_taken_for_one) {
    const char *mostly = with_times("time", "1801011200", "1801011300", "1801011360");
    run_result run = fit(mostly, ARGS("--json")); /* as seconds, they lie ahead until 2027 */
    cr_expect(strstr(run.out, "1801011360") || strstr(run.err, "time 1801011200 is over a day ahead"), "%s",
              run.err);
    const char *all = with_times("time", "2024011300", "2024011312", "2024011400");
    expect_failure(all, NULL, ARGS("line 2", "2024011300", "--time-unit"));
    expect_the_three(all, ARGS("--time-unit", "yyyymmdd"));
    cr_expect_eq(number_at(summary_of(with_times("time (ms)", "0", "250", "500"), NULL), "time"), 0.5);
}

Test(reading, without_times_only_asides_are_skipped) {
    cr_expect_eq(number_at(summary_of("sep=,\nflow\nm3/s\n1\n# note\n#N/A\n3\n", NULL), "mean"), 2);
    cr_expect_eq(number_at(summary_of("id,flow\n1,1\n2,3\nTotal,4\n", NULL), "mean"), 2);
    cr_expect_eq(number_at(summary_of("name,value\n#2,1\n# so, far\n#2,3\n", NULL), "mean"), 2);
    cr_expect_eq(number_at(summary_of("{\"NaN\": NaN}\n{\"NaN\": 2}\n", ARGS("--value", "NaN")), "n"), 1);
    expect_failure("flow\n#DIV/0!\n1\n", NULL, ARGS("line 2", "#DIV/0!"));
    expect_failure("flow\nabout 5\n1\n2\n", NULL, ARGS("line 2", "about 5"));
    expect_failure("{\"a\": 1}\n{\"a\": 1, \"a\": 2}\n{\"a\":\n", NULL,
                   ARGS("line 2: a key", "line 3: bad JSON"));
}

Test(reading, a_later_cell_settles_the_decimal_mark) {
    cr_expect_eq(number_at(summary_of("id;flow\n1;1.234\n2;0,5\n", NULL), "mean"), 617.25);
    cr_expect_eq(number_at(summary_of("id;flow\n1;1.250\n2;0.25\n", NULL), "mean"), 0.75);
    cr_expect_eq(number_at(summary_of("id\tflow\n1\t1.250\n2\t2.250\n", NULL), "mean"), 1.75);
    cr_expect_eq(number_at(summary_of("flow\n1,5\n2\n2,5\n", NULL), "mean"), 2);
}

Test(reading, bad_rows_are_rejected_alone_with_their_lines) {
    run_result run = fit("date,note,flow\n2024-01-01,\"a\nb\",1.5\n2024-01-02,,ca. 7\n2024-02-30,,1\n,,1\n"
                         "2024-01-03,,1,234\n2024-01-04,\"open,3\n2024-01-05,,NA\n2024-01-06,,2.5\n",
                         NULL);
    cr_expect_eq(run.status, 1);
    cr_expect(strstr(run.out, "2 accepted, 1 missing, 5 rejected") && strstr(run.out, "Missing on line 9."),
              "%s", run.out);
    const char *const *words = ARGS("line 4: \"ca. 7\"", "line 5: \"2024-02-30\"",
                                    "line 6: the time is empty", "line 7: it has 4 cells", "line 8: a quote");
    for (; *words; words++)
        cr_expect(strstr(run.err, *words), "no %s in: %s", *words, run.err);
}

Test(reading, a_file_that_cannot_be_used_says_why) {
    expect_failure("", NULL, ARGS("data.csv", "empty"));
    expect_failure("date,flow\n", NULL, ARGS("no rows"));
    expect_failure("date,flow\n" ROWS, ARGS("--value", "level"), ARGS("\"level\"", "date, flow"));
    expect_failure("date,flow,flow\n2024-01-01,1,2\n", ARGS("--value", "flow"), ARGS("2 columns"));
    expect_failure("date,flow,flow\n2024-01-01,1,2\n", NULL, ARGS("several columns"));
    expect_failure("[{\"value\": 1}]", NULL, ARGS("JSON document"));
    expect_failure("\xff\xfe"
                   "d",
                   NULL, ARGS("UTF-16"));
    expect_failure("PK\x03\x04", NULL, ARGS("workbook"));
    expect_failure(text_of("date,flow\n" ROWS "%2000000d\n", 1), NULL, ARGS("line 5", "limit"));
}

Test(reading, a_cell_cannot_control_the_terminal) {
    run_result run = fit("date,flow,\033[2J\n" ROWS "2024-01-15,\033[31m5,x\n", ARGS("--value", "flow"));
    cr_expect(strstr(run.err, "line 5"), "%s", run.err);
    cr_expect(!strchr(run.out, '\033') && !strchr(run.err, '\033'));
}

Test(reading, a_key_on_the_last_json_line_counts) {
    run_result run = run_shell(
        "(yes '{\"value\": 1}' | head -n 3000; echo '{\"value\": 1, \"sd\": -1}') | %s fit -", BAYESCTL);
    cr_expect(strstr(run.out, "3000 accepted, 0 missing, 1 rejected"), "%s", run.out);
    cr_expect(strstr(run.err, "line 3001"), "%s", run.err);
}
