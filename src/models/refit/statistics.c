#include "models/refit/statistics.h"

#include <math.h>

/* A running mean and sum of squared deviations (West 1979). */
typedef struct {
    double total, mean, squares;
} moments;

static void accumulate(moments *sums, double x, double weight) {
    double deviation = x - sums->mean;
    sums->total += weight;
    sums->mean += deviation * (weight / sums->total);
    sums->squares += weight * deviation * (x - sums->mean);
}

/* The L-moments come from unbiased probability-weighted moments (Hosking 1990). */
static void add_l_moments(bd_statistics *statistics, const bd_point *points, size_t count, double total) {
    double before = 0, first = 0, second = 0, quartiles[3] = {0};
    for (size_t i = 0, quartile = 0; i < count; i++) {
        double rank = before + (points[i].weight - 1) / 2,
               part = points[i].weight * (points[i].x - statistics->mean);
        first += part * rank;
        second += part * rank * (rank - 1);
        before += points[i].weight;
        while (quartile < 3 && 4 * before > (double)(quartile + 1) * total)
            quartiles[quartile++] = points[i].x;
    }
    first /= total * (total - 1);
    second /= total * (total - 1) * (total - 2);
    statistics->l_scale = 2 * first;
    statistics->l_skew = 3 * (second - first) / first;
    statistics->median = quartiles[1];
    statistics->quartile_gap = quartiles[2] > quartiles[0] ? quartiles[2] - quartiles[0] : statistics->sd;
}

bd_statistics bd_statistics_of(const bd_point *points, size_t count, const bd_family *family) {
    moments plain = {0}, logs = {0};
    for (size_t i = 0; i < count; i++) {
        accumulate(&plain, points[i].x, points[i].weight);
        if (family->sampling == BD_SAMPLE_POSITIVE)
            accumulate(&logs, log(points[i].x), points[i].weight);
    }
    bd_statistics statistics = {.mean = plain.mean,
                                .sd = sqrt(plain.squares / (plain.total - 1)),
                                .log_mean = logs.mean,
                                .log_sd = sqrt(logs.squares / (plain.total - 1))};
    add_l_moments(&statistics, points, count, plain.total);
    return statistics;
}
