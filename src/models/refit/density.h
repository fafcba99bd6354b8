/* A family, a prior and samples together: the objective that src/infer works on. */
#ifndef BD_MODELS_REFIT_DENSITY_H
#define BD_MODELS_REFIT_DENSITY_H

#include "math/objective.h"
#include "models/refit/dataset.h"

typedef struct {
    const bd_family *family;
    const bd_dataset *data;
    bd_samples samples; /* the dataset's, or a part that stands for them */
    bd_normal_prior prior[BD_MAX_PARAMETERS];
    bool over_listed; /* the density is over the parameters as listed, not over their logs */
    size_t dim;       /* under the family's count, the last parameter is held at its limit */
    double work;      /* how many samples have been evaluated */
    bd_cancel *cancel;
} bd_density;

/* With the prior that the method uses. False: out of memory. */
bool bd_density_init(bd_density *density, const bd_refit_options *options, const bd_dataset *data,
                     bd_cancel *cancel);

/* It points to the density. */
bd_objective bd_density_objective(bd_density *density);

/* The prior's share of the objective's cost. */
double bd_density_prior_cost(const bd_density *density, const double *u);

/* The loss of the least and the most sample: finite just where that of all samples is. */
double bd_density_extremes_loss(const bd_density *density, const double *u);

#endif
