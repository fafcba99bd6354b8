/* Posterior draws, from a fresh fit: a state keeps none. */
#include "models/refit/fit.h"
#include "models/refit/refit.h"
#include "models/refit/state.h"

#include <math.h>
#include <stdlib.h>

static void put_row(const bd_fit *fit, const double *u, double *row) {
    for (size_t i = 0; i < fit->options.family->count; i++) {
        bd_gauge gauge = bd_posterior_gauge(&fit->posterior, &fit->options, i);
        row[i] = i < fit->density.dim ? bd_gauge_read(&gauge, (u[i] - gauge.at) / gauge.sd) : INFINITY;
    }
}

static bool draw_from_anchor(bd_fit *fit, size_t count, double *draws, bd_error *error) {
    bd_gaussian gaussian;
    if (!bd_gaussian_set(&gaussian, fit->density.dim, fit->posterior.at, &fit->posterior.covariance))
        return bd_fail(error, BD_NO_POSTERIOR,
                       "there is no posterior to draw from: the covariance is singular");
    for (size_t k = 0; k < count; k++) {
        double u[BD_MAX_DIM];
        bd_gaussian_draw(&gaussian, &fit->random, u);
        put_row(fit, u, draws + k * fit->options.family->count);
    }
    return true;
}

static bool draw_from_points(bd_fit *fit, size_t count, double *draws, bd_error *error) {
    size_t *chosen = malloc((count + 1) * sizeof *chosen);
    if (!chosen)
        return bd_fail_memory(error);
    bool in_order = fit->options.method == BD_MCMC;
    if (!in_order)
        bd_draws_resample(&fit->draws, &fit->random, count, chosen);
    for (size_t k = 0; k < count; k++)
        put_row(fit, fit->draws.points[in_order ? k : chosen[k]], draws + k * fit->options.family->count);
    free(chosen);
    return true;
}

static bool draw_from_fit(bd_fit *fit, size_t count, double *draws, bd_error *error) {
    if (fit->posterior.verdict != BD_FIT_OK && fit->posterior.verdict != BD_FIT_NORMAL_LIMIT) {
        const char *message = "";
        bd_refit_status(&fit->options, &(bd_refit_state){.posterior = fit->posterior}, &message);
        return bd_fail(error, BD_NO_POSTERIOR, "there is no posterior to draw from: %s", message);
    }
    return fit->draws.count > 0 ? draw_from_points(fit, count, draws, error)
                                : draw_from_anchor(fit, count, draws, error);
}

bool bd_refit_draw(const void *options, void *state, double time_s, bd_random *random, size_t count,
                   double *draws, bd_cancel *cancel, bd_error *error) {
    (void)time_s;
    const bd_refit_state *self = state;
    bd_fit *fit = bd_fit_new(options, &self->record, &self->posterior);
    if (!fit)
        return bd_fail_memory(error);
    fit->options.period_count = fit->options.quantile_count = 0;
    fit->wanted_draws = count;
    fit->random = (bd_random){bd_random_bits(random)};
    bd_fit_run(fit, cancel);
    bool drawn = draw_from_fit(fit, count, draws, error);
    bd_fit_free(fit);
    return drawn;
}
