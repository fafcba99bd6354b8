/* The only file that knows R's mathlib. */
#include "math/special.h"

#define MATHLIB_STANDALONE
#include <Rmath.h>

enum { LOWER_TAIL = 1, NOT_LOG = 0 };

double bd_normal_cdf(double x) {
    return pnorm(x, 0, 1, LOWER_TAIL, NOT_LOG);
}

double bd_normal_quantile(double p) {
    return qnorm(p, 0, 1, LOWER_TAIL, NOT_LOG);
}

double bd_student_cdf(double x, double freedom) {
    return pt(x, freedom, LOWER_TAIL, NOT_LOG);
}

double bd_student_quantile(double p, double freedom) {
    return qt(p, freedom, LOWER_TAIL, NOT_LOG);
}

double bd_beta_cdf(double x, double alpha, double beta) {
    return pbeta(x, alpha, beta, LOWER_TAIL, NOT_LOG);
}

double bd_beta_quantile(double p, double alpha, double beta) {
    return qbeta(p, alpha, beta, LOWER_TAIL, NOT_LOG);
}

double bd_gamma_cdf(double x, double shape) {
    return pgamma(x, shape, 1, LOWER_TAIL, NOT_LOG);
}

double bd_gamma_quantile(double p, double shape) {
    return qgamma(p, shape, 1, LOWER_TAIL, NOT_LOG);
}

double bd_log_gamma(double x) {
    int sign;
    return lgamma_r(x, &sign);
}

double bd_digamma(double x) {
    return digamma(x);
}

double bd_trigamma(double x) {
    return trigamma(x);
}
