/* What the GEV and the generalised Pareto distribution share (Coles 2001, chapters 3 and 4): both are
 * simple in the reduced variate y = log(1 + shape z) / shape, which is z at shape 0. */
#ifndef BD_MODELS_REFIT_EXTREME_H
#define BD_MODELS_REFIT_EXTREME_H

#include "models/refit/kernel.h"

/* The fields of the shape's bd_parameter. */
#define BD_TAIL_SHAPE .label = "shape", .kind = BD_REAL_SHAPE, .weak = {0, 0.3}

typedef struct {
    double loc, inverse_scale, shape, inverse_shape;
} bd_extreme;

/* Dividing by this in place of 0 gives each formula's limit. */
BD_INLINE double bd_nonzero(double shape) {
    return fabs(shape) < 1e-60 ? 1e-60 : shape;
}

/* From a shape of -1 down the likelihood has no bound (Smith 1985), so that counts as outside the support. */
BD_INLINE bd_extreme bd_extreme_at(double loc, double log_scale, double shape) {
    return (bd_extreme){loc, exp(-log_scale), bd_nonzero(shape), shape > -1 ? 1 / bd_nonzero(shape) : NAN};
}

/* From -0.5 down the estimate is not asymptotically normal (the same paper). */
static inline bd_status bd_judge_tail(double shape) {
    return shape > -0.5 ? BD_STATUS_OK : BD_STATUS_NONREGULAR;
}

/* y with its derivatives. Those by the shape cancel near shape z = 0, where their series take over. */
BD_INLINE bd_standard_loss bd_reduce(const bd_extreme *at, double z) {
    double a = at->shape * z, slope = 1 / (1 + a), y = bd_log1p(a) * at->inverse_shape;
    double by_shape = (z * slope - y) * at->inverse_shape;
    double twice_by_shape = -(z * slope * z * slope + 2 * by_shape) * at->inverse_shape;
    double near = bd_under(fabs(a), 1e-3);
    double w = near * z, b = at->shape * w; /* so that an unused series cannot overflow */
    return (bd_standard_loss){
        .value = y,
        .z = slope,
        .s = bd_choose(near, w * w * (-0.5 + b * (2.0 / 3 - b * (0.75 - b * 0.8))), by_shape),
        .zz = -at->shape * slope * slope,
        .zs = -z * slope * slope,
        .ss = bd_choose(near, w * w * w * (2.0 / 3 - b * (1.5 - b * 2.4)), twice_by_shape)};
}

/* The loss (1 + shape) y + decay, where `decay` is exp(-y) or 0. */
BD_INLINE bd_standard_loss bd_extreme_loss(const bd_extreme *at, bd_standard_loss y, double decay) {
    double pull = 1 + at->shape - decay;
    return (bd_standard_loss){.value = (1 + at->shape) * y.value + decay,
                              .z = pull * y.z,
                              .s = pull * y.s + y.value,
                              .zz = pull * y.zz + decay * y.z * y.z,
                              .zs = pull * y.zs + (1 + decay * y.s) * y.z,
                              .ss = pull * y.ss + (2 + decay * y.s) * y.s};
}

/* Infinite beyond the support's end. */
static inline double bd_reduced_variate(double z, double shape) {
    return log1p(fmax(bd_nonzero(shape) * z, -1)) / bd_nonzero(shape);
}

static inline double bd_unreduce(double y, double shape) {
    return expm1(bd_nonzero(shape) * y) / bd_nonzero(shape);
}

#endif
