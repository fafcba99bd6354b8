/* `robust`: holds outliers back in a second filter, which takes over once enough in a row agree. */
#ifndef BD_MODELS_LEVEL_GATE_H
#define BD_MODELS_LEVEL_GATE_H

#include "models/level/filter.h"

#define BD_OUTLIER_SDS 3.5

typedef struct {
    bd_filter rival;
    uint8_t held;     /* outliers in a row on one side of the level */
    uint8_t agreeing; /* the newest of those, which make up the rival */
} bd_gate;

#define BD_OPEN_GATE ((bd_gate){.rival = BD_FLAT_FILTER})

typedef enum {
    BD_GATE_TAKEN,
    BD_GATE_DROPPED, /* a late outlier, which says nothing of the present */
    BD_GATE_HELD,
    BD_GATE_STEPPED, /* the rival has replaced the filter */
} bd_gate_verdict;

bd_gate_verdict bd_gate_examine(bd_gate *gate, bd_filter *filter, double drift, const bd_sighting *seen);

/* Gives the sighting to the filter, or holds it back. */
static inline bd_gate_verdict bd_gate_pass(bd_gate *gate, bd_filter *filter, double drift, bd_sighting seen,
                                           bd_surprise surprise) {
    if (gate->held > 0 || surprise.gap * surprise.gap * surprise.precision > BD_OUTLIER_SDS * BD_OUTLIER_SDS)
        return bd_gate_examine(gate, filter, drift, &seen);
    bd_filter_take(filter, seen, surprise);
    return BD_GATE_TAKEN;
}

void bd_gate_transfer(bd_codec *codec, bd_gate *gate);

#endif
