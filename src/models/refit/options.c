#include "models/refit/options.h"

#include <math.h>

enum { DEFAULT_KEEP = 4096 };

#define LONGEST_PERIOD 1e12 /* beyond this, 1 - 1 / period has too few digits */

const char *const bd_method_names[] = {"mle", "map", "laplace", "svi", "mcmc", NULL};

static bd_normal_prior parse_parameter_prior(bd_fields *prior, const bd_parameter *parameter) {
    const msgpack_object *given = bd_field(prior, parameter->label);
    if (!given)
        return (bd_normal_prior){0};
    bool positive = bd_kind_is_positive(parameter->kind);
    const char *centre_key = positive ? "median" : "mean", *width_key = positive ? "log_sd" : "sd";
    char subject[64];
    snprintf(subject, sizeof subject, "prior of %s", parameter->label);
    bd_fields fields = bd_fields_inner(prior, given, subject);
    bd_field_require(&fields, centre_key);
    bd_field_require(&fields, width_key);
    double centre = bd_field_number(&fields, centre_key, positive ? BD_POSITIVE : BD_ANY_NUMBER, 1);
    double width = bd_field_number(&fields, width_key, BD_POSITIVE, 1);
    bd_fields_close(&fields);
    return (bd_normal_prior){positive ? log(centre) : centre, width};
}

static void parse_prior(bd_fields *spec, bd_refit_options *options) {
    const msgpack_object *given = bd_field(spec, "prior");
    if (given && given->type == MSGPACK_OBJECT_MAP) {
        bd_fields prior = bd_fields_inner(spec, given, "prior");
        for (size_t i = 0; i < options->family->count; i++)
            options->given[i] = parse_parameter_prior(&prior, &options->family->parameters[i]);
        bd_fields_close(&prior);
    } else if (given) {
        options->empirical = bd_text_is(bd_object_text(given), "empirical");
        if (!options->empirical && !bd_text_is(bd_object_text(given), "weak"))
            bd_fields_fail(spec, "prior must be weak, empirical or a map by label");
    }
}

static void parse_excesses(bd_fields *spec, bd_refit_options *options) {
    bd_field_require(spec, "threshold");
    options->threshold = bd_field_number(spec, "threshold", BD_ANY_NUMBER, 0);
    options->decluster_s = bd_field_number(spec, "decluster", BD_NOT_NEGATIVE, 0);
    options->period = bd_calendar_parse(spec, "period");
    options->per_period = bd_field_number(spec, "per_period", BD_POSITIVE, 0);
    if (options->period.unit != BD_NO_BLOCKS && options->per_period > 0)
        bd_fields_fail(spec, "give period or per_period, not both");
    if (options->decluster_s > BD_LONGEST_S)
        bd_fields_fail(spec, "decluster must be at most %g", BD_LONGEST_S);
    if (fabs(options->threshold) > 1e100)
        bd_fields_fail(spec, "threshold must be within +-1e100");
}

static void parse_return_periods(bd_fields *spec, bd_refit_options *options) {
    bool given = bd_field(spec, "return_periods");
    options->period_count =
        bd_field_numbers(spec, "return_periods", BD_POSITIVE, options->periods, BD_MAX_LEVELS);
    double shortest = options->family->sampling == BD_SAMPLE_MAXIMA ? 1 : 0;
    for (size_t i = 0; i < options->period_count; i++)
        if (options->periods[i] <= shortest || options->periods[i] > LONGEST_PERIOD)
            bd_fields_fail(spec, "return_periods must be above %g and at most %g", shortest, LONGEST_PERIOD);
    if (!bd_refit_has_periods(options)) {
        options->period_count = 0;
    } else if (!given) {
        options->period_count = 2;
        options->periods[0] = 10;
        options->periods[1] = 100;
    }
}

static void parse_extremes(bd_fields *spec, bd_refit_options *options) {
    if (options->family->sampling == BD_SAMPLE_MAXIMA) {
        options->blocks = bd_calendar_parse(spec, "block");
        bd_calendar_parse_start(&options->blocks, spec, "block_start");
    } else {
        parse_excesses(spec, options);
    }
    if (bd_field_choice(spec, "tail", (const char *const[]){"upper", "lower", NULL}, 0) == 1)
        options->sign = -1;
    parse_return_periods(spec, options);
}

void bd_refit_parse(const bd_model *model, bd_fields *spec, void *parsed) {
    bd_refit_options *options = parsed;
    options->family = model->family;
    options->sign = 1;
    options->method = (bd_method)bd_field_choice(spec, "method", bd_method_names, BD_LAPLACE);
    options->seed = (uint64_t)bd_field_integer(spec, "seed", 0, INT64_MAX, 0);
    options->every_s = bd_field_number(spec, "refit_every", BD_NOT_NEGATIVE, 1);
    options->keep = (size_t)bd_field_integer(spec, "keep", 1, BD_MAX_KEEP, DEFAULT_KEEP);
    options->quantile_count =
        bd_field_numbers(spec, "quantiles", BD_PROBABILITY, options->quantiles, BD_MAX_LEVELS);
    parse_prior(spec, options);
    options->window =
        (size_t)bd_field_integer(spec, "window", (int64_t)bd_refit_least_samples(options), BD_MAX_KEEP, 0);
    if (options->family->sampling == BD_SAMPLE_MAXIMA || options->family->sampling == BD_SAMPLE_EXCESSES)
        parse_extremes(spec, options);
}

bool bd_refit_has_periods(const bd_refit_options *options) {
    return options->family->sampling == BD_SAMPLE_MAXIMA || options->period.unit != BD_NO_BLOCKS ||
           options->per_period > 0;
}

bool bd_refit_is_informed(const bd_refit_options *options) {
    for (size_t i = 0; i < options->family->count; i++)
        if (options->given[i].sd == 0)
            return false;
    return options->method != BD_MLE;
}

size_t bd_refit_least_samples(const bd_refit_options *options) {
    return bd_refit_is_informed(options) ? 1 : options->family->count + 3;
}
