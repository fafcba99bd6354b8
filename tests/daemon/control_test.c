#include "support/daemon.h"

#include <zmq.h>

TestSuite(control, .timeout = 240);

static void assert_refused(json_t *reply, const char *code, const char *cause) {
    cr_assert(json_is_false(value_at(reply, "ok")), "%s", json_text(reply));
    cr_assert_str_eq(string_at(reply, "code"), code, "%s", json_text(reply));
    cr_assert(strstr(string_at(reply, "error"), cause), "%s", json_text(reply));
}

Test(control, the_prior_counts_as_one_more_reading) {
    test_daemon *d = daemon_start(NULL);
    daemon_ok(
        d, "{'op':'define','name':'a','spec':{'model':'normal','prior':{'mean':0,'var':1},'noise_var':1}}");
    daemon_ok(d, "{'op':'observe','readings':{'name':'a','value':3}}");
    json_t *summary = daemon_get(d, "a");
    cr_assert(number_at(summary, "mean") == 1.5 && number_at(summary, "var") == 0.5);
    cr_assert_eq(number_at(summary, "spec.prior.var"), 1);
    daemon_stop(d);
}

Test(control, bad_requests_name_their_cause_and_return_their_id) {
    test_daemon *d = daemon_start(NULL);
    assert_refused(daemon_ask_bytes(d, "", 0), "bad_frame", "empty");
    assert_refused(daemon_ask_bytes(d, "\xdf\xff\xff\xff\xff", 5), "bad_frame", "claims");
    assert_refused(daemon_ask(d, "[1]"), "bad_request", "map");
    assert_refused(daemon_ask(d, "{'op':'gett'}"), "unknown_op", "gett");
    assert_refused(daemon_ask(d, "{'op':'get'}"), "bad_request", "name");
    assert_refused(daemon_ask(d, "{'op':'get','name':'a'}"), "unknown_name", "\"a\"");
    assert_refused(daemon_ask(d, "{'op':'list','prefx':'a'}"), "bad_request", "prefx");
    assert_refused(daemon_ask(d, "{'op':'list','limit':10001}"), "limit", "10000");
    assert_refused(daemon_ask(d, "{'op':'observe','readings':[],'seq':1}"), "bad_request", "producer");
    assert_refused(daemon_ask(d, "{'op':'define','name':'a','spec':{'model':'norml'}}"), "bad_spec",
                   "normal");
    assert_refused(daemon_ask(d, "{'op':'define','name':'a','spec':{'model':'normal','drift':1}}"),
                   "bad_spec", "drift");
    assert_refused(daemon_ask(d, "{'op':'define','name':'a*b','spec':{'model':'normal'}}"), "bad_request",
                   "*");
    cr_assert_eq(number_at(daemon_ask(d, "{'id':[4,5],'op':'nothing'}"), "id.1"), 5);
    cr_assert_eq(daemon_stat(d, "parameters"), 0);
    daemon_stop(d);
}

Test(control, a_bad_reading_is_rejected_alone_and_creates_nothing) {
    test_daemon *d = daemon_start(NULL);
    json_t *reply =
        daemon_ok(d, "{'op':'observe','readings':[{'name':'a','value':1},{'name':'b','value':1,'trials':2},"
                     "{'name':'a','value':null},{'name':'c','value':1,'time':1.7e12},{'name':'d'},"
                     "{'name':'e\\u0007','value':1},{'value':1},{'name':'a','value':2,'var':1}]}");
    cr_assert(number_at(reply, "accepted") == 1 && number_at(reply, "missing") == 1);
    const char *const causes[] = {"trials", "milliseconds", "value", "control", "name", "var"};
    const double indexes[] = {1, 3, 4, 5, 6, 7};
    cr_assert_eq(number_at(reply, "rejected"), 6);
    for (size_t i = 0; i < 6; i++) {
        json_t *error = json_array_get(value_at(reply, "errors"), i);
        cr_assert(number_at(error, "index") == indexes[i] && strstr(string_at(error, "error"), causes[i]),
                  "%s", json_text(error));
    }
    cr_assert_eq(daemon_stat(d, "parameters"), 1);
    daemon_stop(d);
}

Test(control, the_longest_template_decides_and_only_for_new_names) {
    test_daemon *d = daemon_start(NULL);
    daemon_ok(d, "{'op':'observe','readings':{'name':'site/old','value':1}}");
    daemon_ok(d, "{'op':'define','name':'site/*','spec':{'model':'level'}}");
    daemon_ok(d, "{'op':'define','name':'site/flow*','spec':{'model':'gev'}}");
    daemon_ok(
        d,
        "{'op':'observe','readings':{'name':['site/old','site/t','site/flow1','site'],'value':[1,1,1,1]}}");
    cr_assert_str_eq(string_at(daemon_get(d, "site/old"), "model"), "normal");
    cr_assert_str_eq(string_at(daemon_get(d, "site/t"), "model"), "level");
    cr_assert_str_eq(string_at(daemon_get(d, "site/flow1"), "model"), "gev");
    cr_assert_str_eq(string_at(daemon_get(d, "site"), "model"), "normal");
    daemon_ok(d, "{'op':'delete','name':'site/*'}");
    cr_assert_str_eq(string_at(daemon_ok(d, "{'op':'templates'}"), "templates.0.name"), "site/flow*");
    daemon_stop(d);
}

