/* The refit families once more, from the textbook, as a reference for their posteriors. */
#ifndef TESTS_SUPPORT_FAMILIES_H
#define TESTS_SUPPORT_FAMILIES_H

#include "support/model_rig.h"

enum { FAMILY_COUNT = 6, MAX_LABELS = 3 };

/* Priors are normal, over the log of a positive parameter. */
typedef struct {
    const char *label;
    bool positive;
    double typical, spread;      /* a true value, and the sd of a proper prior that is centred there */
    double weak_centre, weak_sd; /* of the default prior; an sd of 0 is flat */
} plain_parameter;

typedef struct {
    const bd_model *model;
    const char *needs; /* JSON members that its spec must have, each followed by a comma */
    size_t count;
    plain_parameter parameters[MAX_LABELS];
    double (*log_likelihood)(const double *theta, const double *values, size_t count); /* NaN outside */
    double (*simulate)(const double *theta, bd_random *random);
} plain_family;

extern const plain_family PLAIN_FAMILIES[FAMILY_COUNT];

/* A parameter's value `offset` away from its typical one, on the log scale where it is positive. */
double plain_offset(const plain_parameter *parameter, double offset);

void plain_simulate(const plain_family *family, const double *theta, bd_random *random, double *values,
                    size_t count);

/* Observes the values and refits. `options` are JSON members. Release with rig_close(). */
model_rig plain_fit(const plain_family *family, const char *options, const double *values, size_t count);

bd_status status_of(const model_rig *rig);

/* Fills `count` rows of components. */
void draws_of(const model_rig *rig, bd_random *random, size_t count, double *draws);

#endif
