#include "support/daemon.h"
#include "wire/batch.h"

#include <math.h>

TestSuite(batch, .timeout = 120);

static bd_batch batch;

static void decode(bd_text frame) {
    bd_error error = {0};
    cr_assert(bd_batch_decode(&batch, frame, &error), "%s", error.message);
}

static const char *refusal(bd_text frame) {
    bd_error error = {0};
    cr_assert_not(bd_batch_decode(&batch, frame, &error));
    cr_assert_eq(batch.count, 0);
    return text_of("%s", error.message);
}

static const char *fault_of(size_t row) {
    bd_error error = {0};
    if (batch.rows[row].fault)
        bd_row_explain(&batch.rows[row], &error);
    return text_of("%s", error.message);
}

Test(batch, the_three_shapes_and_any_key_order_give_the_same_rows) {
    const bd_text frames[] = {
        packed_json("[{'name':'a','value':1,'sd':2,'x':[3,4]},{'x':[5,6],'var':4,'value':2.5,'name':'a'}]"),
        packed_json("{'name':'a','value':[1,2.5],'var':4,'x':[[3,4],[5,6]]}"),
        packed_json("{'x':[[3,4],[5,6]],'sd':[2,null],'var':[null,4],'name':['a','a'],'value':[1,2.5]}"),
    };
    for (size_t i = 0; i < sizeof frames / sizeof *frames; i++) {
        decode(frames[i]);
        cr_assert_eq(batch.count, 2);
        for (size_t row = 0; row < 2; row++) {
            const bd_reading *reading = &batch.rows[row].reading;
            cr_assert_str_empty(fault_of(row));
            cr_assert(bd_text_is(batch.rows[row].name, "a"));
            cr_assert(reading->value == (row ? 2.5 : 1) && reading->var == 4 && reading->features == 2);
            cr_assert(reading->x[0] == (row ? 5 : 3) && reading->x[1] == (row ? 6 : 4));
        }
    }
}

Test(batch, a_flat_x_serves_every_row) {
    decode(packed_json("{'x':[7,8,9],'name':'a','value':[1,2],'time':-5,'t':3}"));
    cr_assert_eq(batch.count, 2);
    const bd_reading *second = &batch.rows[1].reading;
    cr_assert(second->features == 3 && second->x[2] == 9 && second->time_s == -5 && second->t == 3);
}

Test(batch, booleans_serve_as_features_in_every_shape) {
    const bd_text frames[] = {
        packed_json("{'value':1,'x':[5,true,false]}"), packed_json("[{'value':1,'x':[5,true,false]}]"),
        packed_json("{'value':[1],'x':[5,true,false]}"), packed_json("{'value':[1],'x':[[5,true,false]]}")};
    for (size_t i = 0; i < sizeof frames / sizeof *frames; i++) {
        decode(frames[i]);
        cr_assert_str_empty(fault_of(0), "frame %zu", i);
        const bd_reading *reading = &batch.rows[0].reading;
        cr_assert(reading->features == 3 && reading->x[0] == 5 && reading->x[1] == 1 && reading->x[2] == 0);
    }
}

Test(batch, every_number_type_serves) {
    const char frame[] = "\x81\xa5value\x99\x05\xff\xcc\xc8\xd1\xfc\x18\xce\0\1\0\0\xcf\x80\0\0\0\0\0\0\0"
                         "\xca\x3f\xc0\0\0\xc3\xc0";
    const double expected[] = {5, -1, 200, -1000, 65536, 0x1p63, 1.5, 1};
    decode((bd_text){frame, sizeof frame - 1});
    cr_assert_eq(batch.count, 9);
    for (size_t i = 0; i < 8; i++)
        cr_assert_eq(batch.rows[i].reading.value, expected[i]);
    cr_assert(isnan(batch.rows[8].reading.value));
}

Test(batch, a_bad_row_is_faulted_alone_and_by_name) {
    decode(packed_json(
        "[{'value':1,'varr':[[1],{'value':2}]}, 7, [{'value':1}], {'value':'1'}, {'value':1,'sd':-1},"
        "{'value':1,'var':1,'sd':1}, {'value':1e308}, {'value':1,'x':[1,'a']}, {'value':3,'x':[2]}]"));
    const char *const causes[] = {"\"varr\"", "must be a map", "must be a map", "value must be a number",
                                  "sd must",  "once",          "value must be", "x must be"};
    cr_assert_eq(batch.count, 9);
    for (size_t i = 0; i < 8; i++)
        cr_assert(strstr(fault_of(i), causes[i]), "row %zu: %s", i, fault_of(i));
    cr_assert_str_empty(fault_of(8));
    cr_assert(batch.rows[8].reading.value == 3 && batch.rows[8].reading.x[0] == 2);
}

Test(batch, a_column_of_another_length_faults_every_row) {
    decode(packed_json("{'var':[1,1,1],'name':'a','value':[1,2]}"));
    cr_assert_eq(batch.count, 2);
    cr_assert(strstr(fault_of(0), "var is not as long") && strstr(fault_of(1), "var is not as long"));
    decode(packed_json("{'var':[1],'name':'a','value':1}"));
    cr_assert(batch.count == 1 && strstr(fault_of(0), "var must be a number"));
}

Test(batch, empty_batches_hold_nothing) {
    decode(packed_json("[]"));
    cr_assert_eq(batch.count, 0);
    decode(packed_json("{'name':'a','value':[]}"));
    cr_assert_eq(batch.count, 0);
}

Test(batch, malformed_frames_are_refused_whole) {
    cr_assert(strstr(refusal((bd_text){"", 0}), "empty"));
    cr_assert(strstr(refusal(bd_text_of("\xdd\xff\xff\xff\xff")), "4294967295"));
    cr_assert(strstr(refusal(bd_text_of("\xdf\xff\xff\xff\xff")), "4294967295"));
    cr_assert(strstr(refusal(bd_text_of("\x91\xc9\xff\xff\xff\xff")), "not valid"));
    cr_assert(strstr(refusal(bd_text_of("\xc1")), "not valid"));
    cr_assert(strstr(refusal(bd_text_of("\x90\x90")), "follow"));
    cr_assert(strstr(refusal(bd_text_of("{\"name\": 1}")), "not JSON"));
    cr_assert(strstr(refusal(bd_text_of("\x07")), "map or an array"));
    char deep[40];
    memset(deep, 0x91, sizeof deep);
    cr_assert(strstr(refusal((bd_text){deep, sizeof deep}), "nested"));
}

Test(batch, every_truncation_is_refused) {
    bd_text whole = packed_json("[{'name':'abc','value':1.5,'x':[1,300]},{'name':'d','value':null}]");
    for (size_t size = 0; size < whole.size; size++)
        cr_assert_str_not_empty(refusal((bd_text){whole.data, size}));
}

Test(batch, too_many_rows_are_refused) {
    size_t size = BD_MAX_BATCH + 6;
    char *frame = keep_for_test(calloc(1, size));
    frame[0] = (char)0xdd;
    for (size_t byte = 0; byte < 4; byte++)
        frame[4 - byte] = (char)((BD_MAX_BATCH + 1) >> 8 * byte);
    cr_assert(strstr(refusal((bd_text){frame, size}), "limit is 1000000"));
}
