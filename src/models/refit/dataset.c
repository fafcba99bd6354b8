#include "models/refit/dataset.h"

#include "math/order.h"
#include "models/refit/kernel.h"
#include "models/refit/statistics.h"

#include <float.h>
#include <stdlib.h>

enum { WIDEST_VECTOR = 8, FEW = 64 /* samples that a frame is made from */ };

#define LOG_ROUNDING 1e-13 /* how much, relatively, folding through its log can alter a sample */

/* Newest first, so that a window can stop. The newest block is still open. */
static bool gather_groups(bd_dataset *data, const bd_record *record, const bd_refit_options *options) {
    size_t count = bd_group_count(&record->groups);
    if (count == 0)
        return true;
    if (!bd_queue_reserve(&data->x, count))
        return false;
    if (bd_refit_has_blocks(options)) {
        count--;
        data->excluded = record->excluded + 1;
        data->usual_members = bd_groups_usual_members(&record->groups, count, data->x.memory, count);
    }
    while (count-- > 0 && (options->window == 0 || data->x.size < options->window)) {
        const bd_group *group = bd_group_at(&record->groups, count);
        if (bd_block_is_complete(group, data->usual_members))
            bd_queue_push(&data->x, group->largest);
        else
            data->excluded++;
    }
    return true;
}

static void add_point(bd_dataset *data, double x, double weight) {
    bd_queue_push(&data->x, x);
    bd_queue_push(&data->weight, weight);
}

static bool gather(bd_dataset *data, bd_record *record, const bd_refit_options *options) {
    data->x = record->values;
    record->values = (bd_queue){0};
    size_t folded = bd_digest_point_count(&record->folded);
    if (!gather_groups(data, record, options) || !bd_queue_reserve(&data->x, folded + WIDEST_VECTOR) ||
        !bd_queue_reserve(&data->weight, data->x.size + folded + WIDEST_VECTOR))
        return false;
    data->exact = data->x.size;
    for (size_t i = 0; i < data->exact; i++)
        bd_queue_push(&data->weight, 1);
    for (size_t i = 0; i < folded; i++) {
        bd_point point = bd_digest_point(&record->folded, i);
        if (point.weight > 0)
            add_point(data, bd_family_is_positive(options->family) ? exp(point.x) : point.x, point.weight);
    }
    const double *x = bd_queue_front(&data->x);
    while (data->x.size % WIDEST_VECTOR != 0)
        add_point(data, x[0], 0);
    data->samples =
        (bd_samples){x, data->weight.memory, data->x.size, (double)data->exact + record->folded.total};
    return true;
}

BD_KERNEL static void find_range(bd_dataset *data) {
    const double *x = data->samples.x;
    double least[WIDEST_VECTOR], most[WIDEST_VECTOR];
    for (size_t lane = 0; lane < WIDEST_VECTOR; lane++) {
        least[lane] = INFINITY;
        most[lane] = -INFINITY;
    }
    for (size_t i = 0; i < data->samples.count; i += WIDEST_VECTOR) {
#pragma omp simd
        for (size_t lane = 0; lane < WIDEST_VECTOR; lane++) {
            least[lane] = x[i + lane] < least[lane] ? x[i + lane] : least[lane];
            most[lane] = x[i + lane] > most[lane] ? x[i + lane] : most[lane];
        }
    }
    bd_sort_few(least, WIDEST_VECTOR);
    bd_sort_few(most, WIDEST_VECTOR);
    data->least = least[0];
    data->most = most[WIDEST_VECTOR - 1];
}

/* Up to FEW samples, evenly spaced by weight, ascending. They have spread where the samples have. */
static size_t pick_few(const bd_dataset *data, double *few) {
    const bd_samples *samples = &data->samples;
    size_t count = samples->total < FEW ? (size_t)samples->total : FEW, next = 0;
    bool even = bd_dataset_is_exact(data);
    double covered = 0;
    for (size_t i = 0; i < count; i++) {
        double place = ((double)i + 0.5) * samples->total / (double)count;
        while (!even && next + 1 < samples->count && covered + samples->weight[next] < place)
            covered += samples->weight[next++];
        few[i] = samples->x[even ? (size_t)place : next];
    }
    bd_sort_few(few, count);
    if (few[0] == few[count - 1]) {
        few[0] = data->least;
        few[count - 1] = data->most;
    }
    return count;
}

static bd_bulk find_bulk(const bd_point *ascending, size_t count, double total) {
    bd_bulk bulk = {ascending[0].x, ascending[count - 1].x};
    double held = 0;
    for (size_t first = 0, last = 0; last < count; last++) {
        held += ascending[last].weight;
        while (held >= total / 2) {
            if (ascending[last].x - ascending[first].x < bulk.high - bulk.low)
                bulk = (bd_bulk){ascending[first].x, ascending[last].x};
            held -= ascending[first++].weight;
        }
    }
    return bulk;
}

