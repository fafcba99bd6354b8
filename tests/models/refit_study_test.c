/* Simulations from a known truth. Their full sizes, under BAYESD_LONG, give the figures in the manual. */
#include "math/special.h"
#include "support/densities.h"
#include "support/refit_rig.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

TestSuite(refit_study, .timeout = 850);

enum { SHORT = 30, STARTS = 8 };

/* The textbook densities, which share nothing with the kernels. */
static double slow_loss(const bd_model *model, const double *u, double x) {
    double a = exp(u[0]), b = exp(u[1]), z = (x - u[0]) / b;
    if (model == &bd_model_gev)
        return u[2] <= -1 ? NAN : u[1] + (1 + 1 / u[2]) * log1p(u[2] * z) + exp(-log1p(u[2] * z) / u[2]);
    if (model == &bd_model_gumbel)
        return u[1] + z + exp(-z);
    if (model == &bd_model_gpd)
        return u[1] <= -1 ? NAN : u[0] + (1 + 1 / u[1]) * log1p(u[1] * x / a);
    if (model == &bd_model_weibull)
        return u[1] - u[0] - (a - 1) * log(x / b) + pow(x / b, a);
    if (model == &bd_model_gamma)
        return bd_log_gamma(a) + a * u[1] - (a - 1) * log(x) + x / b;
    if (model == &bd_model_lognormal)
        return log(x * b * sqrt(2 * M_PI)) + pow((log(x) - u[0]) / b, 2) / 2;
    double df = fmin(exp(u[2]), 1e6);
    return u[1] + bd_log_gamma(df / 2) - bd_log_gamma((df + 1) / 2) + log(M_PI * df) / 2 +
           (df + 1) / 2 * log1p(z * z / df);
}

typedef struct {
    double u[BD_MAX_PARAMETERS], nll;
} vertex;

typedef struct {
    refit_case truth;
    size_t dim;
    double x[SHORT];
} record;

/* Evaluates from + share * (to - from). */
static vertex towards(const record *data, const vertex *from, const vertex *to, double share) {
    vertex point = {0};
    for (size_t i = 0; i < data->dim; i++)
        point.u[i] = from->u[i] + share * (to->u[i] - from->u[i]);
    for (size_t i = 0; i < SHORT; i++)
        point.nll += slow_loss(data->truth.model, point.u, data->x[i]);
    point.nll = isfinite(point.nll) ? point.nll : INFINITY;
    return point;
}

static int by_nll(const void *a, const void *b) {
    double left = ((const vertex *)a)->nll, right = ((const vertex *)b)->nll;
    return (left > right) - (left < right);
}

static vertex nelder_mead(const record *data, vertex start, double size) {
    size_t dim = data->dim;
    vertex simplex[BD_MAX_PARAMETERS + 1];
    for (size_t i = 0; i <= dim; i++) {
        vertex corner = start;
        corner.u[i % dim] += i < dim ? size : 0;
        simplex[i] = towards(data, &corner, &corner, 0);
    }
    for (int step = 0; step < 600; step++) {
        qsort(simplex, dim + 1, sizeof *simplex, by_nll);
        if (!(simplex[dim].nll - simplex[0].nll > 1e-7))
            break;
        vertex centre = {0}, *worst = &simplex[dim];
        for (size_t i = 0; i < dim * dim; i++)
            centre.u[i % dim] += simplex[i / dim].u[i % dim] / (double)dim;
        vertex next = towards(data, &centre, worst, -1);
        if (next.nll < simplex[0].nll || next.nll >= simplex[dim - 1].nll) {
            vertex other = towards(data, &centre, worst, next.nll < simplex[0].nll ? -2 : 0.5);
            next = other.nll < next.nll ? other : next;
        }
        if (next.nll < worst->nll)
            *worst = next;
        else
            for (size_t i = 1; i <= dim; i++)
                simplex[i] = towards(data, &simplex[0], &simplex[i], 0.5);
    }
    return simplex[0];
}

/* The best optimum that survives a restart and lies off the edge at shape -1; infinite where none does. */
static double careful_fit(const record *data, bd_random *random) {
    const bd_family *family = data->truth.model->family;
    double best = INFINITY;
    for (int starts = 0; starts < STARTS;) {
        vertex start = {0};
        for (size_t i = 0; i < data->dim; i++)
            start.u[i] = data->truth.u[i] + 0.6 * bd_random_normal(random);
        if (isinf(towards(data, &start, &start, 0).nll))
            continue;
        starts++;
        vertex found = nelder_mead(data, nelder_mead(data, start, 0.1), 0.05),
               again = nelder_mead(data, found, 0.01);
        bool on_edge =
            family->parameters[data->dim - 1].kind == BD_REAL_SHAPE && again.u[data->dim - 1] < -0.99;
        if (!on_edge && found.nll - again.nll < 1e-5)
            best = fmin(best, again.nll);
    }
    return best;
}

