/* Distribution functions and polygammas. Any thread may call them. Gamma distributions have scale 1. */
#ifndef BD_MATH_SPECIAL_H
#define BD_MATH_SPECIAL_H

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

#endif
