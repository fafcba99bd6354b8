#include "models/closed/noise.h"

bd_noise bd_noise_parse(bd_fields *spec, bool takes_resolution) {
    bd_noise noise = {.var = bd_bounded_field(spec, "noise_var", BD_LEAST_VAR, BD_LARGEST_VAR, 0)};
    if (takes_resolution) {
        double step = bd_bounded_field(spec, "resolution", 1 / BD_LARGEST_VALUE, BD_LARGEST_VALUE, 0);
        noise.least_var = step * step / 12;
    }
    return noise;
}

bool bd_noise_refuse(bd_noise_kind settled, bd_error *error) {
    if (settled == BD_NOISE_GIVEN)
        return bd_fail(error, BD_BAD_READING,
                       "the reading has no var, but this parameter's noise is given: send var or sd, define "
                       "noise_var, or reset the parameter to have its noise learned");
    return bd_fail(error, BD_BAD_READING,
                   "the reading has a var or sd, but this parameter's noise is learned: leave it out, or "
                   "reset the parameter to have its noise given");
}

const char *bd_spread_lack(bd_spread spread) {
    if (spread.freedom <= 2)
        return "too few readings to learn the noise from; send more, or give var or noise_var";
    if (isinf(spread.var))
        return "the readings show no spread to learn the noise from; give var or noise_var, or the "
               "resolution of a sensor that rounds";
    return NULL;
}

const char *bd_noise_conflict(const bd_noise *old, const bd_noise *noise, bd_noise_kind kind) {
    bool relied_on = kind == BD_NOISE_LEARNED || (kind == BD_NOISE_GIVEN && old->var > 0);
    return relied_on && old->var != noise->var ? "noise_var" : NULL;
}

void bd_noise_report(const bd_noise *noise, bd_noise_kind kind, double learned_var, bd_writer *summary) {
    if (noise->var > 0)
        bd_put_number(summary, "noise_var", noise->var);
    else if (kind != BD_NOISE_GIVEN)
        bd_put_number(summary, "noise_var", learned_var);
}

void bd_noise_transfer(bd_codec *codec, bd_noise_kind *kind) {
    uint8_t stored = (uint8_t)*kind;
    bd_codec_u8(codec, &stored);
    *kind = bd_codec_require(codec, stored <= BD_NOISE_LEARNED) ? stored : BD_NOISE_UNSETTLED;
}
