#include "models/refit/search.h"

#include <math.h>

enum {
    RUGGED = 100, /* up to so many samples there may be several optima, so every start is tried */
    MAX_WIDENINGS = 400,
};

#define FAR_OFF 3.0        /* in u, from the start: a search that ends there without a mode has run away */
#define LEVEL_VARIANCE 1e4 /* of an entry of u: the cost has levelled off along it */
#define LEAST_IN_BULK 0.2  /* of a fit's probability; a good one has about half of it there */
#define VOID_IN_BULK 0.02  /* likewise: a fit with less is worse than no answer */
#define HEAVY_SHAPE 0.0    /* in u, of a family that takes outliers: Cauchy's tails */

typedef struct {
    double u[BD_MAX_DIM];
} point;

static point widened(const bd_density *density, point start, double step) {
    for (size_t i = 0; i < density->dim; i++) {
        bd_kind kind = density->family->parameters[i].kind;
        if (kind == BD_SCALE)
            start.u[i] += step;
        else if (kind == BD_REAL_SHAPE)
            start.u[i] *= exp(-step);
        else if (kind == BD_POSITIVE_SHAPE)
            start.u[i] -= step;
    }
    return start;
}

/* Widens the distribution until the extreme samples are inside its support, and do not swamp the rest. */
static point cover_extremes(const bd_density *density, point start) {
    double loss = bd_density_extremes_loss(density, start.u), step = 0.02;
    for (int i = 0; i < MAX_WIDENINGS && !(isfinite(loss) && loss < 100 + density->samples.total); i++) {
        point wider = widened(density, start, step);
        double wider_loss = bd_density_extremes_loss(density, wider.u);
        if (isfinite(loss) && !(wider_loss < loss))
            break;
        start = wider;
        loss = wider_loss;
        step = fmin(1.5 * step, 2);
    }
    return start;
}

/* Fits the scale, and any location, to these quartiles for a given shape. */
static point match_quartiles(const bd_family *family, const bd_statistics *statistics, double shape) {
    point start = {{0}};
    start.u[family->count - 1] = shape;
    double median = family->quantile(start.u, 0.5);
    double gap = family->quantile(start.u, 0.75) - family->quantile(start.u, 0.25);
    double scale =
        bd_family_is_positive(family) ? statistics->median / median : statistics->quartile_gap / gap;
    for (size_t i = 0; i < family->count; i++) {
        if (family->parameters[i].kind == BD_LOCATION)
            start.u[i] = statistics->median - scale * median;
        else if (family->parameters[i].kind == BD_SCALE)
            start.u[i] = log(scale);
    }
    return start;
}

/* Where the samples are too few or too alike for the family's own start, the prior's centre serves. */
static point first_start(const bd_density *density) {
    point start = {{0}};
    bd_statistics statistics = bd_dataset_rough_statistics(density->data, density->family);
    density->family->start(&statistics, start.u);
    if (!isfinite(bd_largest(density->dim, start.u)) || density->data->least == density->data->most)
        for (size_t i = 0; i < density->dim; i++)
            start.u[i] = density->prior[i].mean;
    return start;
}

static bd_mode find_mode(bd_density *density, const double *start, const bd_matrix *covariance) {
    bd_objective objective = bd_density_objective(density);
    return bd_find_mode(&objective, start, covariance);
}

/* A prior on the last parameter keeps it from its limit. */
static bool is_at_limit(const bd_density *density, const double *u) {
    return density->prior[density->family->count - 1].sd == 0 &&
           bd_family_judge(density->family, u) == BD_STATUS_NORMAL_LIMIT;
}

/* On the way to a limit the cost can level off so far that the search takes that for a mode. */
static bool is_short_of_limit(const bd_density *density, const bd_mode *mode) {
    size_t last = density->family->count - 1;
    return density->family->limit != 0 && density->prior[last].sd == 0 &&
           mode->covariance.at[last][last] > LEVEL_VARIANCE;
}

/* The limit is an optimum where the cost still falls towards it. */
static bd_search search_at_limit(bd_density *density, const double *start, const bd_matrix *covariance) {
    size_t last = --density->dim;
    bd_mode mode = find_mode(density, start, covariance);
    density->dim++;
    mode.x[last] = density->family->limit;
    double gradient[BD_MAX_DIM] = {0};
    bd_density_objective(density).cost(density, mode.x, gradient, NULL);
    return (bd_search){mode.regular && gradient[last] <= 0 ? BD_STATUS_NORMAL_LIMIT : BD_STATUS_UNCONVERGED,
                       .mode = mode};
}

/* A scale that came back from a wide start, but not to under the samples' spread, has not collapsed. */
static bool scale_collapsed(const bd_density *density, const double *start, const double *u) {
    for (size_t i = 0; i < density->dim; i++)
        if (density->family->parameters[i].kind == BD_SCALE)
            return density->prior[i].sd == 0 && u[i] < fmin(start[i], 0);
    return false;
}

