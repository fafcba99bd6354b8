/* The option `prior` of the Gaussian models: a mean and a variance for each component. */
#ifndef BD_MODELS_CLOSED_PRIOR_H
#define BD_MODELS_CLOSED_PRIOR_H

#include "wire/fields.h"

/* Fills `count` means and variances; a bare number serves all. False, with nothing filled, where the spec
 * has no prior. */
bool bd_prior_parse(bd_fields *spec, size_t count, double *means, double *vars);

#endif
