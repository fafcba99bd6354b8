#include "models/refit/level.h"

#include <math.h>

bd_level bd_level_at(const bd_refit_options *options, const bd_rates *rates, size_t dim, size_t index) {
    bd_level level = {.family = options->family, .dim = dim};
    bool is_period = index < options->period_count;
    if (is_period) {
        level.beyond = 1 / options->periods[index];
    } else {
        double p = options->quantiles[index - options->period_count];
        level.beyond = options->sign > 0 ? 1 - p : p;
    }
    if (options->family->sampling == BD_SAMPLE_EXCESSES) {
        level.beyond /= is_period ? rates->per_period : rates->share;
        level.rate_log_sd = is_period ? rates->per_period_log_sd : rates->share_log_sd;
    }
    return level;
}

double bd_level_value(const void *context, const double *x) {
    const bd_level *level = context;
    if (!(level->beyond < 1))
        return NAN;
    double u[BD_MAX_PARAMETERS] = {0};
    for (size_t i = 0; i < level->family->count; i++)
        u[i] = i < level->dim ? x[i] : level->family->limit;
    double beyond = level->beyond;
    if (level->rate_log_sd > 0)
        beyond = fmin(beyond * exp(-level->rate_log_sd * x[level->dim]), 1);
    double value = level->family->quantile(u, 1 - beyond);
    return bd_level_is_log(level) ? log(value) : value;
}
