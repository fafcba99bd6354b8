/* What a regression says of its coefficients and of its curve. */
#include "models/regression/regression.h"

enum { CURVE_POINTS = 101 };

/* Multivariate Student's t: the factor's variances times `scale2`. */
typedef struct {
    const bd_regression_options *options;
    const bd_regression *state;
    bd_factor factor;
    double scale2, freedom;
    bool identified;
    double joined[BD_MAX_FACTOR]; /* the factor's entries, where the prior had to be joined in */
} posterior;

/* For learned noise, the readings count as a Gaussian of their variance. */
static void join_prior(posterior *fit) {
    const bd_regression_options *options = fit->options;
    const bd_regression *state = fit->state;
    if (bd_regression_guided(options, state->kind) && bd_factor_rank(&fit->factor) == options->terms) {
        fit->factor.entries = state->numbers + bd_regression_guide_at(options);
        return;
    }
    double noise_var = bd_belief_var((bd_belief){0, fit->scale2, fit->freedom});
    /* With no noise to weigh the prior against, readings that settle the coefficients stand alone. */
    if (isinf(noise_var) && bd_factor_rank(&fit->factor) == options->terms)
        return;
    bd_regression_join(options, state->numbers, state->origin, noise_var, fit->joined);
    fit->factor.entries = fit->joined;
    fit->freedom = isfinite(noise_var) ? fit->freedom : INFINITY;
    fit->scale2 = bd_belief_from_var(0, 1, fit->freedom).scale2;
}

static void open_posterior(const bd_regression_options *options, const bd_regression *state, posterior *fit) {
    bd_spread spread =
        state->kind == BD_NOISE_LEARNED ? bd_regression_spread(options, state, 1) : (bd_spread){1, INFINITY};
    fit->options = options;
    fit->state = state;
    fit->factor = bd_regression_factor(options, state->numbers);
    fit->scale2 = spread.var;
    fit->freedom = spread.freedom;
    if (options->has_prior)
        join_prior(fit);
    fit->identified = bd_factor_rank(&fit->factor) == options->terms;
}

/* Leaves the row reduced. */
static bd_belief predict_row(const posterior *fit, double *row) {
    double var = bd_factor_reduce(&fit->factor, row);
    double mean = 0 - row[fit->factor.terms];
    if (!isfinite(mean) || (!fit->identified && !isfinite(var)))
        return BD_NO_BELIEF;
    /* Only an unknown noise makes the variance infinite; one that overflows is merely vast. */
    double scale2 = isinf(fit->scale2) ? INFINITY : bd_lesser(var * fit->scale2, BD_LARGEST_SUM);
    return (bd_belief){mean, scale2, fit->freedom};
}

static bd_belief coefficient(const posterior *fit, size_t index, double *row) {
    bd_regression_coefficient(fit->options, fit->state->numbers, fit->state->origin, index, row);
    return fit->identified ? predict_row(fit, row) : BD_NO_BELIEF;
}

/* Before the first reading the centre is the origin, whichever that turns out to be. */
static bd_belief curve_at(const posterior *fit, const double *inputs, double origin) {
    const bd_regression_options *options = fit->options;
    double row[BD_MAX_ROW];
    bool unsettled = fit->state->kind == BD_NOISE_UNSETTLED && options->inputs == 1;
    options->basis->expand(options, inputs, unsettled ? &origin : fit->state->numbers, row);
    row[options->terms] = -fit->state->numbers[options->inputs];
    return predict_row(fit, row);
}

bd_status bd_regression_status(const void *parsed, const void *stored, const char **message) {
    const bd_regression_options *options = parsed;
    const bd_regression *state = stored;
    bd_factor factor = bd_regression_factor(options, state->numbers);
    const char *lack = NULL;
    if (!options->has_prior && bd_factor_rank(&factor) < options->terms)
        lack = "the readings do not tell the coefficients apart yet; vary each input on its own, or give a "
               "prior";
    else if (state->kind == BD_NOISE_LEARNED)
        lack = bd_spread_lack(bd_regression_spread(options, state, 1));
    return bd_warming_if(lack, message);
}

void bd_regression_estimate(const void *options, const void *state, double time_s, double *mean,
                            double *var) {
    (void)time_s;
    posterior fit;
    double row[BD_MAX_ROW];
    open_posterior(options, state, &fit);
    for (size_t i = 0; i < fit.factor.terms; i++) {
        bd_belief belief = coefficient(&fit, i, row);
        mean[i] = belief.mean;
        var[i] = bd_belief_var(belief);
    }
}

void bd_regression_interval(const void *options, const void *state, double time_s, double *lower,
                            double *upper) {
    (void)time_s;
    posterior fit;
    double row[BD_MAX_ROW];
    open_posterior(options, state, &fit);
    for (size_t i = 0; i < fit.factor.terms; i++)
        bd_belief_interval(coefficient(&fit, i, row), &lower[i], &upper[i]);
}

double bd_regression_cdf(const void *options, const void *state, double time_s, size_t component,
                         double limit) {
    (void)time_s;
    posterior fit;
    double row[BD_MAX_ROW];
    open_posterior(options, state, &fit);
    return bd_belief_cdf(coefficient(&fit, component, row), limit);
}

/* Each coefficient is its belief's mean plus its loadings times independent errors of unit scale. */
typedef struct {
    size_t terms;
    bd_belief beliefs[BD_MAX_COMPONENTS];
    double loadings[BD_MAX_COMPONENTS][BD_MAX_ROW];
} joint;

