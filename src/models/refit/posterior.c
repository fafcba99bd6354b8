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
                                  const bd_level *level) {
    bd_mode anchor = bd_posterior_anchor(posterior, level->dim);
    double sd =
        bd_quantity_sd(&(bd_quantity){level, bd_level_value}, level->dim + (level->rate_log_sd > 0), &anchor);
    return (bd_gauge){bd_level_value(level, anchor.x), sd, bd_level_is_log(level),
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
    bd_level level = bd_level_at(options, rates, bd_posterior_dim(posterior, options), index);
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

/* Adds a sample's gradient, so many times. False where it lies outside the support. */
static bool add_gradient(const bd_posterior *posterior, const bd_family *family, double sample, double times,
                         double *gradient) {
    double x = bd_frame_standardise(&posterior->frame, sample);
    bd_loss loss = bd_family_loss_at(family, posterior->at, x, BD_GRADIENT);
    bd_add_scaled(BD_MAX_PARAMETERS, gradient, times, (double[]){loss.g0, loss.g1, loss.g2}, gradient);
    return isfinite(loss.value);
}

/* Returns the squared length of Newton's plain step, in sds; NaN where it cannot be taken.
 *
 * The precision gains the gradient's outer product, which is the information on average and never
 * indefinite, by Sherman and Morrison's formula. Neither it nor the step can run away on a wild sample. */
static double move_anchor(bd_posterior *posterior, const bd_refit_options *options, bd_change change) {
    const size_t dim = BD_MAX_PARAMETERS; /* so that the loops unroll; what is not free has no covariance */
    const bd_family *family = options->family;
    double gradient[BD_MAX_PARAMETERS] = {0}, uphill[BD_MAX_PARAMETERS];
    if (!isnan(change.added) && !add_gradient(posterior, family, change.added, 1, gradient))
        return NAN;
    if (!isnan(change.removed) && !add_gradient(posterior, family, change.removed, -1, gradient))
        return NAN;
    if (bd_posterior_dim(posterior, options) < dim)
        gradient[dim - 1] = 0;
    bd_matrix_apply(dim, &posterior->covariance, gradient, uphill);
    double surprise = bd_dot(dim, gradient, uphill);
    if (!(surprise >= 0 && surprise < INFINITY))
        return NAN;
    bd_add_scaled(dim, posterior->at, -1 / (1 + surprise), uphill, posterior->at);
    double gain = 1 / (surprise < 1 ? 1 + surprise : 2 * surprise); /* at most halves a variance */
    if (isnan(change.removed))
        bd_matrix_add_outer(dim, &posterior->covariance, -gain, uphill, uphill);
    return surprise;
}

bool bd_posterior_step(bd_posterior *posterior, const bd_refit_options *options, bd_change change) {
    posterior->steps++;
    posterior->form_steps_left--;
    if (!bd_posterior_is_known(posterior) || move_anchor(posterior, options, change) < 1)
        return true;
    posterior->form_steps_left = 0;
    return false;
}

static void transfer_facts(bd_fit_facts *facts, bd_codec *codec) {
    facts->method = (bd_method)bd_codec_count(codec, facts->method, BD_METHOD_COUNT - 1);
    bd_codec_u64(codec, &facts->samples);
    bd_codec_u64(codec, &facts->excluded);
    bd_codec_u64(codec, &facts->passes);
    bd_codec_require(codec, (facts->samples | facts->excluded | facts->passes) <= INT64_MAX);
    bd_codec_f64(codec, &facts->nll);
    bd_codec_f64(codec, &facts->seconds);
    bd_codec_f64(codec, &facts->elbo);
    bd_codec_f64(codec, &facts->ess);
    bd_codec_f64(codec, &facts->rhat);
    bd_codec_u32(codec, &facts->divergences);
}

static void transfer_form(bd_marginal *form, bd_codec *codec) {
    bd_codec_f64(codec, &form->mean);
    bd_codec_f64(codec, &form->median);
    bd_codec_f64(codec, &form->lower);
    bd_codec_f64(codec, &form->upper);
    bd_codec_f64(codec, &form->sd);
}

static void transfer_levels(bd_queue *levels, bd_codec *codec) {
    size_t count = bd_codec_count(codec, levels->size / BD_WIDTH(bd_marginal), 2 * (size_t)BD_MAX_LEVELS);
    if (bd_codec_loading(codec)) {
        if (!bd_codec_require(codec, bd_queue_reserve(levels, count * BD_WIDTH(bd_marginal))))
            return;
        levels->size = count * BD_WIDTH(bd_marginal);
        if (count > 0)
            memset(levels->memory, 0, count * sizeof(bd_marginal));
    }
    for (size_t i = 0; i < count; i++)
        transfer_form((bd_marginal *)bd_queue_front(levels) + i, codec);
}

void bd_posterior_transfer(bd_posterior *posterior, const bd_refit_options *options, bd_codec *codec) {
    size_t count = options->family->count;
    posterior->verdict = (bd_verdict)bd_codec_count(codec, posterior->verdict, BD_FIT_NORMAL_LIMIT);
    bd_codec_require(codec, posterior->verdict != BD_FIT_NORMAL_LIMIT || options->family->limit != 0);
    transfer_facts(&posterior->facts, codec);
    bd_codec_f64(codec, &posterior->usual_members);
    bd_codec_f64(codec, &posterior->steps);
    bd_codec_f64(codec, &posterior->form_steps_left);
    if (!bd_posterior_is_known(posterior))
        return;
    bd_codec_f64(codec, &posterior->frame.centre);
    bd_codec_f64(codec, &posterior->frame.spread);
    bd_codec_require(codec, isfinite(posterior->frame.centre + posterior->frame.spread) &&
                                posterior->frame.spread > 0);
    bd_codec_f64s(codec, posterior->at, count);
    for (size_t i = 0; i < count; i++) {
        bd_codec_f64s(codec, posterior->covariance.at[i], count);
        bd_codec_f64s(codec, posterior->correlation.at[i], count);
        transfer_form(&posterior->components[i], codec);
        bd_codec_f64s(codec, posterior->knots[i], BD_KNOTS);
    }
    transfer_levels(&posterior->levels, codec);
}
