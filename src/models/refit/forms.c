#include "models/refit/forms.h"

#include "infer/profile.h"
#include "math/special.h"

#include <math.h>
#include <stdlib.h>

/* With many samples a profile's form changes slowly: by about 0.02 sd while this share of them is new. */
#define PROFILE_LIFE 0.25

enum { HANDFUL = 30 /* samples, under which flat priors may leave a parameter no finite variance */ };

static const bd_marginal SYMMETRIC = {.lower = -BD_Z_95, .upper = BD_Z_95, .sd = 1};
static const bd_marginal MODE_ALONE = {.lower = NAN, .upper = NAN, .sd = INFINITY};

static bool is_at_mode(const bd_fit *fit) {
    return fit->options.method == BD_MLE || fit->options.method == BD_MAP;
}

static double distance(const bd_gauge *gauge, double value) {
    return ((gauge->is_log ? log(value) : value) - gauge->at) / gauge->sd;
}

/* `values` holds the quantity at each draw, standardised, with any log undone. */
static bool form_of_draws(const bd_draws *draws, const double *values, const bd_gauge *gauge,
                          bd_marginal *form, double *knots) {
    double probabilities[BD_KNOTS];
    for (size_t k = 0; k < BD_KNOTS; k++)
        probabilities[k] = bd_normal_cdf(bd_knot_deviates[k]);
    if (!bd_draws_quantiles(draws, values, BD_KNOTS, probabilities, knots))
        return false;
    for (size_t k = 0; k < BD_KNOTS; k++)
        knots[k] = distance(gauge, knots[k]);
    *form =
        (bd_marginal){.mean = distance(gauge, bd_draws_mean(draws, values)),
                      .lower = knots[1],
                      .median = knots[BD_KNOTS / 2],
                      .upper = knots[BD_KNOTS - 2],
                      .sd = bd_draws_sd(draws, values) / (gauge->sd * (gauge->is_log ? exp(gauge->at) : 1))};
    return true;
}

/* Such an sd comes from a few draws far out, and the real one is often infinite. */
static bool has_runaway_sd(const bd_gauge *gauge, const bd_marginal *form) {
    bd_marginal marginal = bd_gauge_read_form(gauge, form);
    return marginal.sd > marginal.upper - marginal.lower;
}

static void set_correlation(bd_fit *fit, const bd_matrix *covariance) {
    for (size_t i = 0; i < fit->density.dim; i++)
        for (size_t j = 0; j < fit->density.dim; j++)
            fit->posterior.correlation.at[i][j] =
                covariance->at[i][j] / sqrt(covariance->at[i][i] * covariance->at[j][j]);
}

static bool components_of_draws(bd_fit *fit, double *values) {
    bd_draws listed = fit->draws;
    listed.points = calloc(listed.count, sizeof *listed.points);
    bool done = listed.points != NULL;
    for (size_t i = 0; done && i < listed.dim; i++) {
        bd_gauge gauge = bd_posterior_gauge(&fit->posterior, &fit->options, i);
        for (size_t k = 0; k < listed.count; k++)
            values[k] = listed.points[k][i] =
                gauge.is_log ? exp(fit->draws.points[k][i]) : fit->draws.points[k][i];
        done = form_of_draws(&listed, values, &gauge, &fit->posterior.components[i], fit->posterior.knots[i]);
        if (done && fit->data.samples.total < HANDFUL && !bd_refit_is_informed(&fit->options) &&
            has_runaway_sd(&gauge, &fit->posterior.components[i]))
            fit->posterior.verdict = BD_FIT_TOO_FEW;
    }
    if (done) {
        double mean[BD_MAX_DIM];
        bd_matrix covariance;
        bd_draws_moments(&listed, mean, &covariance);
        set_correlation(fit, &covariance);
    }
    free(listed.points);
    return done;
}

