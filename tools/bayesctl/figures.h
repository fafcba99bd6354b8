/* Numbers and times as people read them. */
#ifndef BAYESCTL_FIGURES_H
#define BAYESCTL_FIGURES_H

/* Returned by value, so that `ctl_round(x, sd).text` can be an argument. */
typedef struct {
    char text[96];
} ctl_figure;

/* Rounds to the second digit of the uncertainty; where that is unknown or zero, to six digits. NaN is "-". */
ctl_figure ctl_round(double value, double uncertainty);

/* "71.10 ± 0.27" */
ctl_figure ctl_plus_minus(double mean, double sd);

/* "70.57 to 71.63" */
ctl_figure ctl_interval(double lower, double upper, double sd);

/* "2024-05-17 09:30:00", in UTC. */
ctl_figure ctl_date(double time_s);

#endif
