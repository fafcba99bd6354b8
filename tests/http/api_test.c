#include "support/web.h"

#include <string.h>
#include <unistd.h>

TestSuite(api, .timeout = 300);

Test(api, json_gives_what_zeromq_gives) {
    test_daemon *d = daemon_start(NULL);
    const char *define = "{'op': 'define', 'id': [7], 'name': 'a b/é', 'spec': "
                         "{'model': 'normal', 'prior': {'mean': 0, 'var': 1}}}";
    EXPECT_RESPONSE(web_post(d, "/api", define, NULL), 200, "\"id\":[7]");
    EXPECT_RESPONSE(web_post(d, "/api/readings", "{'name': 'a b/\\u00e9', 'value': 0.3, 'var': 1}", NULL),
                    200, "\"accepted\":1");
    json_t *summary = parse_json(web_request(d, "/api/parameter?name=a%20b%2F%C3%A9", NULL).body);
    cr_expect_float_eq(number_at(summary, "mean"), 0.15, 1e-15);
    cr_expect(json_equal(summary, daemon_get(d, "a b/é")), "%s", json_text(summary));
    EXPECT_RESPONSE(web_request(d, "/healthz", NULL), 200, "true");
    daemon_stop(d);
}

Test(api, readings_take_every_shape_and_a_sequence_number) {
    test_daemon *d = daemon_start(NULL);
    const char *columns = "{'name': 'a', 'value': [1, null, 'x', 3], 'var': 1}";
    json_t *reply = parse_json(web_post(d, "/api/readings?producer=12&seq=5", columns, NULL).body);
    cr_expect(number_at(reply, "accepted") == 2 && number_at(reply, "missing") == 1 &&
                  number_at(reply, "errors.0.index") == 2,
              "%s", json_text(reply));
    EXPECT_RESPONSE(web_post(d, "/api/readings?producer=12&seq=5", columns, NULL), 200, "\"duplicate\":true");
    EXPECT_RESPONSE(web_post(d, "/api/readings?producer=12&seq=4", columns, NULL), 409, "\"last_seq\":5");
    EXPECT_RESPONSE(web_post(d, "/api/readings?producer=12&seq=next", columns, NULL), 400, "seq");
    EXPECT_RESPONSE(web_post(d, "/api/readings?producer=&seq=", columns, NULL), 400, "seq");
    EXPECT_RESPONSE(web_post(d, "/api/readings", "[{'name': 'a', 'value': 5, 'var': 1}]",
                             ARGS("-H", "Transfer-Encoding: chunked")),
                    200, "\"accepted\":1");
    EXPECT_RESPONSE(web_post(d, "/api/readings", "{'name': 'a', 'value': 5, 'value': 6, 'var': 1}", NULL),
                    200, "\"rejected\":1");
    cr_expect_eq(number_at(daemon_get(d, "a"), "mean"), 3);
    daemon_stop(d);
}

Test(api, the_list_takes_its_keys_from_the_query) {
    test_daemon *d = daemon_start(NULL);
    daemon_ok(d,
              "{'op': 'observe', 'readings': {'name': ['1', 'a/x', 'a/y', 'a/z'], 'value': [1, 2, 3, 4]}}");
    json_t *page = parse_json(web_request(d, "/api/parameters?prefix=a/&after=a/x&limit=1", NULL).body);
    cr_expect_eq(json_array_size(value_at(page, "parameters")), 1);
    cr_expect_str_eq(string_at(page, "parameters.0.name"), "a/y");
    EXPECT_RESPONSE(web_request(d, "/api/parameters?prefix=", NULL), 200, "\"var\":null");
    EXPECT_RESPONSE(web_request(d, "/api/parameters?contains=1", NULL), 200, "\"name\":\"1\"");
    EXPECT_RESPONSE(web_request(d, "/api/parameters?firing=true", NULL), 200, "\"parameters\":[]");
    daemon_stop(d);
}

Test(api, a_mistake_gets_its_status_and_its_cause) {
    test_daemon *d = daemon_start(ARGS("--max-frame", "2M"));
    EXPECT_RESPONSE(web_post(d, "/api", "{\n'op': stats}", NULL), 400, "line 2");
    EXPECT_RESPONSE(web_post(d, "/api", "", NULL), 400, "bad JSON");
    EXPECT_RESPONSE(web_post(d, "/api", "[1]", NULL), 400, "map");
    EXPECT_RESPONSE(web_post(d, "/api", "{'op': 'dance'}", NULL), 400, "unknown_op");
    EXPECT_RESPONSE(web_request(d, "/api/parameter?name=nobody", NULL), 404, "unknown_name");
    EXPECT_RESPONSE(web_request(d, "/api/parameter?name=%ff%00", NULL), 404, "unknown_name");
    EXPECT_RESPONSE(web_request(d, "/api/parameter", NULL), 400, "name");
    EXPECT_RESPONSE(web_request(d, "/api/parameters?prefx=a", NULL), 400, "prefx");
    EXPECT_RESPONSE(web_request(d, "/metrics?prefix=%0a", NULL), 400, "control");
    EXPECT_RESPONSE(web_request(d, "/api/stream?name=a&prefix=a", NULL), 400, "not both");
    EXPECT_RESPONSE(web_request(d, "/../CMakeLists.txt", NULL), 404, "nothing at");
    EXPECT_RESPONSE(web_request(d, "/api", NULL), 405, "POST");
    EXPECT_RESPONSE(web_request(d, "/api", ARGS("-d", "{}")), 415, "application/json");

    const char *large = text_of("%*s", 3 << 20, "{}");
    EXPECT_RESPONSE(web_post(d, "/api", large, NULL), 413, "2097152 bytes");
    EXPECT_RESPONSE(web_post(d, "/api", large, ARGS("-H", "Transfer-Encoding: chunked")), 413,
                    "2097152 bytes");
    /* What large bodies hold of their shared budget comes back. */
    for (int i = 0; i < 12; i++)
        EXPECT_RESPONSE(web_post(d, "/api", text_of("%*s", 2 << 20, "{'op': 'stats'}"), NULL), 200,
                        "version");
    cr_expect_eq(daemon_stat(d, "parameters"), 0);
    daemon_stop(d);
}

Test(api, stalled_clients_hold_up_neither_others_nor_a_stop) {
    static const char *const unfinished[] = {
        "",
        "GET /hea",
        "POST /api HTTP/1.1\r\nContent-Type: application/json\r\nContent-Length: 99\r\n\r\n{",
        "GET /metrics HTTP/1.1\r\nHost: localhost\r\n\r\n",
        "GET /api/stream HTTP/1.1\r\nHost: localhost\r\n\r\n",
    };
    test_daemon *d = daemon_start(NULL);
    web_observe_many(d, 20000, 1);
    for (size_t i = 0; i < sizeof unfinished / sizeof *unfinished; i++)
        web_stall(d, unfinished[i]);
    for (int i = 0; i < 100; i++)
        web_stall(d, unfinished[i % 3]);
    web_observe_many(d, 20000, 3);
    EXPECT_RESPONSE(web_request(d, "/api/parameter?name=many/019999", NULL), 200, "\"mean\":2.0,");
    daemon_stop(d);
}

Test(api, a_port_in_use_names_the_flag) {
    test_daemon *first = daemon_start(NULL);
    test_daemon *second = daemon_new(NULL);
    second->http = first->http;
    daemon_launch(second);
    run_result result = process_wait(second->process);
    cr_expect(result.status != 0 && strstr(result.err, "--http") && strstr(result.err, "in use"), "%s",
              result.err);
    daemon_stop(first);
}
