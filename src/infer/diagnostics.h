/* Whether Markov chains have mixed, after Vehtari, Gelman, Simpson, Carpenter and Buerkner (2021). */
#ifndef BD_INFER_DIAGNOSTICS_H
#define BD_INFER_DIAGNOSTICS_H

#include "infer/draws.h"

/* The worst over the coordinates. A coordinate that never moves has an ESS of 0 and an infinite R-hat. */
typedef struct {
    double rhat; /* rank-normalised and split; the larger of the plain and the folded one */
    double ess;  /* bulk */
} bd_mixing;

/* The draws are `chains` chains of one even length, at least 8, one after another. False: out of memory. */
bool bd_diagnose(const bd_draws *draws, size_t chains, bd_mixing *mixing);

#endif