Test(control, define_discards_what_was_learned_only_when_told_to) {
    test_daemon *d = daemon_start(NULL);
    daemon_ok(d, "{'op':'observe','readings':{'name':'a','value':[1,2],'var':1}}");
    daemon_ok(
        d, "{'op':'define','name':'a','spec':{'model':'normal','unit':'K','alerts':[{'id':'x','above':9}]}}");
    assert_refused(daemon_ask(d, "{'op':'define','name':'a','spec':{'model':'level'}}"), "conflict", "reset");
    cr_assert(number_at(daemon_get(d, "a"), "n") == 2 &&
              strcmp(string_at(daemon_get(d, "a"), "unit"), "K") == 0);
    daemon_ok(d, "{'op':'reset','name':'a'}");
    cr_assert(number_at(daemon_get(d, "a"), "n") == 0 && value_at(daemon_get(d, "a"), "alerts.0"));
    daemon_ok(d, "{'op':'observe','readings':{'name':'a','value':1}}");
    daemon_ok(d, "{'op':'define','name':'a','spec':{'model':'level'},'reset':true}");
    cr_assert_eq(number_at(daemon_get(d, "a"), "n"), 0);
    daemon_stop(d);
}

Test(control, list_pages_through_a_prefix_in_name_order) {
    test_daemon *d = daemon_start(NULL);
    for (int i = 0; i < 700; i++)
        daemon_push(d, "[{'name':'b/%03d','value':1},{'name':'%c/%d','value':1}]", i * 37 % 700, "ac"[i % 2],
                    i);
    WAIT_UNTIL(daemon_stat(d, "accepted") == 1400);
    int seen = 0;
    for (const char *after = "null"; seen < 700;) {
        json_t *page = daemon_ok(d, "{'op':'list','prefix':'b/','limit':70,'after':%s}", after);
        for (size_t i = 0; i < 70; i++)
            cr_assert_str_eq(string_at(json_array_get(value_at(page, "parameters"), i), "name"),
                             text_of("b/%03d", seen++));
        cr_assert_eq(json_is_null(value_at(page, "next")), seen == 700);
        after = text_of("\"%s\"", string_at(page, "next"));
    }
    json_t *found = daemon_ok(d, "{'op':'list','contains':'B/69'}");
    cr_assert_eq(json_array_size(value_at(found, "parameters")), 10);
    daemon_stop(d);
}

Test(control, five_hundred_pipelined_requests_take_effect_in_order_and_are_all_answered) {
    test_daemon *d = daemon_start(NULL);
    void *dealer = test_socket(ZMQ_DEALER, d->control);
    for (int i = 1; i <= 250; i++) {
        send_json(dealer, "{'op':'observe','id':0,'readings':{'name':'a','value':%d}}", i);
        send_json(dealer, "{'op':'get','id':%d,'name':'a'}", i);
    }
    for (int i = 0; i < 500; i++) {
        json_t *reply = receive_json(dealer);
        cr_assert(number_at(reply, "accepted") == 1 || number_at(reply, "n") == number_at(reply, "id"));
    }
    daemon_stop(d);
}

Test(control, draws_need_a_posterior) {
    test_daemon *d = daemon_start(NULL);
    const char *const models[] = {"normal", "level", "gev"};
    for (size_t i = 0; i < 3; i++) {
        daemon_ok(d, "{'op':'define','name':'a','spec':{'model':'%s'}}", models[i]);
        assert_refused(daemon_ask(d, "{'op':'draws','name':'a'}"), "no_posterior", "posterior");
    }
    daemon_stop(d);
}

Test(control, draws_repeat_with_a_seed_and_have_the_posteriors_spread) {
    test_daemon *d = daemon_start(NULL);
    daemon_ok(d, "{'op':'observe','readings':{'name':'a','value':10,'var':4}}");
    json_t *draws = value_at(daemon_ok(d, "{'op':'draws','name':'a','count':20000,'seed':3}"), "draws");
    cr_assert(json_equal(
        draws, value_at(daemon_ok(d, "{'op':'draws','name':'a','count':20000,'seed':3}"), "draws")));
    double squares = 0;
    for (size_t i = 0; i < 20000; i++) {
        double offset = json_number_value(json_array_get(draws, i)) - 10;
        squares += offset * offset;
    }
    cr_assert_float_eq(squares / 20000, 4, 4 * 0.04); /* four standard errors */
    daemon_stop(d);
}
