/* The statistics of weighted points that a family's start and the empirical prior are made from. */
#ifndef BD_MODELS_REFIT_STATISTICS_H
#define BD_MODELS_REFIT_STATISTICS_H

#include "models/refit/digest.h"
#include "models/refit/family.h"

/* The points are ascending. */
bd_statistics bd_statistics_of(const bd_point *points, size_t count, const bd_family *family);

#endif
