/* The likelihood is the filter's own, from a flat start. Its maximum often lies at a variance of zero, where
 * a filter would freeze (no drift) or claim certainty (no noise). So a barrier is added that counts only
 * where a variance is too small, beside the other, for a record of this length to measure. */
#include "models/level/learn.h"

#include "base/clock.h"
#include "base/courtesy.h"
#include "math/bfgs.h"
#include "models/level/gate.h"

#include <stdlib.h>

enum { MOST_EVALUATIONS = 60, CLEANING_ROUNDS = 4 };

#define TOLERANCE 0.01       /* standard deviations */
#define DIFFERENCE_STEP 1e-3 /* in the log of a variance */
#define CURVATURE_STEP 0.25  /* likewise */
#define MOST_LOG_VAR 2.0     /* past this the curvature says little */
#define DRIFT_BARRIER 16.0   /* see barrier() */
#define SCAN_STEP 2.0        /* in the log of the drift */
#define SCAN_DEPTH 6         /* steps under the start */
#define MEDIAN_CHI_SQUARE 0.4549

/* The entries that count, and their scales. */
typedef struct {
    const bd_level_fit *fit;
    size_t count;
    bd_entry entries[BD_LEVEL_RECORD];
    bool restarts[BD_LEVEL_RECORD];  /* the level stepped just before this entry */
    double repeats, squares;         /* within entries, for learned noise */
    double weight;                   /* the median entry's */
    double mean_gap_s, median_gap_s; /* far apart after an outage */
    bd_variances start;
    unsigned evaluations;
} problem;

static double clamp(double value, double least, double most) {
    return bd_lesser(bd_greater(value, least), most);
}

static double minus_log_likelihood(const problem *task, bd_variances variances) {
    const double log_two_pi = log(2 * M_PI);
    double sum = task->repeats * (log_two_pi + log(variances.noise)) + task->squares / variances.noise;
    bd_filter filter = BD_FLAT_FILTER;
    for (size_t i = 0; i < task->count; i++) {
        bd_sighting seen = bd_entry_sighting(&task->entries[i], variances.noise);
        if (i == 0 || task->restarts[i]) {
            filter = bd_filter_from(seen);
            continue;
        }
        bd_surprise surprise = bd_filter_compare(&filter, variances.drift, seen);
        sum += log_two_pi - log(surprise.precision) + surprise.gap * surprise.gap * surprise.precision;
        bd_filter_take(&filter, seen, surprise);
    }
    return sum / 2;
}

/* With n entries, the walk of the mean gap can be told from nothing down to about 1/n^2 of the noise, and the
 * noise down to about 1/sqrt(n) of the walk of the median gap. */
static double barrier(const problem *task, bd_variances variances) {
    double ratio_per_s = variances.drift / (variances.noise / task->weight);
    double entries = (double)task->count, height = 0;
    if (task->fit->learns_drift)
        height += DRIFT_BARRIER / (entries * entries * ratio_per_s * task->mean_gap_s);
    if (task->fit->learns_noise && task->repeats < entries && task->median_gap_s > 0)
        height += ratio_per_s * task->median_gap_s / sqrt(entries) / 2;
    return height;
}

/* The coordinates are the logs of the learned variances over their starts, noise first. */
static bd_variances variances_at(const problem *task, const double *x) {
    bd_variances variances = task->start;
    if (task->fit->learns_noise)
        variances.noise = clamp(variances.noise * exp(*x++), bd_greater(task->fit->least_noise, BD_LEAST_VAR),
                                BD_LARGEST_VAR);
    if (task->fit->learns_drift)
        variances.drift = clamp(variances.drift * exp(*x), BD_LEAST_DRIFT, BD_LARGEST_VAR);
    return variances;
}

static size_t unknowns(const problem *task) {
    return (size_t)task->fit->learns_noise + task->fit->learns_drift;
}

static double cost_at(problem *task, const double *x) {
    bd_give_way();
    bd_variances variances = variances_at(task, x);
    task->evaluations++;
    return minus_log_likelihood(task, variances) + barrier(task, variances);
}

typedef struct {
    double below, above;
} cost_pair;