/* At a mode the curvature maps back exactly. A Gaussian posterior makes the positive parameters lognormal. */
static void components_of_anchor(bd_fit *fit) {
    bd_posterior *posterior = &fit->posterior;
    bd_matrix covariance = posterior->covariance;
    const bd_parameter *parameters = fit->options.family->parameters;
    bool valid = posterior->verdict != BD_FIT_NONREGULAR;
    for (size_t i = 0; i < fit->density.dim; i++) {
        posterior->components[i] = valid ? SYMMETRIC : MODE_ALONE;
        for (size_t k = 0; k < BD_KNOTS; k++)
            posterior->knots[i][k] = valid ? bd_knot_deviates[k] : NAN;
        if (!valid || is_at_mode(fit) || !bd_kind_is_positive(parameters[i].kind))
            continue;
        double variance = covariance.at[i][i];
        posterior->components[i].mean = sqrt(variance) / 2;
        posterior->components[i].sd = sqrt(expm1(variance) * exp(variance) / variance);
        for (size_t j = 0; j < fit->density.dim; j++)
            if (bd_kind_is_positive(parameters[j].kind))
                covariance.at[i][j] = expm1(covariance.at[i][j]);
    }
    set_correlation(fit, &covariance);
}

static bool level_of_draws(bd_fit *fit, const bd_return_level *level, const bd_gauge *gauge, double *values,
                           bd_marginal *form) {
    bd_random rate_errors = {fit->options.seed}; /* the same for every level, so that they stay in order */
    for (size_t k = 0; k < fit->draws.count; k++) {
        double x[BD_MAX_DIM];
        memcpy(x, fit->draws.points[k], sizeof x);
        x[level->dim] = level->rate_log_sd > 0 ? bd_random_normal(&rate_errors) : 0;
        double value = fit->draws.weights[k] > 0 ? bd_return_level_value(level, x) : 0;
        values[k] = gauge->is_log ? exp(value) : value;
    }
    double knots[BD_KNOTS];
    return form_of_draws(&fit->draws, values, gauge, form, knots);
}

/* The bounds are the level's values at the two ends of the Gaussian's axis along which it grows fastest. */
static bd_marginal level_of_anchor(const bd_fit *fit, const bd_return_level *level, const bd_gauge *gauge) {
    bd_mode anchor = bd_posterior_anchor(&fit->posterior, level->dim);
    size_t dim = level->dim + 1;
    double gradient[BD_MAX_DIM], axis[BD_MAX_DIM], ends[2][BD_MAX_DIM];
    for (size_t i = 0; i < dim; i++) {
        bd_mode moved = anchor;
        double step = fmin(1e-3 * sqrt(anchor.covariance.at[i][i]), 1e-6);
        moved.x[i] += step;
        gradient[i] = (bd_return_level_value(level, moved.x) - gauge->at) / step;
    }
    bd_matrix_apply(dim, &anchor.covariance, gradient, axis);
    bd_add_scaled(dim, anchor.x, -BD_Z_95 / gauge->sd, axis, ends[0]);
    bd_add_scaled(dim, anchor.x, BD_Z_95 / gauge->sd, axis, ends[1]);
    return (bd_marginal){.lower = (bd_return_level_value(level, ends[0]) - gauge->at) / gauge->sd,
                         .upper = (bd_return_level_value(level, ends[1]) - gauge->at) / gauge->sd,
                         .sd = 1};
}

/* The density with the level's extra coordinate. A profile asks for no Hessian. */
static double cost_with_rate(void *context, const double *x, double *gradient, bd_matrix *hessian) {
    bd_density *density = context;
    double error = x[density->dim];
    if (gradient)
        gradient[density->dim] = error;
    return bd_density_objective(density).cost(density, x, gradient, hessian) + error * error / 2;
}