/* Tail shapes from -0.4 to 0.6; the other shapes over a factor of 20. */
static record simulate_record(const refit_case *usual, bd_random *random) {
    const bd_family *family = usual->model->family;
    record data = {*usual, family->count, {0}};
    for (size_t i = 0; i < family->count; i++) {
        bd_kind kind = family->parameters[i].kind;
        double width = kind == BD_REAL_SHAPE ? 1 : 3 * (kind == BD_POSITIVE_SHAPE);
        data.truth.u[i] += width * (bd_random_uniform(random) - 0.5);
    }
    for (size_t i = 0; i < SHORT; i++)
        data.x[i] = refit_simulate(&data.truth, random);
    return data;
}

/* In a random unit and, where the family allows, a million of them from 0; the nll is for a unit of 1. */
static bd_status fit_record(const record *data, bd_random *random, double *nll) {
    const bd_family *family = data->truth.model->family;
    double unit = pow(10, 15 * bd_random_uniform(random) - 6);
    double offset = family->sampling == BD_SAMPLE_POSITIVE ? 0 : 1e6 * unit * bd_random_normal(random);
    char threshold[64] = "";
    if (family->sampling == BD_SAMPLE_EXCESSES)
        snprintf(threshold, sizeof threshold, "\"threshold\": %.17e,", offset);
    model_rig rig = rig_open(data->truth.model, "{%s \"method\": \"mle\"}", threshold);
    for (size_t i = 0; i < SHORT; i++)
        refit_push(&rig, 0, offset + unit * data->x[i]);
    bd_status status = refit_fit(&rig).status;
    *nll = refit_number(&rig, "fit.nll") - SHORT * log(unit);
    rig_close(&rig);
    return status;
}

Test(refit_study, mle_finds_the_optima_of_short_records) {
    for (size_t c = 0; c < REFIT_CASES; c++) {
        bd_random random = {c};
        size_t exist = 0, found = 0, records = study_size(25, 1000);
        double shortfall = 0;
        for (size_t r = 0; r < records; r++) {
            record data = simulate_record(&refit_cases[c], &random);
            double best = careful_fit(&data, &random), nll = NAN;
            bd_status status = fit_record(&data, &random, &nll);
            exist += isfinite(best) != 0;
            found += fabs(nll - best) < 0.01;
            if (status == BD_STATUS_OK)
                shortfall = fmax(shortfall, nll - best);
        }
        cr_log_info("%s: %zu of %zu optima in %zu records; worst shortfall %.2g", refit_cases[c].model->name,
                    found, exist, records, shortfall);
        cr_expect_leq(shortfall, 0.01, "%s", refit_cases[c].model->name);
        cr_expect_geq(100 * found, 99 * exist, "%s", refit_cases[c].model->name);
        cr_expect_geq(10 * exist, 8 * records, "the reference finds too few optima to judge by");
    }
}

static double folding_error(const refit_case *truth, bool sorted) {
    size_t count = study_size(30000, 200000);
    model_rig kept = rig_open(truth->model, "{%s \"method\": \"mle\"}", truth->needs);
    model_rig whole = rig_open(truth->model, "{%s \"method\": \"mle\", \"keep\": %zu}", truth->needs, count);
    const bd_family *family = truth->model->family;
    bd_random random = {5};
    for (size_t i = 0; i < count; i++) {
        double p = bd_random_uniform(&random),
               x = family->quantile(truth->u, sorted ? ((double)i + p) / (double)count : p);
        refit_push(&kept, 0, x);
        refit_push(&whole, 0, x);
    }
    cr_assert_lt(refit_stored_size(&kept), 60000);
    refit_view got = refit_fit(&kept), want = refit_fit(&whole);
    cr_assert_eq(refit_number(&kept, "fit.n"), (double)count);
    ASSERT_NEAR(got.sd[1] / want.sd[1], 1, 0.01);
    ASSERT_NEAR(refit_number(&kept, "fit.nll"), refit_number(&whole, "fit.nll"), 2e-5 * (double)count);
    double distance = refit_distance(&kept, &whole);
    rig_close(&kept);
    rig_close(&whole);
    return distance;
}

