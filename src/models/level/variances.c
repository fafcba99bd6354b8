/* The likelihood's maximum often lies at a variance of zero, where a filter would freeze (no drift) or claim
 * certainty (no noise). So a barrier is added that counts only where a variance is too small, beside the
 * other, for a series of this length to measure.
 *
 * The coordinates `x` are the logs of the unknown variances over their guesses, noise first. */
#include "models/level/variances.h"

#include "base/courtesy.h"
#include "math/bfgs.h"

enum {
    MOST_EVALUATIONS = 60,
    SCAN_DEPTH = 6, /* steps under the guess */
};

#define LEAST_DRIFT 1e-220
#define DRIFT_BARRIER 16.0  /* see barrier() */
#define TOLERANCE 0.01      /* standard deviations */
#define GRADIENT_STEP 1e-3  /* in the log of a variance */
#define CURVATURE_STEP 0.25 /* likewise */
#define SCAN_STEP 2.0       /* likewise */
#define MOST_LOG_VAR 2.0    /* past this the curvature says little */

typedef struct {
    const bd_series *series;
    const bd_unknowns *unknowns;
    bd_variances guess;
    uint32_t evaluations;
} problem;

static double clamp(double value, double least, double most) {
    return bd_lesser(bd_greater(value, least), most);
}

static size_t count_of(const bd_unknowns *unknowns) {
    return (size_t)unknowns->noise + unknowns->drift;
}

static bd_variances within_bounds(const bd_unknowns *unknowns, bd_variances variances) {
    if (unknowns->noise)
        variances.noise =
            clamp(variances.noise, bd_greater(unknowns->least_noise, BD_LEAST_VAR), BD_LARGEST_VAR);
    if (unknowns->drift)
        variances.drift = clamp(variances.drift, LEAST_DRIFT, BD_LARGEST_VAR);
    return variances;
}

/* Each unknown is guessed as if it alone made the jumps between neighbours. */
bool bd_variances_guess(const bd_series *series, const bd_unknowns *unknowns, bool resistant,
                        bd_variances *variances) {
    double jump_var = bd_series_jump_var(series, resistant);
    if (unknowns->noise) {
        double jumps = (double)series->count - 1, of_jumps = series->median_weight * jump_var / 2;
        double pooled = (series->squares + jumps * of_jumps) / (series->repeats + jumps);
        /* Entries that were merged before `robust` was turned on may have spikes in their squares. */
        variances->noise = bd_greater(resistant && of_jumps > 0 ? of_jumps : pooled, unknowns->least_noise);
        if (variances->noise < BD_LEAST_VAR)
            return false;
    }
    if (unknowns->drift)
        variances->drift =
            bd_greater(jump_var, variances->noise / series->median_weight) / series->mean_gap_s;
    *variances = within_bounds(unknowns, *variances);
    return true;
}

static bd_variances variances_at(const problem *task, const double *x) {
    bd_variances variances = task->guess;
    if (task->unknowns->noise)
        variances.noise *= exp(x[0]);
    if (task->unknowns->drift)
        variances.drift *= exp(x[count_of(task->unknowns) - 1]);
    return within_bounds(task->unknowns, variances);
}

/* With n entries, the walk of the mean gap can be told from nothing down to about 1/n^2 of the noise, and the
 * noise down to about 1/sqrt(n) of the walk of the median gap, unless repeats measure it directly. */
static double barrier(const problem *task, bd_variances variances) {
    const bd_series *series = task->series;
    double ratio_per_s = variances.drift / (variances.noise / series->median_weight);
    double n = (double)series->count, height = 0;
    if (task->unknowns->drift)
        height += DRIFT_BARRIER / (n * n * ratio_per_s * series->mean_gap_s);
    if (task->unknowns->noise && series->repeats < n && series->median_gap_s > 0)
        height += ratio_per_s * series->median_gap_s / sqrt(n) / 2;
    return height;
}

