#include "models/refit/return_level.h"

#include <math.h>

bd_return_level bd_return_level_at(const bd_refit_options *options, const bd_rates *rates, size_t dim,
                                   size_t index) {
    bd_return_level level = {.family = options->family, .dim = dim};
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

double bd_return_level_value(const void *context, const double *x) {
    const bd_return_level *level = context;
    if (!(level->beyond < 1))
        return NAN;
    double u[BD_MAX_PARAMETERS] = {0};
    bd_family_complete(level->family, level->dim, x, u);
    double beyond = level->beyond;
    if (level->rate_log_sd > 0)
        beyond = fmin(beyond * exp(-level->rate_log_sd * x[level->dim]), 1);
    double value = level->family->quantile(u, 1 - beyond);
    return bd_return_level_is_log(level) ? log(value) : value;
}
