/* More draws where the moments of a positive parameter need them. */
#ifndef BD_INFER_TAIL_H
#define BD_INFER_TAIL_H

#include "infer/draws.h"
#include "math/objective.h"

/* Where a likelihood levels off as a parameter grows, most of that parameter's variance can come from a tail
 * that one draw in ten thousand reaches. This replaces the fifth of the draws that is highest in
 * `coordinate`, the parameter's log, by importance draws of the same total weight that favour the far end.
 * The draws grow in number and lose their order. They stay as they were where the new ones are no good.
 * False: out of memory. */
bool bd_refine_tail(const bd_objective *objective, size_t coordinate, bd_random *random, bd_draws *draws);

#endif
