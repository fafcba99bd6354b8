#include "infer/draws.h"

#include "math/ranked.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

bool bd_draws_init(bd_draws *draws, size_t dim, size_t count) {
    *draws = (bd_draws){.dim = dim,
                        .count = count,
                        .points = calloc(count, sizeof *draws->points),
                        .weights = calloc(count, sizeof *draws->weights)};
    if (!draws->points || !draws->weights) {
        bd_draws_free(draws);
        return false;
    }
    bd_draws_weigh_equally(draws);
    return true;
}

void bd_draws_free(bd_draws *draws) {
    free(draws->points);
    free(draws->weights);
    *draws = (bd_draws){0};
}

void bd_draws_weigh_equally(bd_draws *draws) {
    for (size_t i = 0; i < draws->count; i++)
        draws->weights[i] = 1 / (double)draws->count;
}

void bd_draws_moments(const bd_draws *draws, double *mean, bd_matrix *covariance) {
    size_t dim = draws->dim;
    memset(mean, 0, dim * sizeof *mean);
    for (size_t i = 0; i < draws->count; i++)
        if (draws->weights[i] > 0)
            bd_add_scaled(dim, mean, draws->weights[i], draws->points[i], mean);
    *covariance = (bd_matrix){0};
    for (size_t i = 0; i < draws->count; i++) {
        if (!(draws->weights[i] > 0))
            continue;
        double deviation[BD_MAX_DIM];
        bd_add_scaled(dim, draws->points[i], -1, mean, deviation);
        bd_matrix_add_outer(dim, covariance, draws->weights[i], deviation, deviation);
    }
    for (size_t i = 0; i < dim; i++) /* rounding differs between the triangles */
        for (size_t j = 0; j < i; j++)
            covariance->at[j][i] = covariance->at[i][j];
}

double bd_draws_effective_size(const bd_draws *draws) {
    double squares = bd_dot(draws->count, draws->weights, draws->weights);
    return squares > 0 ? 1 / squares : 0;
}

/* Systematic resampling, shuffled as it goes. */
void bd_draws_resample(const bd_draws *draws, bd_random *random, size_t count, size_t *indices) {
    size_t last = draws->count - 1;
    while (last > 0 && !(draws->weights[last] > 0))
        last--;
    double offset = bd_random_uniform(random);
    double covered = draws->weights[0];
    for (size_t i = 0, point = 0; i < count; i++) {
        while (point < last && covered < ((double)i + offset) / (double)count)
            covered += draws->weights[++point];
        size_t place = bd_random_bits(random) % (i + 1);
        if (place < i)
            indices[i] = indices[place];
        indices[place] = point;
    }
}

double bd_draws_mean(const bd_draws *draws, const double *values) {
    double mean = 0;
    for (size_t i = 0; i < draws->count; i++)
        if (draws->weights[i] > 0)
            mean += draws->weights[i] * values[i];
    return mean;
}

double bd_draws_sd(const bd_draws *draws, const double *values) {
    double mean = bd_draws_mean(draws, values);
    double variance = 0;
    for (size_t i = 0; i < draws->count; i++)
        if (draws->weights[i] > 0)
            variance += draws->weights[i] * (values[i] - mean) * (values[i] - mean);
    return isinf(mean) ? INFINITY : sqrt(variance);
}

/* Returns how many values have weight; 0 where one of those is NaN. */
static size_t gather(const bd_draws *draws, const double *values, bd_ranked *entries) {
    size_t count = 0;
    for (size_t i = 0; i < draws->count; i++) {
        if (!(draws->weights[i] > 0))
            continue;
        if (isnan(values[i]))
            return 0;
        entries[count++] = (bd_ranked){values[i], i};
    }
    return count;
}

/* Each value stands at the middle of its weight, and straight lines join them. */
bool bd_draws_quantiles(const bd_draws *draws, const double *values, size_t count,
                        const double *probabilities, double *quantiles) {
    bd_ranked *sorted = malloc(2 * draws->count * sizeof *sorted);
    if (!sorted)
        return false;
    size_t weighted = gather(draws, values, sorted);
    bd_sort_ranked(sorted, sorted + weighted, weighted);
    size_t done = 0;
    double covered = 0;
    double last_middle = 0;
    double last_value = NAN;
    for (size_t i = 0; i < weighted && done < count; i++) {
        double value = sorted[i].value;
        double weight = draws->weights[sorted[i].index];
        double middle = covered + weight / 2;
        for (; done < count && probabilities[done] < middle; done++) {
            double share = (probabilities[done] - last_middle) / (middle - last_middle);
            quantiles[done] =
                isfinite(value - last_value) ? last_value + share * (value - last_value) : value;
        }
        covered += weight;
        last_middle = middle;
        last_value = value;
    }
    while (done < count)
        quantiles[done++] = last_value;
    free(sorted);
    return true;
}