static cost_pair costs_beside(problem *task, const double *x, size_t coordinate, double step) {
    double below[BD_MAX_DIM] = {0}, above[BD_MAX_DIM] = {0};
    for (size_t i = 0; i < unknowns(task); i++) {
        below[i] = i == coordinate ? x[i] - step : x[i];
        above[i] = i == coordinate ? x[i] + step : x[i];
    }
    return (cost_pair){cost_at(task, below), cost_at(task, above)};
}

static double cost(void *context, const double *x, double *gradient, bd_matrix *hessian) {
    (void)hessian;
    problem *task = context;
    for (size_t i = 0; gradient && i < unknowns(task); i++) {
        cost_pair beside = costs_beside(task, x, i, DIFFERENCE_STEP);
        gradient[i] = (beside.above - beside.below) / (2 * DIFFERENCE_STEP);
    }
    return cost_at(task, x);
}

static int compare_numbers(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *values, size_t count) {
    qsort(values, count, sizeof *values, compare_numbers);
    return values[count / 2];
}

/* The variance of the difference between neighbours; by the median, if `resistant` and that is not 0. */
static double jump_var(const problem *task, bool resistant) {
    double squares[BD_LEVEL_RECORD], sum = 0;
    size_t count = 0;
    for (size_t i = 1; i < task->count; i++) {
        double jump = task->entries[i].value - task->entries[i - 1].value;
        if (!task->restarts[i])
            sum += squares[count++] = jump * jump;
    }
    if (count == 0)
        return 0;
    double middle = resistant ? median(squares, count) / MEDIAN_CHI_SQUARE : 0;
    return middle > 0 ? middle : sum / (double)count;
}

static void measure_entries(problem *task) {
    double weights[BD_LEVEL_RECORD], gaps_s[BD_LEVEL_RECORD];
    task->repeats = task->squares = 0;
    for (size_t i = 0; i < task->count; i++) {
        const bd_entry *entry = &task->entries[i];
        weights[i] = entry->weight;
        gaps_s[i] = i > 0 ? entry->time_s - entry[-1].time_s : 0;
        task->repeats += task->fit->learns_noise ? entry->weight - 1 : 0;
        task->squares += entry->squares;
    }
    task->weight = median(weights, task->count);
    task->median_gap_s = median(gaps_s, task->count);
    double span_s = task->entries[task->count - 1].time_s - task->entries[0].time_s;
    task->mean_gap_s = span_s / bd_greater((double)task->count - 1, 1);
}

/* Sets the scales and a rough start. False where the entries cannot give the variances. */
static bool prepare(problem *task, bool resistant) {
    const bd_level_fit *fit = task->fit;
    if (task->count == 0)
        return false;
    measure_entries(task);
    if ((double)task->count + task->repeats < BD_LEVEL_LEAST_READINGS ||
        (fit->learns_drift && (task->count < 3 || task->mean_gap_s <= 0)))
        return false;
    double jump = jump_var(task, resistant);
    task->start = fit->variances;
    if (fit->learns_noise) {
        double entries = (double)task->count - 1;
        double pooled = (task->squares + entries * task->weight * jump / 2) / (task->repeats + entries);
        task->start.noise = bd_greater(pooled, fit->least_noise);
        if (task->start.noise < BD_LEAST_VAR)
            return false;
    }
    if (fit->learns_drift)
        task->start.drift = bd_greater(jump, task->start.noise / task->weight) / task->mean_gap_s;
    task->start = variances_at(task, (double[2]){0});
    return true;
}

/* The cost can have a second dip, so the search starts from the best of a coarse scan of the drift. That
 * reaches up to the drift that would put all of a jump into the median gap. */
static void scan_drift(problem *task, double *x) {
    double best = INFINITY, *log_drift = &x[unknowns(task) - 1], chosen = 0;
    double unevenness = task->median_gap_s > 0 ? clamp(task->mean_gap_s / task->median_gap_s, 1, 1e15) : 1;
    for (int step = (int)(log(unevenness) / SCAN_STEP); step >= -SCAN_DEPTH; step--) {
        *log_drift = SCAN_STEP * step;
        double height = cost_at(task, x);
        if (height < best) {
            best = height;
            chosen = *log_drift;
        }
    }
    *log_drift = chosen;
}

/* A filter whose ratio of variances is off by a factor f errs (1 + f)/2 times as much, in variance, as it
 * claims. Over the uncertainty of log f, which the curvature gives, that is about 1 + var(log f)/4. */
