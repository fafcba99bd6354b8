#include "support/daemon.h"
#include "wire/json.h"

#include <math.h>

TestSuite(json, .timeout = 120);

/* To msgpack and back; the error's message where the text is refused. */
static const char *round_trip(const char *text) {
    bd_error error = {0};
    bd_writer packed = {0};
    bd_document document = {0};
    bd_buffer out = {0};
    if (bd_put_json_text(&packed, NULL, bd_text_of(text), &error) &&
        bd_document_parse(&document, packed.bytes.data, packed.bytes.size, &error))
        bd_append_json(&out, &document.root);
    const char *result = error.code ? text_of("%s", error.message) : text_of("%.*s", (int)out.size, out.data);
    bd_writer_free(&packed);
    bd_document_free(&document);
    bd_buffer_free(&out);
    return result;
}

Test(json, values_come_back_as_they_were) {
    static const char *const texts[] = {
        "{\"a\":[1,-2,0.1,3.0,-0.0,1e+100,5e-324],\"\":{},\"b\":[[],null,true,false]}",
        "[18446744073709551615,-9223372036854775808,123456789012345683968.0]",
        "\"\\\"\\\\\\u0000\\u000aé😀\"",
        "[[[[[[[[[[[[[[[[1]]]]]]]]]]]]]]]]",
    };
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        cr_expect_str_eq(round_trip(texts[i]), texts[i]);
}

Test(json, every_finite_number_keeps_its_bits) {
    for (int exponent = -1070; exponent < 1020; exponent++) {
        double value = ldexp(sin(exponent + 0.5), exponent);
        cr_assert_eq(strtod(round_trip(text_of("%.17e", value)), NULL), value);
    }
}

Test(json, bad_text_is_refused_with_its_cause) {
    static const char *const cases[][2] = {
        {"", "bad JSON"},
        {"{\"a\": 1,\n \"b\": }", "line 2, column 7"},
        {"[1] 2", "column 5"},
        {"[NaN]", "NaN"},
        {"[1e999]", "overflow"},
        {"\"\xff\"", "0xff"},
        {"[[[[[[[[[[[[[[[[[1]]]]]]]]]]]]]]]]]", "over 16 deep"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        cr_expect(strstr(round_trip(cases[i][0]), cases[i][1]), "%s", round_trip(cases[i][0]));
    cr_expect(strstr(round_trip(text_of("%*s", 2 << 20, "[1,]")), "bad JSON"));
}

Test(json, a_byte_order_mark_is_passed_over) {
    cr_expect_str_eq(round_trip("\xef\xbb\xbf[1]"), "[1]");
}
