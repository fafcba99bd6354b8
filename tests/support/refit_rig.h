/* Simulated samples for the refit models, and what a summary would show of them. */
#ifndef TESTS_SUPPORT_REFIT_RIG_H
#define TESTS_SUPPORT_REFIT_RIG_H

#include "models/refit/family.h"
#include "support/model_rig.h"

extern const bd_model bd_model_gev, bd_model_gumbel, bd_model_gpd, bd_model_student_t, bd_model_weibull,
    bd_model_gamma, bd_model_lognormal;

/* A family with ordinary parameters, in its own coordinates. */
typedef struct {
    const bd_model *model;
    const char *needs; /* the options that its spec must have, each followed by a comma */
    double u[BD_MAX_PARAMETERS];
} refit_case;

enum { REFIT_CASES = 7 };
extern const refit_case refit_cases[REFIT_CASES];

double refit_simulate(const refit_case *truth, bd_random *random);

/* Each of these must be accepted. */
void refit_push(model_rig *rig, double time_s, double value);
void refit_feed(model_rig *rig, const refit_case *truth, bd_random *random, size_t count);

typedef struct {
    bd_status status;
    double mean[BD_MAX_PARAMETERS], sd[BD_MAX_PARAMETERS], lower[BD_MAX_PARAMETERS], upper[BD_MAX_PARAMETERS];
} refit_view;

refit_view refit_look(const model_rig *rig);

/* Fits first. */
refit_view refit_fit(model_rig *rig);

/* A number of the report, by a path as for number_at(). */
double refit_number(const model_rig *rig, const char *path);

/* The largest distance between the two means, in the second's sds. */
double refit_distance(const model_rig *rig, const model_rig *reference);

size_t refit_stored_size(const model_rig *rig);

#define ASSERT_NEAR(got, want, tolerance)                                                                    \
    do {                                                                                                     \
        double got_ = (got), want_ = (want);                                                                 \
        cr_assert(fabs(got_ - want_) <= (tolerance), "%s is %.12g, not %.12g", #got, got_, want_);           \
    } while (0)

#endif
