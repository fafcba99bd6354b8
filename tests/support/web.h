/* HTTP requests to a test's daemon. */
#ifndef TESTS_SUPPORT_WEB_H
#define TESTS_SUPPORT_WEB_H

#include "support/daemon.h"

typedef struct {
    int status;
    const char *headers, *body;
} web_response;

/* Through curl, with more of its words; they may be NULL. */
web_response web_request(const test_daemon *d, const char *path, const char *const *words);

/* In the JSON, ' stands for ". */
web_response web_post(const test_daemon *d, const char *path, const char *json, const char *const *words);

/* The response must have the status, and the text in its body. */
#define EXPECT_RESPONSE(response, wanted_status, text)                                                       \
    do {                                                                                                     \
        web_response got = (response);                                                                       \
        cr_expect(got.status == (wanted_status) && strstr(got.body, text), "%d %.500s", got.status,          \
                  got.body);                                                                                 \
    } while (0)

/* A connection that has sent the bytes, and reads nothing. */
int web_stall(const test_daemon *d, const char *bytes);

/* Gives the parameters many/000000, many/000001... one more reading each, of variance 1. */
void web_observe_many(const test_daemon *d, size_t count, double value);

size_t count_occurrences(const char *text, const char *part);

#endif
