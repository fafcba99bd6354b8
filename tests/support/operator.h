/* What the tests of storage, configuration, limits and security share. */
#ifndef TESTS_SUPPORT_OPERATOR_H
#define TESTS_SUPPORT_OPERATOR_H

#include "support/daemon.h"

void expect_mention(const char *text, const char *part);

/* The reply must be a refusal with the code. */
void expect_code(const json_t *reply, const char *code);

/* The daemon must fail to start, with the cause in its message. */
void expect_no_start(test_daemon *d, const char *cause);

/* Asks for one reading with variance 1 to be taken. */
json_t *observe_value(test_daemon *d, const char *name, double value);

/* Defines a parameter of every model, each with its own kind of state, and two templates. */
void define_every_model(test_daemon *d);

/* Sends all of them, and `room/kitchen`, the readings numbered `first` to `last`, as the producer "plant"
 * with the seq `last`. The readings are the same on every call. Returns the reply. */
json_t *observe_every_model(test_daemon *d, int first, int last);

/* A level's variance grows with the clock; this gives its estimate as of its last reading. */
json_t *timeless_summary(test_daemon *d, const char *name);

/* That for every parameter, in name order. */
json_t *all_summaries(test_daemon *d);

/* The same after a refit. */
json_t *settled_summaries(test_daemon *d);

/* The counts and specs must be equal, and the estimates within so many posterior standard deviations. */
void expect_same_estimates(const json_t *actual, const json_t *expected, double sds);

#endif
