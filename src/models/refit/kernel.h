/* The loop over the samples, written once and compiled into each family's loss().
 *
 * The compiler makes vector code of it, with glibc's vector log and exp, for each instruction set, and the
 * loader picks one. A term must not branch, or the loop stays scalar: choose with bd_choose(). */
#ifndef BD_MODELS_REFIT_KERNEL_H
#define BD_MODELS_REFIT_KERNEL_H

#include "base/hints.h"
#include "models/refit/family.h"

#include <math.h>

/* Clang 14 makes no vector calls, and a ThreadSanitizer program crashes in the loader's choice. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define BD_KERNEL __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
__attribute__((simd("notinbranch"), const, nothrow)) double bd_vector_log(double) __asm__("log");
__attribute__((simd("notinbranch"), const, nothrow)) double bd_vector_exp(double) __asm__("exp");
#else
#define BD_KERNEL
#define bd_vector_log log
#define bd_vector_exp exp
#endif

#define BD_HALF_LOG_TWO_PI 0.91893853320467274178
#define BD_EULER 0.57721566490153286061

/* 1 where x is under the limit, else 0. The compiler would make a branch of a comparison. */
BD_INLINE double bd_under(double x, double limit) {
    return 0.5 - copysign(0.5, x - limit);
}

/* `yes` for a share of 1 and `no` for a share of 0; both must be finite. */
BD_INLINE double bd_choose(double share, double yes, double no) {
    return share * yes + (1 - share) * no;
}

/* The vector exp is many times slower where it underflows. */
BD_INLINE double bd_exp(double x) {
    return bd_vector_exp(bd_choose(bd_under(x, -700), -700, x));
}

/* The vector log is faster than log1p; near 0, add back what rounding 1 + x lost. */
BD_INLINE double bd_log1p(double x) {
    double sum = 1 + x;
    return bd_vector_log(sum) + bd_under(x, 1) * (x - (sum - 1));
}

/* Minus the log density of z = (x - loc) / scale, with its derivatives by z and by a shape s. */
typedef struct {
    double value, z, s, zz, zs, ss;
} bd_standard_loss;

/* The same by u = (loc, log scale, s), but for the log scale itself, which every sample adds. */
BD_INLINE bd_loss bd_locate(bd_standard_loss f, double z, double inverse_scale) {
    double stretch = f.z + z * f.zz;
    return (bd_loss){.value = f.value,
                     .g0 = -f.z * inverse_scale,
                     .g1 = -z * f.z,
                     .g2 = f.s,
                     .h00 = f.zz * (inverse_scale * inverse_scale),
                     .h10 = stretch * inverse_scale,
                     .h11 = stretch * z,
                     .h20 = -f.zs * inverse_scale,
                     .h21 = -z * f.zs,
                     .h22 = f.ss};
}

/* One sample's loss, given what the family worked out from u. */
typedef bd_loss bd_term(const void *constants, double x);

BD_INLINE bd_loss bd_sum_to_order(bd_term *term, const void *constants, const bd_samples *samples,
                                  bd_derivatives order) {
    const double *x = samples->x, *weight = samples->weight;
    double value = 0, g0 = 0, g1 = 0, g2 = 0, h00 = 0, h10 = 0, h11 = 0, h20 = 0, h21 = 0, h22 = 0;
#pragma omp simd reduction(+ : value, g0, g1, g2, h00, h10, h11, h20, h21, h22)
    for (size_t i = 0; i < samples->count; i++) {
        bd_loss one = term(constants, x[i]);
        value += weight[i] * one.value;
        if (order >= BD_GRADIENT) {
            g0 += weight[i] * one.g0;
            g1 += weight[i] * one.g1;
            g2 += weight[i] * one.g2;
        }
        if (order >= BD_HESSIAN) {
            h00 += weight[i] * one.h00;
            h10 += weight[i] * one.h10;
            h11 += weight[i] * one.h11;
            h20 += weight[i] * one.h20;
            h21 += weight[i] * one.h21;
            h22 += weight[i] * one.h22;
        }
    }
    return (bd_loss){value, g0, g1, g2, h00, h10, h11, h20, h21, h22};
}

/* Each order gets a loop of its own, from which the compiler drops the derivatives that it does not need. */
BD_INLINE bd_loss bd_sum(bd_term *term, const void *constants, const bd_samples *samples,
                         bd_derivatives order) {
    if (order == BD_VALUE)
        return bd_sum_to_order(term, constants, samples, BD_VALUE);
    if (order == BD_GRADIENT)
        return bd_sum_to_order(term, constants, samples, BD_GRADIENT);
    return bd_sum_to_order(term, constants, samples, BD_HESSIAN);
}

/* Adds what bd_locate() left out. */
BD_INLINE bd_loss bd_add_log_scale(bd_loss sum, double log_scale, const bd_samples *samples) {
    sum.value += samples->total * log_scale;
    sum.g1 += samples->total;
    return sum;
}

#endif
