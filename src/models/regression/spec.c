/* A regression's options, and the layout of its state. */
#include "models/closed/fading.h"
#include "models/closed/prior.h"
#include "models/regression/regression.h"

void bd_regression_parse(const bd_model *model, bd_fields *spec, void *parsed) {
    bd_regression_options *options = parsed;
    options->basis = model->family;
    options->intercept = bd_field_bool(spec, "intercept", true);
    bd_field_require(spec, options->basis->size_key);
    options->basis->parse(spec, options);
    options->has_prior = bd_prior_parse(spec, options->terms, options->prior_mean, options->prior_var);
    options->noise = bd_noise_parse(spec, false);
    options->halvings_per_s = bd_fading_parse(spec);
}

static bool same_prior(const bd_regression_options *a, const bd_regression_options *b) {
    for (size_t i = 0; i < a->terms; i++)
        if (a->prior_mean[i] != b->prior_mean[i] || a->prior_var[i] != b->prior_var[i])
            return false;
    return true;
}

const char *bd_regression_conflict(const void *old_options, const void *new_options, const void *stored) {
    const bd_regression_options *old = old_options, *options = new_options;
    const bd_regression *state = stored;
    if (old->intercept != options->intercept)
        return "intercept";
    if (old->terms != options->terms)
        return options->basis->size_key;
    if (old->has_prior != options->has_prior)
        return "prior";
    if (state->kind == BD_NOISE_UNSETTLED)
        return NULL;
    if (!isnan(options->origin) && options->origin != state->origin)
        return "origin";
    if (!same_prior(old, options))
        return "prior";
    return bd_noise_conflict(&old->noise, &options->noise, state->kind);
}

void bd_regression_retune(const void *old_options, const void *options, void *stored) {
    bd_regression *state = stored;
    if (state->kind == BD_NOISE_UNSETTLED)
        bd_regression_init(options, state);
    else if (!bd_regression_guided(old_options, state->kind))
        bd_regression_renew_guide(options, state->kind, state->origin, state->numbers);
}

size_t bd_regression_components(const void *options) {
    return ((const bd_regression_options *)options)->terms;
}

#define TEN(tens)                                                                                            \
    "b" tens "0", "b" tens "1", "b" tens "2", "b" tens "3", "b" tens "4", "b" tens "5", "b" tens "6",        \
        "b" tens "7", "b" tens "8", "b" tens "9"

const char *bd_regression_label(const void *parsed, size_t component) {
    static const char *const labels[] = {TEN(""), TEN("1"), TEN("2"), TEN("3"), TEN("4"), TEN("5"), TEN("6")};
    _Static_assert(sizeof labels / sizeof *labels >= BD_MAX_COMPONENTS, "a label for each coefficient");
    const bd_regression_options *options = parsed;
    return labels[component + !options->intercept];
}

size_t bd_regression_size(const void *options) {
    return sizeof(bd_regression) + bd_regression_numbers(options) * sizeof(double);
}

void bd_regression_init(const void *parsed, void *stored) {
    const bd_regression_options *options = parsed;
    bd_regression *state = stored;
    state->clock_s = BD_NEVER;
    state->origin = state->numbers[0] = isnan(options->origin) ? 0 : options->origin;
}

void bd_regression_transfer(const void *parsed, void *stored, bd_codec *codec) {
    const bd_regression_options *options = parsed;
    bd_regression *state = stored;
    bd_noise_transfer(codec, &state->kind);
    bd_codec_u8(codec, &state->since_centring);
    bd_bounded_transfer(codec, &state->count, 0, BD_LARGEST_VALUE);
    bd_clock_transfer(codec, &state->clock_s);
    bd_bounded_transfer(codec, &state->origin, -BD_LARGEST_VALUE, BD_LARGEST_VALUE);
    bd_bounded_transfer(codec, &state->least, -BD_LARGEST_VALUE, BD_LARGEST_VALUE);
    bd_bounded_transfer(codec, &state->most, state->least, BD_LARGEST_VALUE);
    bd_codec_f64s(codec, state->numbers, bd_regression_numbers(options));
    if (!bd_codec_loading(codec))
        return;
    for (size_t i = 0; i <= options->inputs; i++)
        bd_codec_require(codec, isfinite(state->numbers[i]));
    bd_factor factor = bd_regression_factor(options, state->numbers);
    bd_codec_require(codec, bd_factor_sound(&factor));
    factor.entries = state->numbers + bd_regression_guide_at(options);
    bd_codec_require(codec, !options->has_prior || bd_factor_sound(&factor));
}