static double cost_at(problem *task, const double *x) {
    bd_give_way();
    task->evaluations++;
    bd_variances variances = variances_at(task, x);
    return bd_series_nll(task->series, variances.noise, variances.drift) + barrier(task, variances);
}

static double cost_beside(problem *task, const double *x, size_t coordinate, double step) {
    double moved[BD_MAX_DIM] = {0};
    memcpy(moved, x, count_of(task->unknowns) * sizeof *x);
    moved[coordinate] += step;
    return cost_at(task, moved);
}

static double cost(void *context, const double *x, double *gradient, bd_matrix *hessian) {
    (void)hessian;
    problem *task = context;
    for (size_t i = 0; gradient && i < count_of(task->unknowns); i++) {
        double rise = cost_beside(task, x, i, GRADIENT_STEP) - cost_beside(task, x, i, -GRADIENT_STEP);
        gradient[i] = rise / (2 * GRADIENT_STEP);
    }
    return cost_at(task, x);
}

/* The cost can have a second dip, so the search starts from the best of a coarse scan of the drift. That
 * reaches up to the drift that would put all of a jump into the median gap. */
static void scan_drift(problem *task, double *x) {
    const bd_series *series = task->series;
    size_t drift = count_of(task->unknowns) - 1;
    double unevenness =
        series->median_gap_s > 0 ? clamp(series->mean_gap_s / series->median_gap_s, 1, 1e15) : 1;
    double lowest = INFINITY, best_move = 0;
    for (int step = (int)(log(unevenness) / SCAN_STEP); step >= -SCAN_DEPTH; step--) {
        double height = cost_beside(task, x, drift, SCAN_STEP * step);
        if (height < lowest) {
            lowest = height;
            best_move = SCAN_STEP * step;
        }
    }
    x[drift] += best_move;
}

/* A filter whose ratio of variances is off by a factor f errs (1 + f)/2 times as much, in variance, as it
 * claims. Over the uncertainty of log f, which the curvature gives, that is about 1 + var(log f)/4. */
static double doubt_at(problem *task, const bd_bfgs *search) {
    double log_var = 0;
    for (size_t i = 0; i < count_of(task->unknowns); i++) {
        double above = cost_beside(task, search->x, i, CURVATURE_STEP);
        double below = cost_beside(task, search->x, i, -CURVATURE_STEP);
        double curvature = (above + below - 2 * search->cost) / (CURVATURE_STEP * CURVATURE_STEP);
        log_var += curvature > 0 ? 1 / curvature : 0;
    }
    return 1 + bd_lesser(log_var, MOST_LOG_VAR) / 4;
}

bd_variances bd_variances_search(const bd_series *series, const bd_unknowns *unknowns, bd_variances guess,
                                 uint32_t *evaluations) {
    problem task = {.series = series, .unknowns = unknowns, .guess = guess};
    double x[BD_MAX_DIM] = {0};
    if (unknowns->drift)
        scan_drift(&task, x);
    /* The log of a variance from n readings has a variance of 2/n; the drift is always vaguer. */
    bd_matrix covariance = bd_matrix_diagonal(count_of(unknowns), 0.5);
    if (unknowns->noise)
        covariance.at[0][0] = 2 / bd_series_readings(series);
    bd_objective objective = {.dim = count_of(unknowns), .context = &task, .cost = cost};
    bd_bfgs search = bd_bfgs_start(&objective, x, &covariance);
    /* It stalls only against a variance's floor, where the lowest point so far is the answer. */
    bd_bfgs_run(&search, &objective, TOLERANCE, MOST_EVALUATIONS);
    bd_variances variances = variances_at(&task, search.x);
    variances.doubt = doubt_at(&task, &search);
    *evaluations += task.evaluations;
    return variances;
}

double bd_variances_freedom(const bd_series *series, const bd_unknowns *unknowns) {
    return bd_series_readings(series) - 1 - (double)count_of(unknowns);
}
