#include "bayesctl/files/number.h"

#include <criterion/criterion.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

TestSuite(number, .timeout = 120);

static bool agrees_with_strtod(const char *text) {
    double number = NAN;
    return number_parse(bd_text_of(text), '.', &number) && number == strtod(text, NULL);
}

static uint64_t random_bits(unsigned short seed[3]) {
    return (uint64_t)(uint32_t)jrand48(seed) << 32 | (uint32_t)jrand48(seed);
}

Test(number, rounds_as_strtod_does) {
    unsigned short seed[3] = {1, 2, 3};
    for (int i = 0; i < 300000; i++) {
        char text[64];
        double size = pow(10, 60 * erand48(seed) - 30);
        if (i % 2)
            snprintf(text, sizeof text, "%.*g", 1 + i % 21, (erand48(seed) - 0.5) * size);
        else
            snprintf(text, sizeof text, "%" PRIu64 "e%d", random_bits(seed) >> i % 15, 3 - i % 29);
        if (!agrees_with_strtod(text))
            cr_assert_fail("%s", text);
    }
}

/* From 2^52 to 2^53 doubles are whole numbers, so a half is a tie. */
Test(number, breaks_ties_and_near_ties_as_strtod_does) {
    unsigned short seed[3] = {4, 5, 6};
    const char *const fractions[] = {"5", "500", "499", "501"};
    for (int i = 0; i < 20000; i++) {
        char text[64];
        snprintf(text, sizeof text, "%" PRIu64 ".%s", random_bits(seed) >> 12 | UINT64_C(1) << 52,
                 fractions[i % 4]);
        if (!agrees_with_strtod(text))
            cr_assert_fail("%s", text);
    }
}

Test(number, reads_what_people_write) {
    const struct {
        const char *text;
        char mark;
        double number;
    } cases[] = {
        {"+.5", '.', 0.5},
        {"5.", '.', 5},
        {"-1,5E+03", ',', -1500},
        {"1,234", '.', 1234},
        {"1,234", ',', 1.234},
        {"-12,345,678.5", '.', -12345678.5},
        {"1.234,5", ',', 1234.5},
        {"1 234,5", ',', 1234.5},
        {"1\u202f234,5", ',', 1234.5},
        {"1\u2019234.5", '.', 1234.5},
        {"\u22127", '.', -7},
        {"\uff11\uff12\uff0e5", '.', 12.5},
        {"0,12345678901234567890123", ',', 0.12345678901234567890123},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        double number = NAN;
        cr_expect(number_parse(bd_text_of(cases[i].text), cases[i].mark, &number), "%s", cases[i].text);
        cr_expect_eq(number, cases[i].number, "%s", cases[i].text);
    }
}

Test(number, refuses_what_is_not_one_number) {
    const char *const cases[] = {"",       "-",        ".",         "e5",    "1e",        "1e+",
                                 "1e999",  "inf",      "nan",       "0x10",  "1,5",       "0,123",
                                 "1,2345", "1234,567", "1.2.3",     "12 kg", "(5)",       "5-",
                                 "1 2",    "10\u00b2", "1,234 567", "\xff",  "2024-01-02"};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        double number = 0;
        cr_expect_not(number_parse(bd_text_of(cases[i]), '.', &number), "%s gave %g", cases[i], number);
    }
}
