/* Between fits: moves a posterior's anchor by one Newton step for each sample that comes or goes. */
#ifndef BD_MODELS_REFIT_STEP_H
#define BD_MODELS_REFIT_STEP_H

#include "models/refit/posterior.h"

/* False where one step cannot follow the change, so that a fit is needed soon. */
bool bd_posterior_step(bd_posterior *posterior, const bd_refit_options *options, bd_change change);

#endif
