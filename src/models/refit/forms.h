/* Measures each parameter's and each level's posterior against a fit's anchor. */
#ifndef BD_MODELS_REFIT_FORMS_H
#define BD_MODELS_REFIT_FORMS_H

#include "models/refit/fit.h"

/* Fills the forms and the correlation of a posterior that has its anchor. One that turns out to have no
 * finite variance becomes BD_FIT_TOO_FEW. False: out of memory. */
bool bd_measure_forms(bd_fit *fit);

#endif