static void open_joint(const bd_regression_options *options, const bd_regression *state, joint *all) {
    posterior fit;
    open_posterior(options, state, &fit);
    all->terms = options->terms;
    for (size_t i = 0; i < all->terms; i++)
        all->beliefs[i] = coefficient(&fit, i, all->loadings[i]);
    for (size_t k = 0; k < all->terms; k++) {
        double scale = sqrt(fit.scale2) / sqrt(fit.factor.entries[bd_factor_pivot(all->terms, k)]);
        for (size_t i = 0; i < all->terms; i++)
            all->loadings[i][k] *= scale;
    }
}

static double covariance(const joint *all, size_t i, size_t j) {
    bd_belief belief = all->beliefs[i];
    if (i == j)
        return bd_belief_var(belief);
    if (isinf(bd_belief_var(belief)) || isinf(bd_belief_var(all->beliefs[j])))
        return NAN;
    belief.scale2 = 0;
    for (size_t k = i > j ? i : j; k < all->terms; k++)
        belief.scale2 += all->loadings[i][k] * all->loadings[j][k];
    return bd_belief_var(belief);
}

void bd_regression_report(const void *parsed, const void *stored, bd_writer *summary) {
    const bd_regression_options *options = parsed;
    const bd_regression *state = stored;
    joint all;
    open_joint(options, state, &all);
    bd_put_array(summary, "cov");
    for (size_t i = 0; i < all.terms; i++) {
        double row[BD_MAX_COMPONENTS];
        for (size_t j = 0; j < all.terms; j++)
            row[j] = covariance(&all, i, j);
        bd_put_numbers(summary, NULL, row, all.terms);
    }
    bd_put_end(summary);

    double freedom = bd_regression_spread(options, state, 1).freedom;
    double learned_var =
        bd_spread_mean_square(&options->noise, bd_regression_squares(options, state), freedom);
    bd_noise_report(&options->noise, state->kind, learned_var, summary);
}

bool bd_regression_predict(const void *parsed, const void *stored, const bd_reading *where,
                           bd_prediction *prediction, bd_error *error) {
    const bd_regression_options *options = parsed;
    const bd_regression *state = stored;
    double origin = bd_regression_origin(options, state, where);
    bd_error cause = {0};
    const double *inputs = options->basis->inputs(options, where, origin, &cause);
    if (!inputs)
        return bd_fail(error, BD_BAD_REQUEST, "%s", cause.message);
    posterior fit;
    open_posterior(options, state, &fit);
    double noise_var = state->kind == BD_NOISE_LEARNED
                           ? bd_spread_reading_var(bd_regression_spread(options, state, 1))
                           : bd_noise_expected(&options->noise, where);
    *prediction = bd_belief_predict(curve_at(&fit, inputs, origin), noise_var);
    return true;
}

void bd_regression_trace(const void *parsed, const void *stored, const bd_reading *reading, bd_trace *trace) {
    const bd_regression_options *options = parsed;
    const bd_regression *state = stored;
    /* The reading has just been accepted, so this cannot fail. */
    const double *inputs = options->basis->inputs(options, reading, state->origin, NULL);
    posterior fit;
    open_posterior(options, state, &fit);
    bd_belief belief = curve_at(&fit, inputs, state->origin);
    trace->abscissa = options->inputs == 1 ? inputs[0] : NAN;
    trace->mean = belief.mean;
    trace->var = bd_belief_var(belief);
}

bool bd_regression_draw(const void *options, void *state, double time_s, bd_random *random, size_t count,
                        double *draws, bd_cancel *cancel, bd_error *error) {
    (void)time_s, (void)cancel;
    joint all;
    open_joint(options, state, &all);
    for (size_t i = 0; i < all.terms; i++)
        if (isinf(all.beliefs[i].scale2))
            return bd_fail_no_posterior(error);
    for (double *draw = draws; draw < draws + count * all.terms; draw += all.terms) {
        double errors[BD_MAX_COMPONENTS];
        double stretch = bd_student_stretch(random, all.beliefs[0].freedom);
        for (size_t i = all.terms; i-- > 0;) {
            errors[i] = stretch * bd_random_normal(random);
            draw[i] = all.beliefs[i].mean;
            for (size_t k = i; k < all.terms; k++)
                draw[i] += all.loadings[i][k] * errors[k];
        }
    }
    return true;
}

void bd_regression_plot(const void *parsed, void *stored, bd_writer *reply, bd_cancel *cancel) {
    (void)cancel;
    const bd_regression_options *options = parsed;
    const bd_regression *state = stored;
    if (options->inputs != 1 || !(state->least < state->most))
        return;
    posterior fit;
    open_posterior(options, state, &fit);
    double x[CURVE_POINTS], mean[CURVE_POINTS], lower[CURVE_POINTS], upper[CURVE_POINTS];
    for (size_t i = 0; i < CURVE_POINTS; i++) {
        x[i] = state->least + (state->most - state->least) * (double)i / (CURVE_POINTS - 1);
        bd_belief belief = curve_at(&fit, &x[i], state->origin);
        mean[i] = belief.mean;
        bd_belief_interval(belief, &lower[i], &upper[i]);
    }
    bd_put_map(reply, "curve");
    bd_put_numbers(reply, "x", x, CURVE_POINTS);
    bd_put_numbers(reply, "mean", mean, CURVE_POINTS);
    bd_put_numbers(reply, "lower", lower, CURVE_POINTS);
    bd_put_numbers(reply, "upper", upper, CURVE_POINTS);
    bd_put_end(reply);
}