static double doubt_at(problem *task, const bd_bfgs *search) {
    double log_var = 0;
    for (size_t i = 0; i < unknowns(task); i++) {
        cost_pair beside = costs_beside(task, search->x, i, CURVATURE_STEP);
        double curvature =
            (beside.above + beside.below - 2 * search->cost) / (CURVATURE_STEP * CURVATURE_STEP);
        log_var += curvature > 0 ? 1 / curvature : 0;
    }
    return 1 + bd_lesser(log_var, MOST_LOG_VAR) / 4;
}

static bd_variances optimise(problem *task) {
    double x[BD_MAX_DIM] = {0};
    if (task->fit->learns_drift)
        scan_drift(task, x);
    bd_matrix guess = bd_matrix_diagonal(unknowns(task), 0.5);
    if (task->fit->learns_noise)
        guess.at[0][0] = 2 / ((double)task->count + task->repeats);
    bd_objective objective = {.dim = unknowns(task), .context = task, .cost = cost};
    bd_bfgs search = bd_bfgs_start(&objective, x, &guess);
    /* It stalls only against a variance's floor, where the lowest point so far is the answer. */
    bd_bfgs_run(&search, &objective, TOLERANCE, MOST_EVALUATIONS);
    bd_variances variances = variances_at(task, search.x);
    variances.doubt = doubt_at(task, &search);
    return variances;
}

/* Keeps the entries that a robust filter with these variances would use. */
static void clean(problem *task, bd_variances variances) {
    bd_filter filter = BD_FLAT_FILTER;
    bd_gate gate = BD_OPEN_GATE;
    task->count = 0;
    for (size_t i = 0; i < task->fit->count; i++) {
        const bd_entry *entry = &task->fit->entries[i];
        bd_sighting seen = bd_entry_sighting(entry, variances.noise);
        bd_surprise surprise = bd_filter_compare(&filter, variances.drift, seen);
        bd_verdict verdict = bd_gate_pass(&gate, &filter, variances.drift, seen, surprise);
        if (verdict == BD_GATE_DROPPED)
            continue;
        /* Held entries wait just past the count, until a step takes them in or others overwrite them. */
        size_t waiting = verdict == BD_GATE_TAKEN ? 0 : gate.agreeing - 1U;
        task->entries[task->count + waiting] = *entry;
        task->restarts[task->count + waiting] = verdict != BD_GATE_TAKEN && waiting == 0;
        if (verdict != BD_GATE_HELD)
            task->count += waiting + 1;
    }
}

static void use_all(problem *task) {
    task->count = task->fit->count;
    memcpy(task->entries, task->fit->entries, task->count * sizeof *task->entries);
    memset(task->restarts, 0, sizeof task->restarts);
}

/* Alternates between finding the outliers and fitting the rest. False where too little is left. */
static bool optimise_robustly(problem *task, bd_variances *variances) {
    *variances = task->start;
    size_t last_count = 0;
    for (int round = 0; round < CLEANING_ROUNDS; round++) {
        clean(task, *variances);
        if (!prepare(task, false))
            return false;
        if (task->count == last_count)
            break;
        last_count = task->count;
        *variances = optimise(task);
    }
    return true;
}

/* How many readings' worth of information the level's variance rests on. */
static double freedom_of(const problem *task) {
    return (double)task->count + task->repeats - 1 - (double)unknowns(task);
}

void bd_level_learn(bd_level_fit *fit) {
    double start_s = bd_steady_seconds();
    problem task = {.fit = fit};
    use_all(&task);
    if (unknowns(&task) == 0 || !prepare(&task, fit->robust))
        return;
    bd_variances variances;
    if (!fit->robust || !optimise_robustly(&task, &variances)) {
        use_all(&task);
        prepare(&task, false);
        variances = optimise(&task);
    }
    variances.freedom = freedom_of(&task);
    fit->variances = variances;
    fit->found = true;
    fit->diagnosis = (bd_level_diagnosis){.readings = (uint64_t)((double)task.count + task.repeats),
                                          .evaluations = task.evaluations,
                                          .nll = minus_log_likelihood(&task, variances),
                                          .seconds = bd_steady_seconds() - start_s};
}
