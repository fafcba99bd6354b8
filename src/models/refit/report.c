/* What a refit model says of itself in an update or a summary. */
#include "models/refit/refit.h"
#include "models/refit/state.h"

#include <math.h>
#include <stdio.h>

static const struct {
    bd_status status;
    const char *message;
} verdicts[] = {
    [BD_FIT_AWAITED] = {BD_STATUS_WARMING, "the samples have not been fitted yet"},
    [BD_FIT_TOO_FEW] = {BD_STATUS_WARMING, "there are too few samples for a finite variance"},
    [BD_FIT_NO_SPREAD] = {BD_STATUS_WARMING, "all samples have the same value"},
    [BD_FIT_NO_OPTIMUM] = {BD_STATUS_NO_OPTIMUM,
                           "the fit improves without end; for many tied samples use a prior on the scale, "
                           "and for a sharp upper limit method mcmc"},
    [BD_FIT_SEARCH_FAILED] =
        {BD_STATUS_UNCONVERGED,
         "the search for the optimum did not settle; look for wild readings, or try another family"},
    [BD_FIT_UNEVEN_WEIGHTS] = {BD_STATUS_UNCONVERGED,
                               "the posterior is too far from a Gaussian; try method mcmc"},
    [BD_FIT_SVI_FAILED] = {BD_STATUS_UNCONVERGED, "the variational fit did not settle; try method mcmc"},
    [BD_FIT_CHAINS_FAILED] =
        {BD_STATUS_UNCONVERGED,
         "the chains did not mix (see ess, rhat and divergences); try more samples or a prior"},
    [BD_FIT_OUT_OF_MEMORY] = {BD_STATUS_UNCONVERGED, "the fit ran out of memory"},
    [BD_FIT_OK] = {BD_STATUS_OK, NULL},
    [BD_FIT_NONREGULAR] =
        {BD_STATUS_NONREGULAR,
         "with a shape of -0.5 or less, the curvature gives no valid variance; method mcmc gives one"},
    [BD_FIT_NORMAL_LIMIT] = {BD_STATUS_NORMAL_LIMIT,
                             "the tails are no heavier than a normal distribution's, so df is infinite"},
};

bd_status bd_refit_status(const void *options, const void *state, const char **message) {
    const bd_refit_state *self = state;
    bd_verdict verdict = self->posterior.verdict;
    if (verdict == BD_FIT_AWAITED && bd_record_size(&self->record) < (double)bd_refit_least_samples(options))
        verdict = BD_FIT_TOO_FEW;
    if (verdict != BD_FIT_OK)
        *message = verdicts[verdict].message;
    return verdicts[verdict].status;
}

static const bd_posterior *posterior_of(const void *state) {
    return &((const bd_refit_state *)state)->posterior;
}

void bd_refit_estimate(const void *options, const void *state, double time_s, double *mean, double *var) {
    (void)time_s;
    bd_posterior_moments(posterior_of(state), options, mean, var);
}

void bd_refit_interval(const void *options, const void *state, double time_s, double *lower, double *upper) {
    (void)time_s;
    for (size_t i = 0; i < bd_refit_components(options); i++) {
        bd_marginal marginal = bd_posterior_component(posterior_of(state), options, i);
        lower[i] = marginal.lower;
        upper[i] = marginal.upper;
    }
}

double bd_refit_cdf(const void *options, const void *state, double time_s, size_t component, double limit) {
    (void)time_s;
    return bd_posterior_cdf(posterior_of(state), options, component, limit);
}

/* A chart draws readings against the first parameter that has their unit. */
void bd_refit_trace(const void *options, const void *state, const bd_reading *reading, bd_trace *trace) {
    (void)reading;
    double mean[BD_MAX_PARAMETERS] = {0}, var[BD_MAX_PARAMETERS] = {0};
    bd_posterior_moments(posterior_of(state), options, mean, var);
    size_t shown = ((const bd_refit_options *)options)->family->parameters[0].kind == BD_POSITIVE_SHAPE;
    trace->mean = mean[shown];
    trace->var = var[shown];
}

