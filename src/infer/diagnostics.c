#include "infer/diagnostics.h"

#include "math/ranked.h"
#include "math/special.h"

#include <math.h>
#include <stdlib.h>

/* One coordinate's draws, with each chain split in two. */
typedef struct {
    size_t count, halves, length;
    bd_ranked *sorted, *folded;
    double *scores; /* in chain order */
} series;

typedef struct {
    double within; /* the halves' mean variance */
    double pooled; /* the estimate of the posterior's, too large while they disagree */
} variances;

/* Normal scores of the ranks. Ties, which every refused move makes, share their mean rank. */
static void score(series *self, const bd_ranked *sorted) {
    for (size_t first = 0; first < self->count;) {
        size_t end = first + 1;
        while (end < self->count && sorted[end].value == sorted[first].value)
            end++;
        double rank = (double)(first + 1 + end) / 2;
        double normal = bd_normal_quantile((rank - 0.375) / ((double)self->count + 0.25));
        for (; first < end; first++)
            self->scores[sorted[first].index] = normal;
    }
}

/* Sorts the distances from the median, by merging outwards from it. */
static void fold(series *self) {
    const bd_ranked *sorted = self->sorted;
    size_t below = self->count / 2;
    size_t above = below;
    double median = (sorted[below - 1].value + sorted[above].value) / 2;
    for (size_t i = 0; i < self->count; i++) {
        bool downwards = above == self->count ||
                         (below > 0 && median - sorted[below - 1].value < sorted[above].value - median);
        bd_ranked next = downwards ? sorted[--below] : sorted[above++];
        self->folded[i] = (bd_ranked){fabs(next.value - median), next.index};
    }
}

/* Of scores that centre() has been over, averaged over the halves. */
static double autocovariance(const series *self, size_t lag) {
    double sum = 0;
    for (size_t half = 0; half < self->halves; half++) {
        const double *scores = self->scores + half * self->length;
#pragma omp simd reduction(+ : sum)
        for (size_t i = lag; i < self->length; i++)
            sum += scores[i] * scores[i - lag];
    }
    return sum / (double)self->count;
}

/* Takes each half's mean out of its scores. */
static variances centre(series *self) {
    double length = (double)self->length;
    double grand_mean = 0;
    double between = 0;
    for (size_t half = 0; half < self->halves; half++) {
        double *scores = self->scores + half * self->length;
        double mean = 0;
        for (size_t i = 0; i < self->length; i++)
            mean += scores[i];
        mean /= length;
        for (size_t i = 0; i < self->length; i++)
            scores[i] -= mean;
        double surprise = mean - grand_mean;
        grand_mean += surprise / (double)(half + 1);
        between += surprise * (mean - grand_mean);
    }
    double spread = autocovariance(self, 0);
    return (variances){.within = spread * length / (length - 1),
                       .pooled = spread + between / (double)(self->halves - 1)};
}

static double rhat(variances found) {
    return found.within > 0 ? sqrt(found.pooled / found.within) : INFINITY;
}

static double autocorrelation(const series *self, variances found, size_t lag) {
    return lag == 0 ? 1 : 1 - (found.within - autocovariance(self, lag)) / found.pooled;
}

/* Geyer's initial monotone sequence: pairs of autocorrelations count while they are positive and falling. */
static double effective_size(const series *self, variances found) {
    if (!(found.within > 0))
        return 0;
    double time = -1;
    double pair = INFINITY;
    for (size_t lag = 0; lag + 1 < self->length; lag += 2) {
        pair = fmin(pair, autocorrelation(self, found, lag) + autocorrelation(self, found, lag + 1));
        if (pair <= 0)
            break;
        time += 2 * pair;
    }
    return (double)self->count / fmax(time, 1 / log10((double)self->count));
}

static void diagnose_coordinate(series *self, const bd_draws *draws, size_t coordinate, bd_mixing *worst) {
    for (size_t i = 0; i < self->count; i++)
        self->sorted[i] = (bd_ranked){draws->points[i][coordinate], i};
    bd_sort_ranked(self->sorted, self->folded, self->count);
    score(self, self->sorted);
    variances bulk = centre(self);
    worst->ess = fmin(worst->ess, effective_size(self, bulk));
    fold(self);
    score(self, self->folded);
    worst->rhat = fmax(worst->rhat, fmax(rhat(bulk), rhat(centre(self))));
}

bool bd_diagnose(const bd_draws *draws, size_t chains, bd_mixing *mixing) {
    series self = {.count = draws->count,
                   .halves = 2 * chains,
                   .length = draws->count / (2 * chains),
                   .sorted = calloc(2 * draws->count, sizeof *self.sorted),
                   .scores = calloc(draws->count, sizeof *self.scores)};
    bool allocated = self.sorted && self.scores;
    if (allocated) {
        self.folded = self.sorted + self.count;
        *mixing = (bd_mixing){.rhat = 0, .ess = INFINITY};
        for (size_t i = 0; i < draws->dim; i++)
            diagnose_coordinate(&self, draws, i, mixing);
    }
    free(self.sorted);
    free(self.scores);
    return allocated;
}
