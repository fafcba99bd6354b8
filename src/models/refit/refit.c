/* The life of a refit model's state: readings come in, fits go out and return. */
#include "models/refit/refit.h"

#include "models/refit/fit.h"
#include "models/refit/state.h"
#include "models/refit/step.h"

#include <math.h>

enum {
    MAX_CHANGES = 256, /* that finish() steps over; any beyond them wait for the next fit */
};

const char *bd_refit_conflict(const void *old_options, const void *options, const void *state) {
    return state ? bd_record_conflict(&((const bd_refit_state *)state)->record, old_options, options) : NULL;
}

static bool same_numbers(const double *a, const double *b, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (a[i] != b[i])
            return false;
    return true;
}

/* The posterior stands until the next fit, but its forms are of the old levels. */
void bd_refit_retune(const void *old_options, const void *options, void *state) {
    const bd_refit_options *old = old_options, *new = options;
    bd_refit_state *self = state;
    if (old->period_count != new->period_count || !same_numbers(old->periods, new->periods, BD_MAX_LEVELS) ||
        !same_numbers(old->quantiles, new->quantiles, BD_MAX_LEVELS) || old->per_period != new->per_period ||
        old->period.length_s != new->period.length_s)
        bd_queue_free(&self->posterior.levels);
    self->fitting = false;
}

size_t bd_refit_components(const void *options) {
    return ((const bd_refit_options *)options)->family->count;
}

const char *bd_refit_label(const void *options, size_t component) {
    return ((const bd_refit_options *)options)->family->parameters[component].label;
}

size_t bd_refit_state_size(const void *options) {
    (void)options;
    return sizeof(bd_refit_state);
}

void bd_refit_release(void *state) {
    bd_refit_state *self = state;
    bd_record_free(&self->record);
    bd_queue_free(&self->posterior.levels);
    bd_queue_free(&self->changes);
}

/* A fit is urgent where a step cannot follow, and once the samples since outnumber those fitted. */
static unsigned follow(bd_refit_state *self, const bd_refit_options *options, bd_change change) {
    bool followed = bd_posterior_step(&self->posterior, options, change);
    return followed && !bd_posterior_is_outgrown(&self->posterior) ? BD_EFFECT_REFIT
                                                                   : BD_EFFECT_REFIT | BD_EFFECT_REFIT_NOW;
}

static void remember(bd_refit_state *self, bd_change change) {
    const size_t width = BD_WIDTH(bd_change);
    if (self->changes.size < MAX_CHANGES * width && bd_queue_reserve(&self->changes, width))
        bd_queue_append(&self->changes, &change, width);
}

bool bd_refit_observe(const void *options, void *state, const bd_reading *reading, bd_outcome *outcome,
                      bd_error *error) {
    bd_refit_state *self = state;
    bd_record_news news;
    if (!bd_record_add(&self->record, options, reading, self->posterior.usual_members, &news, error))
        return false;
    if (!news.outdates)
        return true;
    self->outdated = true;
    bd_forecast_judge(&self->forecast, &self->posterior, options, news.settled, outcome);
    unsigned effects = BD_EFFECT_REFIT;
    if (!isnan(news.change.added) || !isnan(news.change.removed)) {
        effects = follow(self, options, news.change);
        if (self->fitting)
            remember(self, news.change);
    }
    if (bd_record_size(&self->record) >= (double)bd_refit_least_samples(options))
        outcome->effects |= effects;
    return true;
}

static double every_s(const void *options) {
    return ((const bd_refit_options *)options)->every_s;
}

static bool is_slow(const void *options) {
    return bd_refit_is_stochastic(options);
}

static void *begin(const void *options, void *state) {
    bd_refit_state *self = state;
    bd_fit *fit = bd_fit_new(options, &self->record, &self->posterior);
    self->fitting = fit != NULL;
    self->outdated = false;
    self->changes.size = 0;
    return fit;
}

static void run(void *fit, bd_cancel *cancel) {
    bd_fit_run(fit, cancel);
}

static unsigned finish(const void *options, void *state, void *finished) {
    bd_refit_state *self = state;
    bd_fit *fit = finished;
    bd_posterior old = self->posterior;
    self->posterior = fit->posterior;
    fit->posterior = old;
    self->forecast = (bd_forecast){0};
    self->fitting = false;
    unsigned effects =
        self->outdated || self->posterior.verdict == BD_FIT_OUT_OF_MEMORY ? BD_EFFECT_REFIT : 0;
    const bd_change *changes = bd_queue_front(&self->changes);
    size_t count = self->changes.size / BD_WIDTH(bd_change);
    for (size_t i = 0; i < count; i++)
        effects |= follow(self, options, changes[i]);
    if (count == MAX_CHANGES)
        self->posterior.form_steps_left = 0; /* there is no telling how many more came */
    return effects;
}

static void release(void *fit) {
    bd_fit_free(fit);
}

const bd_refitter bd_refit_refitter = {every_s, is_slow, begin, run, finish, release};
