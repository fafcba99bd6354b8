/* value = b0 + b1 x1 + ... + bk xk, under Gaussian noise. */
#include "models/regression/regression.h"

static void parse(bd_fields *spec, bd_regression_options *options) {
    options->inputs = (size_t)bd_field_integer(spec, "features", 1, BD_MAX_FEATURES, 1);
    options->terms = options->inputs + options->intercept;
}

static const double *inputs_of(const bd_regression_options *options, const bd_reading *reading, double origin,
                               bd_error *error) {
    (void)origin;
    size_t features = reading->given & BD_KEY_X ? reading->features : 0;
    if (features == options->inputs)
        return reading->x;
    bd_fail(error, BD_BAD_READING, "x must be an array of %zu features, but has %zu", options->inputs,
            features);
    return NULL;
}

static void expand(const bd_regression_options *options, const double *inputs, const double *centre,
                   double *row) {
    row[0] = 1;
    for (size_t i = 0; i < options->inputs; i++)
        row[i + options->intercept] = inputs[i] - centre[i];
}

static void shift(const bd_regression_options *options, const double *move, double *row) {
    for (size_t i = 0; i < options->inputs; i++)
        row[i + 1] -= move[i] * row[0];
}

static const bd_basis basis = {"features", parse, inputs_of, expand, shift};

const bd_model bd_model_linear = {
    .name = "linear",
    .keys = BD_KEY_VAR | BD_KEY_X,
    .remedy =
        "If the relation is curved, add features; if it changes with time, give a half_life; if neither, "
        "check the variance given for its readings.",
    .family = &basis,
    .report = bd_regression_report,
    BD_REGRESSION_FUNCTIONS,
};
