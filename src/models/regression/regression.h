/* What linear and polynomial share: everything but how a reading's inputs become regressors.
 *
 * With an intercept, inputs and values are taken from a centre that follows the readings, which is what
 * keeps Unix times usable. The coefficients that the user sees are predictions of that centred fit. */
#ifndef BD_MODELS_REGRESSION_REGRESSION_H
#define BD_MODELS_REGRESSION_REGRESSION_H

#include "models/closed/belief.h"
#include "models/closed/noise.h"
#include "models/regression/factor.h"

typedef struct bd_basis bd_basis;

typedef struct {
    const bd_basis *basis;
    size_t inputs, terms;
    bool intercept;
    double origin; /* of the first input; NaN where the first reading settles it */
    bd_noise noise;
    double halvings_per_s;
    bool has_prior;
    double prior_mean[BD_MAX_COMPONENTS], prior_var[BD_MAX_COMPONENTS];
} bd_regression_options;

/* A model's `family`. */
struct bd_basis {
    const char *size_key; /* the option that sets the number of regressors */
    /* Sets inputs, terms and origin; intercept is set already. */
    void (*parse)(bd_fields *spec, bd_regression_options *options);
    /* NULL after a failure. */
    const double *(*inputs)(const bd_regression_options *options, const bd_reading *reading, double origin,
                            bd_error *error);
    /* The regressors at inputs - centre. */
    void (*expand)(const bd_regression_options *options, const double *inputs, const double *centre,
                   double *row);
    /* Changes regressors, or any sum of such rows, to what they are once the centre has moved. Only called
     * with an intercept. */
    void (*shift)(const bd_regression_options *options, const double *move, double *row);
};

typedef struct {
    bd_noise_kind kind;
    uint8_t since_centring; /* readings */
    double count;           /* of readings, as faded */
    double clock_s;
    double origin;
    double least, most; /* of the first input */
    double numbers[];   /* the centre of each input and of the value, the readings' factor, the guide */
} bd_regression;

/* Where the guide starts among the numbers. */
static inline size_t bd_regression_guide_at(const bd_regression_options *options) {
    return options->inputs + 1 + bd_factor_size(options->terms);
}

static inline size_t bd_regression_numbers(const bd_regression_options *options) {
    return bd_regression_guide_at(options) + (options->has_prior ? bd_factor_size(options->terms) : 0);
}

/* The prior is kept out of the readings' factor, which so keeps exact zeros for collinear features. Joining
 * the two costs terms^3, too much for each reading's z; so a guide, the joined factor, is updated beside it.
 * That cannot be done where the readings fade, or are weighed in units of a noise still being learned. */
static inline bool bd_regression_guided(const bd_regression_options *options, bd_noise_kind kind) {
    return options->has_prior && kind == BD_NOISE_GIVEN && options->halvings_per_s == 0;
}

static inline bd_factor bd_regression_factor(const bd_regression_options *options, const double *numbers) {
    size_t centred = options->inputs < options->terms ? options->inputs : options->terms - 1;
    return (bd_factor){options->terms, numbers + options->inputs + 1, numbers,
                       options->intercept ? centred : 0};
}

static inline double bd_regression_squares(const bd_regression_options *options, const bd_regression *state) {
    bd_factor factor = bd_regression_factor(options, state->numbers);
    return bd_factor_squares(&factor);
}

/* What the residuals say of the noise, once their weights are multiplied by `fade`. */
static inline bd_spread bd_regression_spread(const bd_regression_options *options, const bd_regression *state,
                                             double fade) {
    bd_factor factor = bd_regression_factor(options, state->numbers);
    double freedom = state->count * fade - (double)bd_factor_rank(&factor);
    return bd_noise_spread(&options->noise, bd_factor_squares(&factor) * fade, freedom);
}

/* The origin that holds for a reading, which may be the first. */
double bd_regression_origin(const bd_regression_options *options, const bd_regression *state,
                            const bd_reading *reading);

/* Changes a row and its value to what they are once the centre has moved. */
void bd_regression_shift(const bd_regression_options *options, const double *move, double *row);

/* The row, with a value of 0, whose prediction is one coefficient. */
void bd_regression_coefficient(const bd_regression_options *options, const double *centre, double origin,
                               size_t index, double *row);

/* Fills `joined` with the factor of the prior and the readings, whose weights are divided by noise_var. */
void bd_regression_join(const bd_regression_options *options, const double *numbers, double origin,
                        double noise_var, double *joined);

/* Makes the guide afresh, where there is one. */
void bd_regression_renew_guide(const bd_regression_options *options, bd_noise_kind kind, double origin,
                               double *numbers);

/* The parts of the model table: in spec.c, */
void bd_regression_parse(const bd_model *model, bd_fields *spec, void *parsed);
const char *bd_regression_conflict(const void *old_options, const void *new_options, const void *stored);
void bd_regression_retune(const void *old_options, const void *options, void *stored);
size_t bd_regression_components(const void *options);
const char *bd_regression_label(const void *parsed, size_t component);
size_t bd_regression_size(const void *options);
void bd_regression_init(const void *parsed, void *stored);
void bd_regression_transfer(const void *parsed, void *stored, bd_codec *codec);

/* in update.c, */
bool bd_regression_observe(const void *parsed, void *stored, const bd_reading *reading, bd_outcome *outcome,
                           bd_error *error);

/* and in posterior.c. */
bd_status bd_regression_status(const void *parsed, const void *stored, const char **message);
void bd_regression_estimate(const void *options, const void *state, double time_s, double *mean, double *var);
void bd_regression_interval(const void *options, const void *state, double time_s, double *lower,
                            double *upper);
double bd_regression_cdf(const void *options, const void *state, double time_s, size_t component,
                         double limit);
void bd_regression_report(const void *parsed, const void *stored, bd_writer *summary);
bool bd_regression_predict(const void *parsed, const void *stored, const bd_reading *where,
                           bd_prediction *prediction, bd_error *error);
void bd_regression_trace(const void *parsed, const void *stored, const bd_reading *reading, bd_trace *trace);
bool bd_regression_draw(const void *options, void *state, double time_s, bd_random *random, size_t count,
                        double *draws, bd_cancel *cancel, bd_error *error);
void bd_regression_plot(const void *parsed, void *stored, bd_writer *reply, bd_cancel *cancel);

/* All of a model table but name, keys, remedy, family and report. */
#define BD_REGRESSION_FUNCTIONS                                                                              \
    .options_size = sizeof(bd_regression_options), .parse = bd_regression_parse,                             \
    .conflict = bd_regression_conflict, .retune = bd_regression_retune,                                      \
    .components = bd_regression_components, .label = bd_regression_label, .state_size = bd_regression_size,  \
    .init = bd_regression_init, .transfer = bd_regression_transfer, .observe = bd_regression_observe,        \
    .status = bd_regression_status, .estimate = bd_regression_estimate, .interval = bd_regression_interval,  \
    .cdf = bd_regression_cdf, .predict = bd_regression_predict, .trace = bd_regression_trace,                \
    .draw = bd_regression_draw, .plot = bd_regression_plot

#endif