/* Why a search found no mode. It leaves the start, which is at least plausible. */
static bd_search explain_failure(const bd_density *density, point start, bd_mode end) {
    double travel[BD_MAX_DIM];
    bd_add_scaled(density->dim, end.x, -1, start.u, travel);
    bool at_edge = bd_family_judge(density->family, end.x) == BD_STATUS_NONREGULAR;
    bool ran_away = end.stop != BD_STOP_BAD_START && (at_edge || bd_largest(density->dim, travel) > FAR_OFF);
    bd_search search = {.status = ran_away ? BD_STATUS_NO_OPTIMUM : BD_STATUS_UNCONVERGED,
                        .mode = end,
                        .collapses = ran_away && !at_edge && scale_collapsed(density, start.u, end.x)};
    memcpy(search.mode.x, start.u, sizeof start.u);
    return search;
}

static bd_search search_from(bd_density *density, point start, const bd_matrix *covariance) {
    start = cover_extremes(density, start);
    if (is_at_limit(density, start.u))
        return search_at_limit(density, start.u, covariance);
    bd_mode mode = find_mode(density, start.u, covariance);
    if (is_at_limit(density, mode.x) || is_short_of_limit(density, &mode)) {
        bd_search limit = search_at_limit(density, mode.x, NULL);
        if (bd_search_found(&limit))
            return limit;
    }
    if (!mode.regular)
        return explain_failure(density, start, mode);
    bool irregular = bd_family_judge(density->family, mode.x) == BD_STATUS_NONREGULAR;
    return (bd_search){irregular ? BD_STATUS_NONREGULAR : BD_STATUS_OK, .mode = mode};
}

static bool is_lower(const bd_search *search, const bd_search *best) {
    return search->mode.cost < best->mode.cost - 1e-6;
}

/* Any mode beats none, and knowing why there is none beats not knowing. */
static bool is_better(const bd_search *search, const bd_search *best) {
    if (bd_search_found(search))
        return !bd_search_found(best) || is_lower(search, best);
    return best->status == BD_STATUS_UNCONVERGED && search->status == BD_STATUS_NO_OPTIMUM;
}

static double probability_in(const bd_family *family, const double *u, bd_bulk bulk) {
    return family->cdf(u, bulk.high) - family->cdf(u, bulk.low);
}

/* Spares an ordinary fit the sort. A few samples can mistake a large minority for the bulk, but a fit around
 * one has very heavy tails. */
static bool may_miss_bulk(const bd_density *density, const double *u) {
    const bd_family *family = density->family;
    return family->takes_outliers && (u[family->count - 1] < HEAVY_SHAPE ||
                                      probability_in(family, u, density->data->rough_bulk) < LEAST_IN_BULK);
}

/* Outliers that pass a quartile make an optimum that covers everything, and a value that has moved leaves one
 * where it was. Either can be far worse than a fit around the bulk of the samples, which ties can leave
 * without an optimum. */
static bd_search try_bulk(bd_density *density, bd_search best) {
    const bd_family *family = density->family;
    if (!bd_search_found(&best) || !may_miss_bulk(density, best.mode.x))
        return best;
    bd_bulk bulk = bd_dataset_bulk(density->data);
    double held = probability_in(family, best.mode.x, bulk);
    if (bulk.low == bulk.high || held >= LEAST_IN_BULK)
        return best;
    bd_statistics middle = {.median = (bulk.low + bulk.high) / 2, .quartile_gap = bulk.high - bulk.low};
    bd_search other = search_from(density, match_quartiles(family, &middle, family->restarts[0]), NULL);
    return is_lower(&other, &best) && (bd_search_found(&other) || held < VOID_IN_BULK) ? other : best;
}

static bd_search settle(bd_density *density, bd_search search) {
    search = try_bulk(density, search);
    density->dim -= search.status == BD_STATUS_NORMAL_LIMIT;
    return search;
}

bd_search bd_search_cold(bd_density *density) {
    bd_search best = search_from(density, first_start(density), NULL);
    bool rugged = density->samples.total <= RUGGED;
    for (size_t i = 0; i < density->family->restart_count && (rugged || !bd_search_found(&best)); i++) {
        point start =
            match_quartiles(density->family, &density->data->statistics, density->family->restarts[i]);
        bd_search other = search_from(density, start, NULL);
        if (is_better(&other, &best))
            best = other;
    }
    return settle(density, best);
}

bd_search bd_search_warm(bd_density *density, const double *u, const bd_matrix *covariance) {
    if (density->samples.total <= RUGGED && density->family->restart_count > 0)
        return bd_search_cold(density);
    point start;
    memcpy(start.u, u, sizeof start.u);
    bd_search search = search_from(density, start, covariance);
    return bd_search_found(&search) ? settle(density, search) : bd_search_cold(density);
}
