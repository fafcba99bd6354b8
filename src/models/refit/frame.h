/* Between the readings' own unit, offset and sign, and the standardised terms that a family works in. */
#ifndef BD_MODELS_REFIT_FRAME_H
#define BD_MODELS_REFIT_FRAME_H

#include "models/refit/options.h"

#include <math.h>

/* A sample is centre + spread * x, for the x that a family sees. */
typedef struct {
    double centre, spread;
} bd_sample_frame;

static inline double bd_frame_standardise(const bd_sample_frame *frame, double sample) {
    return (sample - frame->centre) / frame->spread;
}

/* In the readings' own terms, a standardised quantity is offset + slope times itself. */
typedef struct {
    double offset, slope;
} bd_line;

/* From a standardised sample to a reading. */
static inline bd_line bd_frame_reading_line(const bd_sample_frame *frame, const bd_refit_options *options) {
    return (bd_line){options->threshold + options->sign * frame->centre, options->sign * frame->spread};
}

/* From an entry of u to its parameter, or to the log of a positive one. */
static inline bd_line bd_frame_line(const bd_sample_frame *frame, const bd_refit_options *options,
                                    size_t parameter) {
    bd_kind kind = options->family->parameters[parameter].kind;
    if (kind == BD_LOCATION)
        return bd_frame_reading_line(frame, options);
    return (bd_line){kind == BD_SCALE ? log(frame->spread) : 0, 1};
}

#endif
