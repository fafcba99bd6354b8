/* What the tests of the closed-form models add to the model rig. */
#ifndef TESTS_SUPPORT_CLOSED_RIG_H
#define TESTS_SUPPORT_CLOSED_RIG_H

#include "support/daemon.h"
#include "support/model_rig.h"

#include <math.h>

extern const bd_model bd_model_normal, bd_model_level, bd_model_linear, bd_model_polynomial,
    bd_model_bernoulli, bd_model_poisson;

#define ASSERT_CLOSE(got, want, relative)                                                                    \
    do {                                                                                                     \
        double got_ = (double)(got), want_ = (double)(want);                                                 \
        cr_assert(fabs(got_ - want_) <= fabs(want_) * (relative), "%s is %.17g, not %.17g", #got, got_,      \
                  want_);                                                                                    \
    } while (0)

/* Whether a share of so many independent runs is within four standard errors of the truth. */
#define ASSERT_SHARE(hits, runs, truth)                                                                      \
    ASSERT_CLOSE((double)(hits) / (runs), (truth), 4 * sqrt((1 - (truth)) / (truth) / (runs)))

typedef struct {
    double mean[BD_MAX_COMPONENTS], var[BD_MAX_COMPONENTS];
    double lower[BD_MAX_COMPONENTS], upper[BD_MAX_COMPONENTS];
    bd_status status;
} closed_summary;

/* As rig_open(), with ' for ". */
model_rig closed_open(const bd_model *model, const char *spec);

/* As of the newest reading, and at a time. */
closed_summary closed_now(const model_rig *rig);
closed_summary closed_at(const model_rig *rig, double time_s);

/* These must be accepted. A variance of 0 is left out. */
void closed_take(model_rig *rig, bd_reading reading);
void closed_take_value(model_rig *rig, double time_s, double value, double var);

/* It must be refused, with these words in the error, and change nothing. */
void closed_refuse(model_rig *rig, bd_reading reading, const char *words);

bd_prediction closed_predict(const model_rig *rig, bd_reading where);
double closed_reported(const model_rig *rig, const char *path);

/* The option that stands in the way of changing to the spec, or "" after changing in place. */
const char *closed_redefine(model_rig *rig, const char *spec);

/* Release with bd_buffer_free(). */
bd_buffer closed_saved(const model_rig *rig);
bool closed_saves_as(const model_rig *rig, const bd_buffer *saved);

bool closed_covers(const closed_summary *summary, size_t component, double truth);

/* Running moments of scores, which skips NaN. Start from {0}. */
typedef struct {
    double count, sum, squares, inside;
} score_tally;

void score_tally_add(score_tally *tally, double score);

/* Asserts a standard normal's mean, variance and central 95%, within `slack` and the sampling error. */
void score_tally_check(const score_tally *tally, double slack);

/* By inversion: slow, and independent of the models. */
double simulate_poisson(bd_random *random, double mean);
double simulate_binomial(bd_random *random, int trials, double chance);

#endif
