#include "infer/importance.h"

#include "infer/proposal.h"
#include "math/sobol.h"

#include <math.h>

_Static_assert(BD_SOBOL_AXES >= BD_MAX_DIM + 1, "a proposal takes one coordinate more than it gives");

enum { PILOT_POINTS = 256, MAX_ADAPTATIONS = 5 };
static const double WIDE_SHARE = 0.25;
/* Effective sizes, as shares of the points. */
static const double GOOD = 0.75; /* not worth adapting */
static const double FAIR = 0.3;  /* not worth adapting again, unless the last time gained much */

typedef struct {
    const bd_objective *objective;
    bd_proposal proposal;
    bd_sobol sobol;
    unsigned evaluations;
} sampler;

/* Fills the points from `first` on, with the logs of their weights. */
static void draw_points(sampler *self, bd_draws *draws, size_t first) {
    const bd_objective *objective = self->objective;
    for (size_t i = first; i < draws->count && !bd_cancelled(objective); i++) {
        double cube[BD_SOBOL_AXES];
        bd_sobol_next(&self->sobol, cube);
        bd_proposal_place(&self->proposal, cube, draws->points[i]);
        double cost = objective->cost(objective->context, draws->points[i], NULL, NULL);
        self->evaluations++;
        draws->weights[i] =
            isfinite(cost) ? -cost - bd_proposal_log_density(&self->proposal, draws->points[i]) : -INFINITY;
    }
}

/* Returns the effective size. `log_weights` may be the draws' own weights. */
static double set_weights(bd_draws *draws, const double *log_weights) {
    /* What is lighter than this beside the heaviest point counts for nothing. Such points lie so far out
     * that a caller's transform of them may overflow. */
    static const double NEGLIGIBLE = -30;
    double heaviest = -INFINITY;
    for (size_t i = 0; i < draws->count; i++)
        heaviest = log_weights[i] > heaviest ? log_weights[i] : heaviest;
    double total = 0;
    for (size_t i = 0; i < draws->count; i++) {
        double relative = log_weights[i] - heaviest;
        total += draws->weights[i] = relative > NEGLIGIBLE ? exp(relative) : 0;
    }
    for (size_t i = 0; i < draws->count && total > 0; i++)
        draws->weights[i] /= total;
    return bd_draws_effective_size(draws);
}

static void narrow(bd_gaussian *gaussian) {
    bd_matrix_add_scaled(gaussian->dim, &gaussian->factor, -0.9, &gaussian->factor);
}

/* Leaves the pilot's points drawn from the final proposal, with the logs of their weights. */
static void adapt(sampler *self, bd_random *random, bd_draws *pilot) {
    double weights[PILOT_POINTS];
    bd_draws weighted = *pilot;
    weighted.weights = weights;
    double last_share = 0;
    for (int adaptations = 0;; adaptations++) {
        bd_sobol_start(&self->sobol, random);
        draw_points(self, pilot, 0);
        double share = set_weights(&weighted, pilot->weights) / (double)pilot->count;
        bool settled = share > GOOD || (last_share > FAIR && share > FAIR && share < 1.5 * last_share);
        if (settled || adaptations == MAX_ADAPTATIONS || bd_cancelled(self->objective))
            return;
        if (share > 0)
            bd_proposal_match(&self->proposal, &weighted);
        else
            narrow(&self->proposal.core);
        last_share = share;
    }
}

bd_importance bd_importance_draws(const bd_objective *objective, const bd_gaussian *guess, bd_random *random,
                                  bd_draws *draws) {
    sampler self = {.objective = objective, .proposal = {*guess, WIDE_SHARE}};
    bd_draws pilot = *draws;
    pilot.count = draws->count < PILOT_POINTS ? draws->count : PILOT_POINTS;
    adapt(&self, random, &pilot);
    draw_points(&self, draws, pilot.count);
    return (bd_importance){.effective_size = bd_cancelled(objective) ? 0 : set_weights(draws, draws->weights),
                           .evaluations = self.evaluations};
}
