#include "models/level/gate.h"

enum {
    CONFIRMING = 4, /* outliers that agree with each other make a step */
    MOST_HELD = 5,  /* so do these many on one side, as on a steep ramp, agreeing or not */
    DOUBT_SDS = 2,  /* once a step is suspected, a reading this far out may belong to it */
};

static double distance(bd_surprise surprise) {
    return fabs(surprise.gap) * sqrt(surprise.precision);
}

bd_gate_verdict bd_gate_examine(bd_gate *gate, bd_filter *filter, double drift, const bd_sighting *seen) {
    bd_surprise to_level = bd_filter_compare(filter, drift, *seen);
    bd_surprise to_rival = bd_filter_compare(&gate->rival, drift, *seen);
    bool late = seen->time_s < filter->clock_s;
    bool rival_above = bd_mean_gap(filter->mean, bd_mean_value(gate->rival.mean)) > 0;
    bool same_side = gate->held > 0 && rival_above == (to_level.gap > 0);
    bool suspect = same_side && fabs(to_rival.gap) < fabs(to_level.gap);
    if (distance(to_level) <= (suspect ? DOUBT_SDS : BD_OUTLIER_SDS)) {
        bd_filter_take(filter, *seen, to_level);
        gate->held = 0;
        return BD_GATE_TAKEN;
    }
    if (late)
        return BD_GATE_DROPPED;

    gate->held = same_side ? gate->held + 1 : 1;
    if (same_side && distance(to_rival) <= BD_OUTLIER_SDS) {
        bd_filter_take(&gate->rival, *seen, to_rival);
        gate->agreeing++;
    } else {
        gate->rival = bd_filter_from(*seen);
        gate->agreeing = 1;
    }
    if (gate->agreeing < CONFIRMING && gate->held < MOST_HELD)
        return BD_GATE_HELD;
    *filter = gate->rival;
    gate->held = 0;
    return BD_GATE_STEPPED;
}

void bd_gate_transfer(bd_codec *codec, bd_gate *gate) {
    bd_filter_transfer(codec, &gate->rival);
    bd_codec_u8(codec, &gate->held);
    bd_codec_u8(codec, &gate->agreeing);
    bd_codec_require(codec, gate->held < MOST_HELD && gate->agreeing <= CONFIRMING);
}
