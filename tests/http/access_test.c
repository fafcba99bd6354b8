#include "support/web.h"

#include <string.h>
#include <sys/stat.h>

#define AS(role) ARGS("-H", "Authorization: Bearer token-for-the-role-" role)

TestSuite(access, .timeout = 300);

static const char reading[] = "{'name': 'a', 'value': 1}";

static const char *token_file(const char *text) {
    const char *path = scratch_file("tokens", text);
    chmod(path, S_IRUSR | S_IWUSR);
    return path;
}

static test_daemon *start_with_tokens(void) {
    return daemon_start(ARGS("--tokens", token_file("# for the test\n\nread token-for-the-role-read\r\n"
                                                    "write token-for-the-role-write # a sensor\n"
                                                    "  admin\ttoken-for-the-role-admin")));
}

Test(access, other_origins_and_other_host_names_are_refused) {
    static const char *const foreign[] = {
        "Origin: http://other.invalid",  "Origin: null",
        "Origin: http://127.0.0.1",      "Sec-Fetch-Site: cross-site",
        "Sec-Fetch-Site: same-site",     "Host: other.invalid",
        "Host: localhost.other.invalid", "Host: 127.0.0.1.invalid:80",
    };
    test_daemon *d = daemon_start(NULL);
    for (size_t i = 0; i < sizeof foreign / sizeof *foreign; i++) {
        EXPECT_RESPONSE(web_post(d, "/api/readings", reading, ARGS("-H", foreign[i])), 403, "forbidden");
        EXPECT_RESPONSE(web_request(d, "/metrics", ARGS("-H", foreign[i])), 403, "forbidden");
    }
    EXPECT_RESPONSE(
        web_post(d, "/api/readings", reading, ARGS("-H", "Content-Type: text/plain; application/json")), 415,
        "Content-Type");
    cr_expect_eq(daemon_stat(d, "accepted"), 0);

    EXPECT_RESPONSE(web_post(d, "/api/readings", reading,
                             ARGS("-H", "Host: localhost:1", "-H", "Origin: http://localhost:1", "-H",
                                  "Content-Type: Application/JSON; charset=utf-8")),
                    200, "\"accepted\":1");
    EXPECT_RESPONSE(web_request(d, "/healthz", ARGS("-H", "Host: [::1]:7753")), 200, "true");
    web_response linked = web_request(d, "/?name=a", ARGS("-H", "Sec-Fetch-Site: cross-site"));
    EXPECT_RESPONSE(linked, 200, "<title>bayesd");
    cr_expect(strstr(linked.headers, "frame-ancestors 'none'") && !strstr(linked.headers, "Access-Control"));
    daemon_stop(d);
}

Test(access, without_a_token_only_the_page_and_the_health_check_answer) {
    static const char *const paths[] = {"/metrics", "/api/stream", "/api/parameters",
                                        "/api/parameter?name=a"};
    test_daemon *d = start_with_tokens();
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
        EXPECT_RESPONSE(web_request(d, paths[i], NULL), 401, "Bearer");
        EXPECT_RESPONSE(web_request(d, paths[i], AS("rea")), 401, "does not know");
    }
    EXPECT_RESPONSE(web_post(d, "/api/readings", reading, NULL), 401, "Bearer");
    EXPECT_RESPONSE(web_post(d, "/api", "{'op': 'stats'}", NULL), 401, "Bearer");
    EXPECT_RESPONSE(web_request(d, "/", ARGS("-H", "Host: proxy.invalid")), 200, "<title>");
    cr_expect_str_eq(web_request(d, "/healthz", NULL).body, "{\"ok\":true}\n");
    daemon_stop(d);
}

Test(access, each_role_may_do_what_it_includes_and_no_more) {
    static const char delete[] = "{'name': 'a', 'op': 'delete'}";
    test_daemon *d = start_with_tokens();
    EXPECT_RESPONSE(web_post(d, "/api/readings", reading, AS("read")), 403, "needs the role write");
    EXPECT_RESPONSE(web_post(d, "/api/readings", reading, AS("write")), 200, "\"accepted\":1");
    EXPECT_RESPONSE(web_request(d, "/metrics", AS("read")), 200, "bayesd_mean{name=\"a\"} 1\n");
    EXPECT_RESPONSE(web_post(d, "/api", delete, AS("write")), 403, "needs the role admin");
    EXPECT_RESPONSE(web_post(d, "/api", "{'op': 'get', 'name': 'a', 'op': 'delete'}", AS("read")), 400, "op");
    EXPECT_RESPONSE(web_post(d, "/api", "{'op': ['delete'], 'name': 'a'}", AS("read")), 400, "op");
    EXPECT_RESPONSE(web_request(d, "/api/parameter?name=a&op=delete", AS("read")), 400, "op");
    cr_expect_eq(daemon_stat(d, "parameters"), 1);
    EXPECT_RESPONSE(web_post(d, "/api", delete, AS("admin")), 200, "true");
    cr_expect_eq(daemon_stat(d, "parameters"), 0);
    daemon_stop(d);
}

/* NULL: the flags must pass. */
static void expect_check(const char *const *flags, const char *complaint) {
    run_result result = run_program(
        NULL, join_words(ARGS((BAYESD), "--check-config", "--config", scratch_file("empty.ini", "")), flags));
    cr_expect(complaint ? result.status != 0 && strstr(result.err, complaint) : result.status == 0, "%s",
              result.err);
    cr_expect_null(strstr(result.err, "secret"));
}

Test(access, an_open_address_needs_tokens_and_a_token_file_is_checked) {
    expect_check(ARGS("--http", "0.0.0.0:7753"), "--tokens");
    expect_check(ARGS("--http", "[::]:7753"), "--tokens");
    expect_check(ARGS("--http", "0.0.0.0:7753", "--insecure"), NULL);
    expect_check(ARGS("--http", "0.0.0.0:7753", "--tokens", token_file("read secret-secret-secret")), NULL);
    expect_check(ARGS("--http", "127.0.0.1:99999"), "--http");
    expect_check(ARGS("--tokens", token_file("read secret")), "16 characters");
    expect_check(ARGS("--tokens", token_file("\nsecret-secret-secret read")), "tokens:2: a line starts with");
    expect_check(ARGS("--tokens", token_file("read secret-secret-secret more")), "only a # comment");
    expect_check(ARGS("--tokens", token_file("read secret-secret-secret\nadmin secret-secret-secret")),
                 "earlier line");
    expect_check(ARGS("--tokens", token_file("# nobody")), "no token");
    chmod(scratch_path("tokens"), S_IRUSR | S_IROTH);
    expect_check(ARGS("--tokens", scratch_path("tokens")), "chmod");
}
