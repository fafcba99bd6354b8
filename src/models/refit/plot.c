/* The return-level curve, the observed points on it, and the Q-Q plot, from a fresh fit. */
#include "models/refit/fit.h"
#include "models/refit/refit.h"
#include "models/refit/state.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_POINTS = 500, CURVE_POINTS = 24 };

/* Some of the samples, ascending. */
typedef struct {
    size_t count;
    double x[MAX_POINTS], beyond[MAX_POINTS]; /* the share of samples expected above it */
} ranking;

static double samples_per_period(const bd_refit_options *options, const bd_rates *rates) {
    return options->family->sampling == BD_SAMPLE_EXCESSES ? rates->per_period : 1;
}

/* Log-spaced, from just over one sample to ten times the record, and to every period that is reported. */
static void spread_periods(bd_fit *fit) {
    bd_refit_options *options = &fit->options;
    bd_rates rates = bd_record_rates(&fit->record, options);
    double rate = samples_per_period(options, &rates);
    double shortest = 1.1 / rate, longest = 10 * fmax(bd_record_size(&fit->record), 10) / rate;
    for (size_t i = 0; i < options->period_count; i++)
        longest = fmax(longest, options->periods[i]);
    options->quantile_count = 0;
    options->period_count = bd_refit_has_periods(options) && isfinite(shortest) ? CURVE_POINTS : 0;
    for (size_t i = 0; i < options->period_count; i++)
        options->periods[i] = shortest * pow(longest / shortest, (double)i / (CURVE_POINTS - 1));
    fit->previous.form_steps_left = 0;
}

/* Too many samples are thinned evenly in log odds, which keeps the tails whole. */
static void rank(const bd_point *points, size_t count, double total, ranking *ranked) {
    double gap = count > MAX_POINTS ? 2 * log(2 * total + 2) / (MAX_POINTS - 2) : 0;
    double before = 0, last_odds = -INFINITY;
    for (size_t i = 0; i < count && ranked->count < MAX_POINTS; i++) {
        double p = (before + (points[i].weight + 1) / 2) / (total + 1), log_odds = log(p / (1 - p));
        before += points[i].weight;
        if (log_odds < last_odds + gap && i + 1 < count)
            continue;
        last_odds = log_odds;
        ranked->x[ranked->count] = points[i].x;
        ranked->beyond[ranked->count++] = 1 - p;
    }
}

static void put_readings(const bd_fit *fit, const char *key, const double *x, size_t count,
                         bd_writer *reply) {
    bd_line line = bd_frame_reading_line(&fit->data.frame, &fit->options);
    bd_put_array(reply, key);
    for (size_t i = 0; i < count; i++)
        bd_put_number(reply, NULL, line.offset + line.slope * x[i]);
    bd_put_end(reply);
}

static void put_qq(const bd_fit *fit, const ranking *ranked, bd_writer *reply) {
    double expected[MAX_POINTS];
    for (size_t i = 0; i < ranked->count; i++)
        expected[i] = fit->options.family->quantile(fit->posterior.at, 1 - ranked->beyond[i]);
    bd_put_map(reply, "qq");
    put_readings(fit, "model", expected, ranked->count, reply);
    put_readings(fit, "observed", ranked->x, ranked->count, reply);
    bd_put_end(reply);
}

static void put_observed(const bd_fit *fit, const ranking *ranked, bd_writer *reply) {
    bd_put_map(reply, "observed");
    bd_put_array(reply, "period");
    for (size_t i = 0; i < ranked->count; i++)
        bd_put_number(reply, NULL, 1 / (ranked->beyond[i] * samples_per_period(&fit->options, &fit->rates)));
    bd_put_end(reply);
    put_readings(fit, "value", ranked->x, ranked->count, reply);
    bd_put_end(reply);
}

static void put_return_curve(const bd_fit *fit, bd_writer *reply) {
    double value[CURVE_POINTS], lower[CURVE_POINTS], upper[CURVE_POINTS];
    for (size_t i = 0; i < CURVE_POINTS; i++) {
        bd_marginal level = bd_posterior_level(&fit->posterior, &fit->options, &fit->rates, i);
        value[i] = level.median;
        lower[i] = level.lower;
        upper[i] = level.upper;
    }
    bd_put_map(reply, "return_curve");
    bd_put_numbers(reply, "period", fit->options.periods, CURVE_POINTS);
    bd_put_numbers(reply, "value", value, CURVE_POINTS);
    bd_put_numbers(reply, "lower", lower, CURVE_POINTS);
    bd_put_numbers(reply, "upper", upper, CURVE_POINTS);
    bd_put_end(reply);
}

static bool put_plots(const bd_fit *fit, bd_writer *reply) {
    size_t count = 0;
    bd_point *points = bd_dataset_sorted(&fit->data, &count);
    if (!points)
        return false;
    ranking ranked = {0};
    rank(points, count, fit->data.samples.total, &ranked);
    free(points);
    put_qq(fit, &ranked, reply);
    if (fit->options.period_count > 0) {
        put_return_curve(fit, reply);
        put_observed(fit, &ranked, reply);
    }
    return true;
}

void bd_refit_plot(const void *options, void *state, bd_writer *reply, bd_cancel *cancel) {
    const bd_refit_state *self = state;
    bd_fit *fit = bd_fit_new(options, &self->record, &self->posterior);
    if (fit) {
        spread_periods(fit);
        bd_fit_run(fit, cancel);
    }
    if (!fit || (bd_posterior_is_known(&fit->posterior) && !put_plots(fit, reply)))
        reply->bytes.failed = true;
    bd_fit_free(fit);
}