static void put_covariance(const bd_posterior *posterior, const bd_refit_options *options,
                           bd_writer *summary) {
    size_t count = options->family->count;
    double mean[BD_MAX_PARAMETERS], var[BD_MAX_PARAMETERS], sd[BD_MAX_PARAMETERS];
    bd_posterior_moments(posterior, options, mean, var);
    for (size_t i = 0; i < count; i++)
        sd[i] = (options->family->parameters[i].kind == BD_LOCATION ? options->sign : 1) * sqrt(var[i]);
    bd_put_array(summary, "cov");
    for (size_t i = 0; i < count; i++) {
        double row[BD_MAX_PARAMETERS];
        for (size_t j = 0; j < count; j++) {
            double correlation = i > j ? posterior->correlation.at[i][j] : posterior->correlation.at[j][i];
            row[j] = isfinite(sd[i] * sd[j]) ? correlation * (sd[i] * sd[j]) : NAN;
        }
        row[i] = var[i];
        bd_put_numbers(summary, NULL, row, count);
    }
    bd_put_end(summary);
}

static void put_facts(const bd_fit_facts *facts, const bd_refit_options *options, bd_writer *summary) {
    bd_put_map(summary, "fit");
    bd_put_string(summary, "method", bd_method_names[facts->method]);
    bd_put_integer(summary, "n", (int64_t)facts->samples);
    bd_put_number(summary, "nll", facts->nll);
    bd_put_integer(summary, "evaluations", (int64_t)facts->passes);
    bd_put_number(summary, "seconds", facts->seconds);
    if (bd_refit_has_blocks(options))
        bd_put_integer(summary, "excluded", (int64_t)facts->excluded);
    if (facts->method == BD_SVI)
        bd_put_number(summary, "elbo", facts->elbo);
    if (facts->method == BD_MCMC) {
        bd_put_number(summary, "ess", facts->ess);
        bd_put_number(summary, "rhat", facts->rhat);
        bd_put_integer(summary, "divergences", facts->divergences);
    }
    bd_put_end(summary);
}

static void put_levels(const bd_refit_state *self, const bd_refit_options *options, bool periods,
                       bd_writer *summary) {
    bd_rates rates = bd_record_rates(&self->record, options);
    bd_put_array(summary, periods ? "return_levels" : "quantiles");
    for (size_t i = 0; i < (periods ? options->period_count : options->quantile_count); i++) {
        bd_marginal level =
            bd_posterior_level(&self->posterior, options, &rates, periods ? i : options->period_count + i);
        bd_put_map(summary, NULL);
        bd_put_number(summary, periods ? "period" : "p",
                      periods ? options->periods[i] : options->quantiles[i]);
        bd_put_number(summary, "value", level.median);
        bd_put_number(summary, "sd", level.sd);
        bd_put_number(summary, "lower", level.lower);
        bd_put_number(summary, "upper", level.upper);
        bd_put_end(summary);
    }
    bd_put_end(summary);
}

static void put_period_unit(const bd_refit_options *options, bd_writer *summary) {
    const bd_calendar *calendar = bd_refit_has_blocks(options) ? &options->blocks : &options->period;
    char readings[48] = "reading";
    if (options->per_period > 0 && options->per_period != 1)
        snprintf(readings, sizeof readings, "%.10g readings", options->per_period);
    if (calendar->unit == BD_SECONDS)
        bd_put_number(summary, "period_unit", calendar->length_s);
    else
        bd_put_string(summary, "period_unit",
                      calendar->unit == BD_NO_BLOCKS ? readings : bd_calendar_name(calendar));
}

void bd_refit_report(const void *options, const void *state, bd_writer *summary) {
    const bd_refit_state *self = state;
    put_covariance(&self->posterior, options, summary);
    if (self->posterior.verdict != BD_FIT_AWAITED)
        put_facts(&self->posterior.facts, options, summary);
    if (bd_refit_has_periods(options)) {
        put_levels(self, options, true, summary);
        put_period_unit(options, summary);
    }
    if (((const bd_refit_options *)options)->quantile_count > 0)
        put_levels(self, options, false, summary);
}
