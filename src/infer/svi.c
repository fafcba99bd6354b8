/* Natural-gradient ascent of the ELBO over Gaussians, with reparameterised gradients.
 *
 * In coordinates z where the current Gaussian is standard, a draw's `residual` is the cost's gradient less
 * z. It vanishes where the posterior is that Gaussian ("sticking the landing": Roeder, Wu and Duvenaud
 * 2017), so the noise is only as large as the posterior is un-Gaussian, and a step size needs no tuning.
 *
 * Any Gaussian puts mass outside a support that moves with the parameters, which makes the plain ELBO minus
 * infinity. So draws outside are dropped, and the residuals of those beside the edge are capped.
 *
 * The steps come in stages, each with twice the draws of the last. It has converged when the averages over
 * two stages in a row agree. */
#include "infer/svi.h"

#include "math/sobol.h"
#include "math/special.h"

#include <math.h>

enum {
    STAGE_STEPS = 8,
    FIRST_PAIRS = 2, /* of opposite draws, in a step */
    MAX_PAIRS = 256,
    MAX_STAGES = 12,
    MIN_BATCHES = 32, /* with fewer, their noise costs more than they save */
    MIN_ELBO_DRAWS = 64,
};
static const double STEP_SIZE = 0.5;
static const double MAX_RESIDUAL = 10;
static const double AGREEMENT = 0.03; /* in standard deviations */
/* Where the posterior is so many nats under the Gaussian, its support ends. */
static const double EDGE = 20;

typedef struct {
    const bd_objective *objective;
    bd_gaussian gaussian;
    bd_random *random;
    bd_sobol sobol;
    unsigned evaluations;
    /* A minibatch gives only the gradient's change from the anchor, where the whole is known (SVRG). */
    bool batched;
    size_t batch;
    double anchor[BD_MAX_DIM], anchor_gradient[BD_MAX_DIM];
} fitter;

/* Sums over the draws of one step that fell inside the support. */
typedef struct {
    double count;
    double residual[BD_MAX_DIM];
    bd_matrix residual_by_z;
} tally;

static void next_normal(fitter *self, double *z) {
    double cube[BD_SOBOL_AXES];
    bd_sobol_next(&self->sobol, cube);
    for (size_t i = 0; i < self->gaussian.dim; i++)
        z[i] = bd_normal_quantile(cube[i]);
}

static double whole_cost(fitter *self, const double *x, double *gradient) {
    self->evaluations++;
    return self->objective->cost(self->objective->context, x, gradient, NULL);
}

/* Of the current minibatch, where there are any. */
static double step_cost(fitter *self, const double *x, double *gradient) {
    if (!self->batched)
        return whole_cost(self, x, gradient);
    self->evaluations++;
    return self->objective->batch_cost(self->objective->context, x, self->batch, gradient);
}

static void drop_anchor(fitter *self) {
    for (size_t i = 0; i < self->gaussian.dim; i++)
        self->anchor[i] = self->gaussian.mean[i];
    self->batched = self->objective->batches >= MIN_BATCHES &&
                    isfinite(whole_cost(self, self->anchor, self->anchor_gradient));
}

static void add_draw(fitter *self, const double *z, const double *correction, tally *sums) {
    size_t dim = self->gaussian.dim;
    double x[BD_MAX_DIM] = {0};
    double gradient[BD_MAX_DIM] = {0};
    bd_gaussian_place(&self->gaussian, z, x);
    if (!isfinite(step_cost(self, x, gradient)))
        return;
    bd_add_scaled(dim, gradient, 1, correction, gradient);
    bd_matrix axes = bd_matrix_transpose(dim, &self->gaussian.factor);
    double residual[BD_MAX_DIM];
    bd_matrix_apply(dim, &axes, gradient, residual);
    bd_add_scaled(dim, residual, -1, z, residual);
    double size = bd_largest(dim, residual);
    if (!isfinite(size))
        return;
    double cap = size > MAX_RESIDUAL ? MAX_RESIDUAL / size : 1;
    sums->count++;
    bd_add_scaled(dim, sums->residual, cap, residual, sums->residual);
    bd_matrix_add_outer(dim, &sums->residual_by_z, cap, residual, z);
}

static void add_pair(fitter *self, tally *sums) {
    size_t dim = self->gaussian.dim;
    double correction[BD_MAX_DIM] = {0};
    if (self->batched) {
        self->batch = bd_random_bits(self->random) % self->objective->batches;
        step_cost(self, self->anchor, correction);
        bd_add_scaled(dim, self->anchor_gradient, -1, correction, correction);
    }
    double z[BD_MAX_DIM] = {0};
    next_normal(self, z);
    add_draw(self, z, correction, sums);
    bd_add_scaled(dim, z, -2, z, z);
    add_draw(self, z, correction, sums);
}

