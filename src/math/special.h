/* Distribution functions and polygammas. Any thread may call them. Gamma distributions have scale 1. */
#ifndef BD_MATH_SPECIAL_H
#define BD_MATH_SPECIAL_H

#include "base/hints.h"

#include <math.h>

double bd_normal_cdf(double x);
double bd_normal_quantile(double p);

/* Infinite degrees of freedom give the normal distribution. */
double bd_student_cdf(double x, double freedom);
double bd_student_quantile(double p, double freedom);

double bd_beta_cdf(double x, double alpha, double beta);
double bd_beta_quantile(double p, double alpha, double beta);

double bd_gamma_cdf(double x, double shape);
double bd_gamma_quantile(double p, double shape);

double bd_log_gamma(double x);
double bd_digamma(double x);
double bd_trigamma(double x);

/* The standard normal quantile to within 0.002, by a rational fit to all but the tails. Always finite. */
static inline double bd_quick_normal_quantile(double p) {
    double q = p - 0.5, r = q * q;
    if (BD_UNLIKELY(r > 0.485 * 0.485))
        return bd_normal_quantile(q > 0 ? fmin(p, 1 - 1e-15) : fmax(p, 1e-15));
    return q * (2.504418 + r * (-11.654099 + r * 9.483727)) / (1 + r * (-5.701328 + r * 7.327843));
}

#endif
