#include "models/refit/posterior.h"

#include "infer/profile.h"
#include "math/special.h"

#include <math.h>

const double bd_knot_deviates[BD_KNOTS] = {-2.6, -BD_Z_95, -1.4, -0.7, 0, 0.7, 1.4, BD_Z_95, 2.6};

static const bd_marginal UNKNOWN = {NAN, NAN, NAN, NAN, INFINITY};

bd_mode bd_posterior_anchor(const bd_posterior *posterior, size_t dim) {
    bd_mode anchor = {.regular = true};
    for (size_t i = 0; i < dim; i++) {
        anchor.x[i] = posterior->at[i];
        memcpy(anchor.covariance.at[i], posterior->covariance.at[i], dim * sizeof(double));
    }
    anchor.covariance.at[dim][dim] = 1;
    return anchor;
}

bd_gauge bd_posterior_gauge(const bd_posterior *posterior, const bd_refit_options *options,
                            size_t component) {
    bd_kind kind = options->family->parameters[component].kind;
    bd_gauge gauge = {posterior->at[component],
                      sqrt(posterior->covariance.at[component][component]),
                      bd_kind_is_positive(kind),
                      {0, 1}};
    if (kind == BD_LOCATION)
        gauge.line = bd_frame_reading_line(&posterior->frame, options);
    else if (kind == BD_SCALE)
        gauge.line.slope = posterior->frame.spread;
    return gauge;
}

bd_gauge bd_posterior_level_gauge(const bd_posterior *posterior, const bd_refit_options *options,
                                  const bd_return_level *level) {
    bd_mode anchor = bd_posterior_anchor(posterior, level->dim);
    double sd = bd_quantity_sd(&(bd_quantity){level, bd_return_level_value},
                               level->dim + (level->rate_log_sd > 0), &anchor);
    return (bd_gauge){bd_return_level_value(level, anchor.x), sd, bd_return_level_is_log(level),
                      bd_frame_reading_line(&posterior->frame, options)};
}

double bd_gauge_read(const bd_gauge *gauge, double distance) {
    double value = gauge->at + distance * gauge->sd;
    return gauge->line.offset + gauge->line.slope * (gauge->is_log ? exp(value) : value);
}

static double read_sd(const bd_gauge *gauge, double multiple) {
    double sd = multiple * gauge->sd * fabs(gauge->line.slope) * (gauge->is_log ? exp(gauge->at) : 1);
    return isnan(sd) ? INFINITY : sd;
}

bd_marginal bd_gauge_read_form(const bd_gauge *gauge, const bd_marginal *form) {
    bool flips = gauge->line.slope < 0;
    return (bd_marginal){bd_gauge_read(gauge, form->mean), bd_gauge_read(gauge, form->median),
                         bd_gauge_read(gauge, flips ? form->upper : form->lower),
                         bd_gauge_read(gauge, flips ? form->lower : form->upper), read_sd(gauge, form->sd)};
}

/* False, with what can be said instead, where the anchor does not hold the component. */
static bool is_anchored(const bd_posterior *posterior, const bd_refit_options *options, size_t component,
                        bd_marginal *instead) {
    *instead = UNKNOWN;
    if (bd_posterior_is_known(posterior) && component >= bd_posterior_dim(posterior, options))
        instead->mean = instead->upper = INFINITY;
    return bd_posterior_is_known(posterior) && component < bd_posterior_dim(posterior, options);
}

bd_marginal bd_posterior_component(const bd_posterior *posterior, const bd_refit_options *options,
                                   size_t component) {
    bd_marginal instead;
    if (!is_anchored(posterior, options, component, &instead))
        return instead;
    bd_gauge gauge = bd_posterior_gauge(posterior, options, component);
    return bd_gauge_read_form(&gauge, &posterior->components[component]);
}

void bd_posterior_moments(const bd_posterior *posterior, const bd_refit_options *options, double *mean,
                          double *var) {
    for (size_t i = 0; i < options->family->count; i++) {
        bd_marginal marginal;
        if (is_anchored(posterior, options, i, &marginal)) {
            bd_gauge gauge = bd_posterior_gauge(posterior, options, i);
            marginal.mean = bd_gauge_read(&gauge, posterior->components[i].mean);
            marginal.sd = read_sd(&gauge, posterior->components[i].sd);
        }
        mean[i] = marginal.mean;
        var[i] = marginal.sd * marginal.sd;
    }
}

bd_marginal bd_posterior_level(const bd_posterior *posterior, const bd_refit_options *options,
                               const bd_rates *rates, size_t index) {
    if (!bd_posterior_is_known(posterior) || index >= posterior->levels.size / BD_WIDTH(bd_marginal))
        return UNKNOWN;
    bd_return_level level = bd_return_level_at(options, rates, bd_posterior_dim(posterior, options), index);
    bd_gauge gauge = bd_posterior_level_gauge(posterior, options, &level);
    return bd_gauge_read_form(&gauge, (const bd_marginal *)bd_queue_front(&posterior->levels) + index);
}

/* The normal deviate is linear between the knots, and beyond them. */
double bd_posterior_cdf(const bd_posterior *posterior, const bd_refit_options *options, size_t component,
                        double limit) {
    bd_marginal instead;
    if (!is_anchored(posterior, options, component, &instead))
        return NAN;
    bd_gauge gauge = bd_posterior_gauge(posterior, options, component);
    const double *knots = posterior->knots[component];
    double value = (limit - gauge.line.offset) / gauge.line.slope;
    double distance = ((gauge.is_log ? log(value < 0 ? 0 : value) : value) - gauge.at) / gauge.sd;
    size_t k = 1;
    while (k + 1 < BD_KNOTS && knots[k] < distance)
        k++;
    double slope = (bd_knot_deviates[k] - bd_knot_deviates[k - 1]) / (knots[k] - knots[k - 1]);
    double z = bd_knot_deviates[k] + slope * (distance - knots[k]);
    return bd_normal_cdf(gauge.line.slope < 0 ? -z : z);
}