/* Multiplying by a triangle with a positive diagonal keeps the factor one. */
static void ascend(bd_gaussian *gaussian, const tally *sums) {
    size_t dim = gaussian->dim;
    const bd_matrix *excess = &sums->residual_by_z; /* of the cost's curvature over the Gaussian's */
    double rate = STEP_SIZE / sums->count;
    double shift[BD_MAX_DIM] = {0};
    bd_add_scaled(dim, shift, -rate, sums->residual, shift);
    for (size_t i = 0; i < dim; i++)
        rate = fmin(rate, 1 / bd_largest(dim, excess->at[i]));
    bd_matrix reshape = {0};
    for (size_t i = 0; i < dim; i++) {
        reshape.at[i][i] = exp(-rate * excess->at[i][i] / 2);
        for (size_t j = 0; j < i; j++)
            reshape.at[i][j] = -rate * (excess->at[i][j] + excess->at[j][i]) / 2;
    }
    bd_gaussian_place(gaussian, shift, gaussian->mean);
    gaussian->factor = bd_matrix_product(dim, &gaussian->factor, &reshape);
}

/* Returns the average of the stage's Gaussians. */
static bd_gaussian run_stage(fitter *self, unsigned pairs) {
    bd_gaussian *gaussian = &self->gaussian;
    size_t dim = gaussian->dim;
    bd_gaussian average = {.dim = dim};
    drop_anchor(self);
    for (int step = 0; step < STAGE_STEPS; step++) {
        tally sums = {0};
        for (unsigned pair = 0; pair < pairs && !bd_cancelled(self->objective); pair++)
            add_pair(self, &sums);
        if (sums.count > 0)
            ascend(gaussian, &sums);
        else /* far too wide */
            bd_matrix_add_scaled(dim, &gaussian->factor, -0.5, &gaussian->factor);
        bd_add_scaled(dim, average.mean, 1.0 / STAGE_STEPS, gaussian->mean, average.mean);
        bd_matrix_add_scaled(dim, &average.factor, 1.0 / STAGE_STEPS, &gaussian->factor);
    }
    return average;
}

/* In the mean and in each axis, as seen from `now`. */
static bool agree(const bd_gaussian *now, const bd_gaussian *before) {
    size_t dim = now->dim;
    double change[BD_MAX_DIM];
    bd_gaussian_whiten(now, before->mean, change);
    bool agreed = bd_largest(dim, change) < AGREEMENT;
    bd_matrix axes = bd_matrix_transpose(dim, &before->factor);
    for (size_t i = 0; i < dim; i++) {
        bd_solve_lower(dim, &now->factor, axes.at[i], change);
        change[i] -= 1;
        agreed = agreed && bd_largest(dim, change) < AGREEMENT;
    }
    return agreed;
}

/* That of the Gaussian cut down to the support and scaled up to mass 1, which is a true lower bound. */
static double estimate_elbo(fitter *self, const bd_gaussian *gaussian, unsigned count) {
    size_t dim = gaussian->dim;
    double central_cost = whole_cost(self, gaussian->mean, NULL);
    double inside = 0;
    double shortfall = 0;
    for (unsigned i = 0; i < count && !bd_cancelled(self->objective); i++) {
        double z[BD_MAX_DIM] = {0};
        double x[BD_MAX_DIM] = {0};
        next_normal(self, z);
        bd_gaussian_place(gaussian, z, x);
        double gap = whole_cost(self, x, NULL) - central_cost - bd_dot(dim, z, z) / 2;
        if (isfinite(gap) && gap < EDGE) {
            inside++;
            shortfall += gap;
        }
    }
    double elbo = log(inside / count) - central_cost - shortfall / inside;
    for (size_t i = 0; i < dim; i++)
        elbo += log(sqrt(2 * M_PI) * gaussian->factor.at[i][i]);
    return elbo;
}

bd_svi bd_svi_fit(const bd_objective *objective, const bd_gaussian *start, bd_random *random) {
    fitter self = {.objective = objective, .gaussian = *start, .random = random};
    bd_sobol_start(&self.sobol, random);
    unsigned pairs = FIRST_PAIRS;
    bd_svi result = {.gaussian = run_stage(&self, pairs)};
    for (int stage = 1; stage < MAX_STAGES && !result.converged && !bd_cancelled(objective); stage++) {
        pairs = pairs < MAX_PAIRS ? 2 * pairs : pairs;
        bd_gaussian before = result.gaussian;
        result.gaussian = run_stage(&self, pairs);
        result.converged = agree(&result.gaussian, &before);
    }
    /* The more draws the gradient needed, the noisier the ELBO's terms are too. */
    unsigned count = self.batched ? 0 : pairs * STAGE_STEPS;
    result.elbo = estimate_elbo(&self, &result.gaussian, count > MIN_ELBO_DRAWS ? count : MIN_ELBO_DRAWS);
    result.converged = result.converged && isfinite(result.elbo) && !bd_cancelled(objective);
    result.evaluations = self.evaluations;
    return result;
}
