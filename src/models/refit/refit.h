/* Makes a model of a family: `const bd_model bd_model_gev = BD_REFIT_MODEL("gev", &family);`
 * model.h says what each function does. */
#ifndef BD_MODELS_REFIT_REFIT_H
#define BD_MODELS_REFIT_REFIT_H

#include "models/refit/options.h"

const char *bd_refit_conflict(const void *old_options, const void *options, const void *state);
void bd_refit_retune(const void *old_options, const void *options, void *state);
size_t bd_refit_components(const void *options);
const char *bd_refit_label(const void *options, size_t component);
size_t bd_refit_state_size(const void *options);
void bd_refit_release(void *state);
bool bd_refit_observe(const void *options, void *state, const bd_reading *reading, bd_outcome *outcome,
                      bd_error *error);
extern const bd_refitter bd_refit_refitter;

/* In stored.c. */
void bd_refit_transfer(const void *options, void *state, bd_codec *codec);

/* In report.c. */
bd_status bd_refit_status(const void *options, const void *state, const char **message);
void bd_refit_estimate(const void *options, const void *state, double time_s, double *mean, double *var);
void bd_refit_interval(const void *options, const void *state, double time_s, double *lower, double *upper);
double bd_refit_cdf(const void *options, const void *state, double time_s, size_t component, double limit);
void bd_refit_report(const void *options, const void *state, bd_writer *summary);
void bd_refit_trace(const void *options, const void *state, const bd_reading *reading, bd_trace *trace);

/* In draw.c and plot.c. */
bool bd_refit_draw(const void *options, void *state, double time_s, bd_random *random, size_t count,
                   double *draws, bd_cancel *cancel, bd_error *error);
void bd_refit_plot(const void *options, void *state, bd_writer *reply, bd_cancel *cancel);

#define BD_REFIT_MODEL(model_name, model_family)                                                             \
    {                                                                                                        \
        .name = (model_name),                                                                                \
        .remedy = "Try another family, or a window if the distribution changes over time.",                  \
        .family = (model_family), .options_size = sizeof(bd_refit_options), .parse = bd_refit_parse,         \
        .conflict = bd_refit_conflict, .retune = bd_refit_retune, .components = bd_refit_components,         \
        .label = bd_refit_label, .state_size = bd_refit_state_size, .release = bd_refit_release,             \
        .transfer = bd_refit_transfer, .observe = bd_refit_observe, .status = bd_refit_status,               \
        .estimate = bd_refit_estimate, .interval = bd_refit_interval, .cdf = bd_refit_cdf,                   \
        .report = bd_refit_report, .trace = bd_refit_trace, .draw = bd_refit_draw, .plot = bd_refit_plot,    \
        .refitter = &bd_refit_refitter                                                                       \
    }

#endif