/* Where the samples have no spread, only a prior can say how large a unit is. */
static double prior_scale(const bd_refit_options *options) {
    for (size_t i = 0; bd_refit_is_informed(options) && i < options->family->count; i++)
        if (options->family->parameters[i].kind == BD_SCALE)
            return exp(options->given[i].mean);
    return 0;
}

static bd_sample_frame choose_frame(const double *few, size_t count, const bd_refit_options *options) {
    double median = few[count / 2], range = few[count - 1] - few[0],
           gap = few[3 * count / 4] - few[count / 4];
    bool positive = bd_family_is_positive(options->family);
    if (!(range >= DBL_MIN) || (positive && range < LOG_ROUNDING * median))
        return (bd_sample_frame){positive ? 0 : median, prior_scale(options)};
    if (positive)
        return (bd_sample_frame){0, fmin(fmax(median, DBL_MIN), BD_LARGEST_SAMPLE)};
    return (bd_sample_frame){median, gap >= DBL_MIN ? gap : range};
}

BD_KERNEL static void standardise(double *x, size_t count, bd_sample_frame frame) {
    double inverse = 1 / frame.spread;
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        x[i] = (x[i] - frame.centre) * inverse;
}

bool bd_dataset_build(bd_dataset *data, bd_record *record, const bd_refit_options *options) {
    if (!gather(data, record, options))
        return false;
    if (data->samples.total < 1)
        return true;
    find_range(data);
    double few[FEW] = {0};
    size_t count = pick_few(data, few);
    data->frame = choose_frame(few, count, options);
    if (data->frame.spread == 0)
        return true;
    standardise(bd_queue_front(&data->x), data->x.size, data->frame);
    standardise(few, count, data->frame);
    standardise(&data->least, 1, data->frame);
    standardise(&data->most, 1, data->frame);
    bd_point points[FEW] = {0};
    for (size_t i = 0; i < count; i++)
        points[i] = (bd_point){few[i], 1};
    data->statistics = bd_statistics_of(points, count, options->family);
    data->rough_bulk = find_bulk(points, count, (double)count);
    return true;
}

static int compare_points(const void *a, const void *b) {
    double left = ((const bd_point *)a)->x, right = ((const bd_point *)b)->x;
    return (left > right) - (left < right);
}

bd_point *bd_dataset_sorted(const bd_dataset *data, size_t *count) {
    bd_point *points = calloc(data->samples.count + 1, sizeof *points);
    if (!points)
        return NULL;
    *count = 0;
    for (size_t i = 0; i < data->samples.count; i++)
        if (data->samples.weight[i] > 0)
            points[(*count)++] = (bd_point){data->samples.x[i], data->samples.weight[i]};
    qsort(points, *count, sizeof *points, compare_points);
    return points;
}

/* The step of a sensor that rounds: the least gap between samples. Folded ones lie off its grid. */
static double resolution(const bd_point *ascending, size_t count) {
    double least = INFINITY, before = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        if (ascending[i].weight == 1 && ascending[i].x > before) {
            least = fmin(least, ascending[i].x - before);
            before = ascending[i].x;
        }
    }
    return least;
}

bd_bulk bd_dataset_bulk(const bd_dataset *data) {
    size_t count = 0;
    bd_point *points = bd_dataset_sorted(data, &count);
    if (!points)
        return data->rough_bulk;
    bd_bulk bulk = find_bulk(points, count, data->samples.total);
    double step = resolution(points, count), margin = isfinite(step) ? step / 2 : 0;
    free(points);
    return (bd_bulk){bulk.low - margin, bulk.high + margin};
}

/* Bins stand in for sorting. They span about ten quartile gaps, and the outer two take all beyond. */
bd_statistics bd_dataset_rough_statistics(const bd_dataset *data, const bd_family *family) {
    enum { BINS = 128, BINS_IN_A_GAP = 12, BINS_UNDER_MEDIAN = 36 };
    const bd_samples *samples = &data->samples;
    if (samples->total <= FEW)
        return data->statistics;
    double median = data->statistics.median, per_unit = BINS_IN_A_GAP / data->statistics.quartile_gap;
    bd_point bins[BINS] = {0}; /* x is a weighted sum, at first */
    for (size_t i = 0; i < samples->count; i++) {
        double place = (samples->x[i] - median) * per_unit + BINS_UNDER_MEDIAN;
        place = place > 0 ? place : 0;
        bd_point *bin = &bins[(int)(place < BINS - 1 ? place : BINS - 1)];
        bin->x += samples->weight[i] * samples->x[i];
        bin->weight += samples->weight[i];
    }
    size_t count = 0;
    for (size_t i = 0; i < BINS; i++)
        if (bins[i].weight > 0)
            bins[count++] = (bd_point){bins[i].x / bins[i].weight, bins[i].weight};
    return bd_statistics_of(bins, count, family);
}

void bd_dataset_free(bd_dataset *data) {
    bd_queue_free(&data->x);
    bd_queue_free(&data->weight);
}
