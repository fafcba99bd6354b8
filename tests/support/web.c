#include "support/web.h"

#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

web_response web_request(const test_daemon *d, const char *path, const char *const *words) {
    const char *headers = scratch_path("headers");
    run_result result = run_program(
        NULL, join_words(ARGS("curl", "-sSg", "--noproxy", "*", "--path-as-is", "-D", headers, "-w",
                              "%{stderr}%{http_code}", text_of("http://%s%s", d->http, path)),
                         words));
    cr_assert_eq(result.status, 0, "%s", result.err);
    return (web_response){(int)strtol(result.err, NULL, 10), file_text(headers), result.out};
}

web_response web_post(const test_daemon *d, const char *path, const char *json, const char *const *words) {
    char *body = keep_for_test(strdup(json));
    for (char *quote = body; (quote = strchr(quote, '\''));)
        *quote = '"';
    return web_request(d, path,
                       join_words(ARGS("--json", text_of("@%s", scratch_file("body", body))), words));
}

int web_stall(const test_daemon *d, const char *bytes) {
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons((uint16_t)d->http_port),
                                  .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int connection = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    cr_assert_eq(connect(connection, (struct sockaddr *)&address, sizeof address), 0);
    cr_assert_eq(write(connection, bytes, strlen(bytes)), (ssize_t)strlen(bytes));
    return connection;
}

void web_observe_many(const test_daemon *d, size_t count, double value) {
    char *body = NULL;
    size_t size = 0;
    FILE *file = open_memstream(&body, &size);
    for (size_t i = 0; i < count; i++)
        fprintf(file, "%c{'name': 'many/%06zu', 'value': %g, 'var': 1}", i ? ',' : '[', i, value);
    fputs("]", file);
    fclose(file);
    EXPECT_RESPONSE(web_post(d, "/api/readings", keep_for_test(body), NULL), 200,
                    text_of("\"accepted\":%zu,", count));
}

/* Not by strstr(), which a sanitizer makes quadratic. */
size_t count_occurrences(const char *text, const char *part) {
    size_t count = 0;
    size_t size = strlen(part);
    for (const char *end = text + strlen(text); text + size <= end; text++)
        count += *text == *part && memcmp(text, part, size) == 0;
    return count;
}