static bd_marginal level_by_profile(bd_fit *fit, const bd_return_level *level, const bd_gauge *gauge) {
    bd_objective objective = {.dim = level->dim + (level->rate_log_sd > 0),
                              .context = &fit->density,
                              .cost = cost_with_rate,
                              .cancel = fit->density.cancel};
    if (objective.dim == level->dim)
        objective = bd_density_objective(&fit->density);
    bd_mode mode = bd_posterior_anchor(&fit->posterior, level->dim);
    mode.cost = fit->mode.cost;
    bd_quantity quantity = {level, bd_return_level_value};
    return (bd_marginal){
        .lower = (bd_profile_bound(&objective, &mode, &quantity, -BD_Z_95) - gauge->at) / gauge->sd,
        .upper = (bd_profile_bound(&objective, &mode, &quantity, BD_Z_95) - gauge->at) / gauge->sd,
        .sd = 1};
}

static bool measure_level(bd_fit *fit, size_t index, double *values, bd_marginal *form) {
    bd_return_level level = bd_return_level_at(&fit->options, &fit->rates, fit->density.dim, index);
    bd_gauge gauge = bd_posterior_level_gauge(&fit->posterior, &fit->options, &level);
    if (fit->posterior.verdict == BD_FIT_NONREGULAR || !isfinite(gauge.at + gauge.sd))
        *form = MODE_ALONE;
    else if (fit->options.method == BD_MLE)
        *form = level_by_profile(fit, &level, &gauge);
    else if (fit->draws.count == 0)
        *form = level_of_anchor(fit, &level, &gauge);
    else if (!level_of_draws(fit, &level, &gauge, values, form))
        return false;
    if (fit->draws.count > 0 && has_runaway_sd(&gauge, form))
        form->sd = INFINITY;
    if (is_at_mode(fit))
        form->median = 0;
    return true;
}

/* How often peaks come decides how far into their tail a level lies, and so its form. */
static bool rates_have_moved(const bd_fit *fit) {
    const bd_rates *old = &fit->previous.form_rates;
    return fit->options.family->sampling == BD_SAMPLE_EXCESSES &&
           (fabs(fit->rates.share - old->share) > PROFILE_LIFE * old->share ||
            fabs(fit->rates.per_period - old->per_period) > PROFILE_LIFE * old->per_period);
}

/* Profiles take tens of passes, where the rest of a warm refit takes three. */
static bool inherit_profiles(bd_fit *fit) {
    bd_posterior *previous = &fit->previous;
    if (fit->options.method != BD_MLE || previous->facts.method != BD_MLE ||
        !(previous->form_steps_left > 0) || rates_have_moved(fit) ||
        previous->verdict != fit->posterior.verdict ||
        previous->levels.size != bd_return_level_count(&fit->options) * BD_WIDTH(bd_marginal))
        return false;
    fit->posterior.levels = previous->levels;
    fit->posterior.form_steps_left = previous->form_steps_left;
    fit->posterior.form_rates = previous->form_rates;
    previous->levels = (bd_queue){0};
    return true;
}

static bool measure_levels(bd_fit *fit, double *values) {
    if (inherit_profiles(fit))
        return true;
    bd_queue *levels = &fit->posterior.levels;
    size_t count = bd_return_level_count(&fit->options);
    if (!bd_queue_reserve(levels, count * BD_WIDTH(bd_marginal)))
        return false;
    bool lasting = fit->data.samples.total >= BD_FEW_SAMPLES;
    for (size_t i = 0; i < count; i++) {
        bd_marginal form;
        if (!measure_level(fit, i, values, &form))
            return false;
        bd_queue_append(levels, &form, BD_WIDTH(bd_marginal));
        lasting &= (bool)isfinite(form.upper - form.lower);
    }
    fit->posterior.form_steps_left = lasting ? PROFILE_LIFE * fit->data.samples.total : 0;
    fit->posterior.form_rates = fit->rates;
    return true;
}

bool bd_measure_forms(bd_fit *fit) {
    double *values = malloc((fit->draws.count + 1) * sizeof *values);
    bool done = values != NULL;
    if (fit->draws.count == 0 || is_at_mode(fit))
        components_of_anchor(fit);
    else
        done = done && components_of_draws(fit, values);
    done = done && measure_levels(fit, values);
    free(values);
    return done;
}