Test(refit_study, folded_samples_still_count) {
    const refit_case hard[] = {{&bd_model_gev, "", {1e9, 0, -0.4}},
                               {&bd_model_gev, "", {0, 0, 0.9}},
                               {&bd_model_gpd, refit_cases[2].needs, {0, -0.4}},
                               {&bd_model_student_t, "", {0, 0, -0.4}},
                               {&bd_model_gamma, "", {-2.5, 0}}};
    double worst = 0;
    for (size_t c = 0; c < REFIT_CASES + sizeof hard / sizeof *hard; c++) {
        const refit_case *truth = c < REFIT_CASES ? &refit_cases[c] : &hard[c - REFIT_CASES];
        worst = fmax(worst, fmax(folding_error(truth, false), folding_error(truth, true)));
    }
    cr_log_info("folding: at worst %.2g sd from the fit to all samples", worst);
    cr_assert_lt(worst, 0.1);
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *values, size_t count) {
    qsort(values, count, sizeof *values, ascending);
    return values[count / 2];
}

static double bound_distance(const model_rig *rig, const model_rig *reference) {
    return fabs(refit_number(rig, "quantiles.0.upper") - refit_number(reference, "quantiles.0.upper")) /
           refit_number(reference, "quantiles.0.sd");
}

/* The median distance from a full refit after a tenth more samples: stepped, and left as it was. */
static void study_steps(const refit_case *truth, size_t count, const char *more) {
    enum { MOST = 200 };
    size_t runs = study_size(11, MOST);
    double stepped[MOST], stale[MOST], bound[MOST], stale_bound[MOST], passes = 0;
    for (size_t run = 0; run < runs; run++) {
        model_rig rigs[3]; /* stale, stepped, refitted */
        for (size_t r = 0; r < 3; r++) {
            bd_random random = {run};
            rigs[r] = rig_open(truth->model, "{%s %s \"quantiles\": [0.99]}", truth->needs, more);
            refit_feed(&rigs[r], truth, &random, count);
            rig_refit(&rigs[r]);
            refit_feed(&rigs[r], truth, &random, r > 0 ? count / 10 : 0);
        }
        rig_refit(&rigs[2]);
        passes = fmax(passes, refit_number(&rigs[2], "fit.evaluations"));
        stale[run] = refit_distance(&rigs[0], &rigs[2]);
        stepped[run] = refit_distance(&rigs[1], &rigs[2]);
        stale_bound[run] = bound_distance(&rigs[0], &rigs[2]);
        bound[run] = bound_distance(&rigs[1], &rigs[2]);
        for (size_t r = 0; r < 3; r++)
            rig_close(&rigs[r]);
    }
    cr_log_info("%s %s n = %zu: stepped %.3f sd, stale %.3f, upper bound %.3f; up to %.0f passes",
                truth->model->name, more, count, median(stepped, runs), median(stale, runs),
                median(bound, runs), passes);
    cr_expect_lt(median(stepped, runs), median(stale, runs) / 3, "%s", truth->model->name);
    cr_expect_lt(median(bound, runs), median(stale_bound, runs) / 2, "%s", truth->model->name);
}

Test(refit_study, steps_follow_the_refit) {
    for (size_t c = 0; c < REFIT_CASES; c++)
        study_steps(&refit_cases[c], 1000, "");
    study_steps(&refit_cases[0], 100, "");
    study_steps(&refit_cases[0], 1000, "\"window\": 1000,");
    study_steps(&refit_cases[0], 1000, "\"method\": \"mle\",");
}

/* The GEV's return level has a study of its own, with the samplers' tests. */
Test(refit_study, default_intervals_hold_the_truth) {
    double runs = (double)study_size(100, 2000), margin = 0.01 + 3 * sqrt(0.95 * 0.05 / runs);
    for (size_t c = 0; c < REFIT_CASES; c++) {
        const refit_case *truth = &refit_cases[c];
        double quantile = ((const bd_family *)truth->model->family)->quantile(truth->u, 0.99), held = 0;
        bd_random random = {c};
        for (size_t run = 0; run < (size_t)runs; run++) {
            model_rig rig = rig_open(truth->model, "{%s \"quantiles\": [0.99]}", truth->needs);
            refit_feed(&rig, truth, &random, 50);
            rig_refit(&rig);
            held += refit_number(&rig, "quantiles.0.lower") < quantile &&
                    quantile < refit_number(&rig, "quantiles.0.upper");
            rig_close(&rig);
        }
        cr_log_info("%s: the 99%% quantile is held in %.1f%%", truth->model->name, 100 * held / runs);
        cr_expect_lt(fabs(held / runs - 0.95), margin, "%s", truth->model->name);
    }
}
