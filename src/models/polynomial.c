/* value = b0 + b1 (t - origin) + ... + bk (t - origin)^k, under Gaussian noise. */
#include "models/regression/regression.h"

/* Past this, powers are too nearly collinear for float64. */
enum { MAX_DEGREE = 16 };

static void parse(bd_fields *spec, bd_regression_options *options) {
    size_t degree = (size_t)bd_field_integer(spec, "degree", !options->intercept, MAX_DEGREE, 1);
    options->inputs = 1;
    options->terms = degree + options->intercept;
    options->origin = bd_bounded_field(spec, "origin", -BD_LARGEST_VALUE, BD_LARGEST_VALUE, NAN);
}

static void expand(const bd_regression_options *options, const double *inputs, const double *centre,
                   double *row) {
    double offset = inputs[0] - centre[0];
    row[0] = options->intercept ? 1 : offset;
    for (size_t i = 1; i < options->terms; i++)
        row[i] = row[i - 1] * offset;
}

static const double *inputs_of(const bd_regression_options *options, const bd_reading *reading, double origin,
                               bd_error *error) {
    const double *t = reading->given & BD_KEY_T ? &reading->t : &reading->time_s;
    double powers[MAX_DEGREE + 1];
    expand(options, t, &origin, powers);
    if (fabs(powers[options->terms - 1]) <= BD_LARGEST_VALUE)
        return t;
    bd_fail(error, BD_BAD_READING,
            "t = %g is too far from the origin, %g, for this degree; set origin nearer", *t, origin);
    return NULL;
}

/* The binomial theorem, by repeated synthetic division. */
static void shift(const bd_regression_options *options, const double *move, double *row) {
    for (size_t done = 1; done < options->terms; done++)
        for (size_t i = options->terms - 1; i >= done; i--)
            row[i] -= move[0] * row[i - 1];
}

static void report(const void *parsed, const void *stored, bd_writer *summary) {
    const bd_regression_options *options = parsed;
    const bd_regression *state = stored;
    bd_regression_report(options, state, summary);
    bd_put_number(summary, "origin", state->kind == BD_NOISE_UNSETTLED ? options->origin : state->origin);
}

static const bd_basis basis = {"degree", parse, inputs_of, expand, shift};

const bd_model bd_model_polynomial = {
    .name = "polynomial",
    .keys = BD_KEY_VAR | BD_KEY_T,
    .remedy =
        "If the curve bends more, raise the degree; if it changes with time, give a half_life, or use the "
        "model level.",
    .family = &basis,
    .report = report,
    BD_REGRESSION_FUNCTIONS,
};
