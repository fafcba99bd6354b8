#include "bayesctl/figures.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <time.h>

/* Powers of ten between which a number is written out in full. */
enum { LEAST_PLAIN_POWER = -5, MOST_PLAIN_POWER = 11 };

/* The power of ten of the first digit, once the number is rounded to two. */
static int leading_power(double number) {
    return (int)floor(log10(fabs(number)) - log10(0.995));
}

static ctl_figure round_to_place(double value, int place, int power) {
    ctl_figure figure;
    double step = pow(10, place);
    if (fabs(value) < step / 2)
        value = 0; /* no "-0.00" */
    if (power < LEAST_PLAIN_POWER || power > MOST_PLAIN_POWER)
        snprintf(figure.text, sizeof figure.text, "%.*e",
                 value == 0 ? 0 : (int)fmax(floor(log10(fabs(value))) - place, 0), value);
    else if (place > 0)
        snprintf(figure.text, sizeof figure.text, "%.0f", round(value / step) * step);
    else
        snprintf(figure.text, sizeof figure.text, "%.*f", -place, value);
    return figure;
}

ctl_figure ctl_round(double value, double uncertainty) {
    ctl_figure figure = {"-"};
    if (isfinite(value) && isfinite(uncertainty) && uncertainty > 0) {
        int power = leading_power(fmax(fabs(value), uncertainty));
        return round_to_place(value, (int)fmax(leading_power(uncertainty) - 1, power - DBL_DIG), power);
    }
    if (!isnan(value))
        snprintf(figure.text, sizeof figure.text, "%.6g", value);
    return figure;
}

ctl_figure ctl_plus_minus(double mean, double sd) {
    ctl_figure figure = {"-"};
    if (!isnan(mean))
        snprintf(figure.text, sizeof figure.text, "%.40s ± %.40s", ctl_round(mean, sd).text,
                 isfinite(sd) ? ctl_round(sd, sd).text : "?");
    return figure;
}

ctl_figure ctl_interval(double lower, double upper, double sd) {
    ctl_figure figure = {"-"};
    double uncertainty = fmin(sd, (upper - lower) / 2); /* a heavy tail's sd says little of its bounds */
    if (isfinite(lower) || isfinite(upper))
        snprintf(figure.text, sizeof figure.text, "%.40s to %.40s", ctl_round(lower, uncertainty).text,
                 ctl_round(upper, uncertainty).text);
    return figure;
}

ctl_figure ctl_date(double time_s) {
    ctl_figure figure = {"-"};
    struct tm date;
    if (fabs(time_s) < 1e15 && gmtime_r(&(time_t){(time_t)floor(time_s)}, &date))
        strftime(figure.text, sizeof figure.text, "%Y-%m-%d %H:%M:%S", &date);
    return figure;
}
