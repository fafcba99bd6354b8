/* What the tests of bayesctl share. */
#ifndef TESTS_BAYESCTL_CTL_H
#define TESTS_BAYESCTL_CTL_H

#include "support/daemon.h"

#include <string.h>

/* A loaded machine can take longer over a first connection than bayesctl waits by default. */
#define PATIENTLY(...) ARGS("--timeout", "60", __VA_ARGS__)

/* Runs bayesctl, which must succeed, and gives its output. */
#define CTL(d, ...) succeeded(daemon_ctl(d, NULL, PATIENTLY(__VA_ARGS__)))

static inline void assert_holds(const char *text, const char *part) {
    cr_assert_not_null(strstr(text, part), "\"%s\" is not in:\n%s", part, text);
}

static inline const char *succeeded(run_result result) {
    cr_assert_eq(result.status, 0, "status %d: %s", result.status, result.err);
    return result.out;
}

static inline void assert_fails(run_result result, int status, const char *cause) {
    cr_assert_eq(result.status, status, "status %d: %s", result.status, result.err);
    assert_holds(result.err, cause);
}

/* NaN where there is no such parameter. */
static inline double readings_of(test_daemon *d, const char *name) {
    return number_at(daemon_ask(d, "{'op': 'get', 'name': '%s'}", name), "n");
}

#endif
