/* What a fit publishes: priors, statuses, intervals, draws and plots. */
#include "math/special.h"
#include "models/refit/options.h"
#include "support/refit_rig.h"
#include "wire/document.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdio.h>

TestSuite(refit_fit, .timeout = 600);

static const refit_case *const GEV = &refit_cases[0], *const LOGNORMAL = &refit_cases[6];

static model_rig fitted(const refit_case *truth, size_t count, const char *method, const char *more) {
    model_rig rig = rig_open(truth->model, "{%s %s \"method\": \"%s\"}", truth->needs, more, method);
    cr_assert(rig.state, "%s", rig.error.message);
    refit_feed(&rig, truth, &(bd_random){1}, count);
    rig_refit(&rig);
    return rig;
}

/* Of readings offset + unit * x; a negative unit makes it the lower tail. */
static model_rig fit_in_unit(const refit_case *truth, const char *options, double offset, double unit) {
    char threshold[64] = "";
    if (truth->model == &bd_model_gpd)
        snprintf(threshold, sizeof threshold, "\"threshold\": %.17e,", offset);
    model_rig rig = rig_open(truth->model, "{%s %s %s, \"quantiles\": [%g]}", threshold,
                             unit < 0 ? "\"tail\": \"lower\"," : "", options, unit < 0 ? 0.02 : 0.98);
    bd_random random = {2};
    for (int i = 0; i < 120; i++)
        refit_push(&rig, 0, offset + unit * refit_simulate(truth, &random));
    cr_assert_eq(refit_fit(&rig).status, BD_STATUS_OK, "%s %s", truth->model->name, options);
    return rig;
}

static void check_invariance(const refit_case *truth, const char *options, double offset, double unit) {
    const bd_family *family = truth->model->family;
    model_rig plain = fit_in_unit(truth, options, 0, 1), moved = fit_in_unit(truth, options, offset, unit);
    refit_view want = refit_look(&plain), got = refit_look(&moved);
    double factors[BD_MAX_PARAMETERS] = {0};
    for (size_t i = 0; i < family->count; i++) {
        bd_kind kind = family->parameters[i].kind;
        double shift = kind == BD_LOCATION ? offset : 0, scale = kind == BD_SCALE ? fabs(unit) : 1;
        double factor = factors[i] = kind == BD_LOCATION ? unit : scale;
        ASSERT_NEAR((got.mean[i] - shift) / factor, want.mean[i], 2e-3 * want.sd[i]);
        ASSERT_NEAR(((factor < 0 ? got.lower : got.upper)[i] - shift) / factor, want.upper[i],
                    0.01 * want.sd[i]);
        ASSERT_NEAR(got.sd[i] / fabs(factor), want.sd[i], 2e-3 * want.sd[i]);
    }
    ASSERT_NEAR(refit_number(&moved, "cov.0.1") / (factors[0] * factors[1]), refit_number(&plain, "cov.0.1"),
                2e-3 * want.sd[0] * want.sd[1]);
    ASSERT_NEAR((refit_number(&moved, unit < 0 ? "quantiles.0.lower" : "quantiles.0.upper") - offset) / unit,
                refit_number(&plain, "quantiles.0.upper"), 0.01 * refit_number(&plain, "quantiles.0.sd"));
    ASSERT_NEAR(refit_number(&moved, "fit.nll") - 120 * log(fabs(unit)), refit_number(&plain, "fit.nll"),
                1e-3);
    rig_close(&plain);
    rig_close(&moved);
}

Test(refit_fit, no_answer_depends_on_the_unit_the_offset_or_the_sign) {
    const char *options[] = {"\"method\": \"mle\"", "\"method\": \"map\"", "\"method\": \"laplace\"",
                             "\"method\": \"svi\"", "\"prior\": \"empirical\""};
    for (size_t c = 0; c < REFIT_CASES; c++) {
        bd_sampling sampling = ((const bd_family *)refit_cases[c].model->family)->sampling;
        double offset = sampling == BD_SAMPLE_POSITIVE ? 0 : 1e8;
        for (size_t o = 0; o < sizeof options / sizeof *options; o++) {
            check_invariance(&refit_cases[c], options[o], offset * 1e-30, 1e-30);
            check_invariance(&refit_cases[c], options[o], -offset * 1e50, 1e50);
            if (sampling == BD_SAMPLE_MAXIMA || sampling == BD_SAMPLE_EXCESSES)
                check_invariance(&refit_cases[c], options[o], 40, -3);
        }
    }
}

/* A fit pads its samples to whole vectors. The normal distribution of their logs gives the answer. */
Test(refit_fit, padding_counts_for_nothing_at_any_length) {
    for (size_t count = 5; count <= 24; count++) {
        double n = (double)count, sum = 0, squares = 0;
        bd_random random = {1};
        for (size_t i = 0; i < count; i++) {
            double y = log(refit_simulate(LOGNORMAL, &random));
            sum += y;
            squares += y * y;
        }
        double mean = sum / n, sd = sqrt(squares / n - mean * mean);
        model_rig rig = fitted(LOGNORMAL, count, "mle", "");
        ASSERT_NEAR(refit_number(&rig, "fit.n"), n, 0);
        ASSERT_NEAR(refit_number(&rig, "fit.nll"), n * (log(sd * sqrt(2 * M_PI)) + 0.5 + mean), 1e-6);
        rig_close(&rig);
    }
}

/* With a flat prior on both logs, the log of the lognormal's median is Student's t. */
Test(refit_fit, the_lognormal_matches_its_closed_forms) {
    const double n = 20;
    double sum = 0, squares = 0;
    bd_random random = {1};
    for (int i = 0; i < n; i++) {
        double y = log(refit_simulate(LOGNORMAL, &random));
        sum += y;
        squares += y * y;
    }
    double mean = sum / n, rss = squares - sum * mean, sd = sqrt(rss / n), error = sqrt(rss / (n - 1) / n);
    model_rig rig = fitted(LOGNORMAL, (size_t)n, "mle", "\"quantiles\": 0.5,");
    refit_view view = refit_look(&rig);
    ASSERT_NEAR(view.mean[0], exp(mean), 1e-6);
    ASSERT_NEAR(view.mean[1], sd, 1e-6);
    ASSERT_NEAR(view.sd[0], exp(mean) * sd / sqrt(n), 1e-4);
    ASSERT_NEAR(refit_number(&rig, "fit.nll"), n * (log(sd * sqrt(2 * M_PI)) + 0.5 + mean), 1e-6);
    ASSERT_NEAR(log(refit_number(&rig, "quantiles.0.upper")), mean + sd * sqrt(expm1(3.841459 / n)), 1e-4);
    rig_close(&rig);
    for (bd_method method = BD_LAPLACE; method <= BD_MCMC; method++) {
        rig = fitted(LOGNORMAL, (size_t)n, bd_method_names[method], "");
        ASSERT_NEAR((log(refit_look(&rig).upper[0]) - mean) / error, bd_student_quantile(0.975, n - 1), 0.2);
        double probability = rig.model->cdf(rig.options, rig.state, 0, 0, exp(mean - 1.5 * error));
        ASSERT_NEAR(probability, bd_student_cdf(-1.5, n - 1), 0.015);
        rig_close(&rig);
    }
}

static double minus_log_posterior(const double *theta, const double *x, size_t count,
                                  const double (*prior)[2]) {
    double u[] = {theta[0], log(theta[1]), theta[2]}, cost = u[1];
    for (size_t i = 0; i < 3; i++)
        cost += pow((u[i] - prior[i][0]) / prior[i][1], 2) / 2;
    for (size_t i = 0; i < count; i++)
        cost += bd_family_loss_at(bd_model_gev.family, u, x[i], BD_VALUE).value;
    return cost;
}

/* The estimate must be where that posterior, in the parameters as listed, has no slope. */
static void check_map(const char *spec, const double *x, size_t count, const double (*prior)[2]) {
    model_rig rig = rig_open(&bd_model_gev, "{\"method\": \"map\", \"prior\": %s}", spec);
    for (size_t i = 0; i < count; i++)
        refit_push(&rig, 0, x[i]);
    refit_view view = refit_fit(&rig);
    for (size_t i = 0; i < 3; i++) {
        refit_view above = view, below = view;
        above.mean[i] += 1e-4 * view.sd[i];
        below.mean[i] -= 1e-4 * view.sd[i];
        ASSERT_NEAR(minus_log_posterior(above.mean, x, count, prior),
                    minus_log_posterior(below.mean, x, count, prior), 2e-7);
    }
    rig_close(&rig);
}

Test(refit_fit, map_is_the_mode_under_each_kind_of_prior) {
    enum { N = 90 };
    double x[N], mean = 0, squares = 0, b1 = 0, b2 = 0;
    for (int i = 0; i < N; i++) {
        x[i] = 100 + 7 * ((const bd_family *)bd_model_gev.family)->quantile(GEV->u, (i + 0.4) / N);
        mean += x[i] / N;
        squares += x[i] * x[i];
        b1 += x[i] * i / (N - 1) / N;
        b2 += x[i] * i * (i - 1) / (N - 1) / (N - 2) / N;
    }
    double sd = sqrt((squares - N * mean * mean) / (N - 1)),
           c = (2 * b1 - mean) / (3 * b2 - mean) - log(2) / log(3);
    check_map("\"weak\"", x, N, (const double[][2]){{0, INFINITY}, {0, INFINITY}, {0, 0.3}});
    check_map("\"empirical\"", x, N,
              (const double[][2]){{mean, sd}, {log(sd / 2), 0.25}, {-7.859 * c - 2.9554 * c * c, 0.1}});
    check_map("{\"loc\": {\"mean\": 99, \"sd\": 2}, \"scale\": {\"median\": 5, \"log_sd\": 0.1}}", x, N,
              (const double[][2]){{99, 2}, {log(5), 0.1}, {0, 0.3}});
}

Test(refit_fit, a_full_prior_answers_from_the_first_sample_in_the_readings_own_sign) {
    model_rig rig =
        rig_open(&bd_model_gumbel, "{\"tail\": \"lower\", \"prior\": {\"loc\": {\"mean\": -20, \"sd\": 0.1},"
                                   "\"scale\": {\"median\": 5, \"log_sd\": 0.1}}}");
    refit_push(&rig, 0, -21);
    refit_view view = refit_fit(&rig);
    cr_assert_eq(view.status, BD_STATUS_OK);
    ASSERT_NEAR(view.mean[0], -20, 0.01);
    ASSERT_NEAR(view.sd[0], 0.1, 0.005);
    cr_assert_lt(refit_number(&rig, "return_levels.1.value"), -40);
    ASSERT_NEAR(rig.model->cdf(rig.options, rig.state, 0, 0, view.lower[0]), 0.025, 1e-9);
    rig_close(&rig);
}

static void assert_unknown(model_rig *rig, bd_status status) {
    refit_view view = refit_fit(rig);
    cr_assert_eq(view.status, status, "status %d", view.status);
    cr_assert(isnan(view.mean[0]) && isinf(view.sd[0]) && isnan(view.lower[0]));
    cr_assert(isnan(rig->model->cdf(rig->options, rig->state, 0, 0, 1)));
    double row[BD_MAX_PARAMETERS];
    cr_assert_not(rig->model->draw(rig->options, rig->state, 0, &(bd_random){1}, 1, row, NULL, &rig->error));
}

Test(refit_fit, too_few_or_equal_samples_are_warming) {
    for (size_t c = 0; c < REFIT_CASES; c++) {
        model_rig rig = rig_open(refit_cases[c].model, "{%s \"keep\": 10}", refit_cases[c].needs);
        assert_unknown(&rig, BD_STATUS_WARMING);
        for (int i = 0; i < 300; i++) {
            refit_push(&rig, 0, 0.1);
            if (i % 100 == 2)
                assert_unknown(&rig, BD_STATUS_WARMING);
        }
        rig_close(&rig);
    }
}

Test(refit_fit, an_sd_that_a_few_draws_decide_is_not_published) {
    const refit_case wide = {&bd_model_lognormal, "", {0, 1}};
    model_rig rig = fitted(&wide, 5, "laplace", "");
    assert_unknown(&rig, BD_STATUS_WARMING);
    rig_close(&rig);
    rig = fitted(&wide, 30, "laplace", "\"quantiles\": [0.5, 0.9999999],");
    cr_assert_eq(refit_look(&rig).status, BD_STATUS_OK);
    cr_assert(isfinite(refit_number(&rig, "quantiles.0.sd") + refit_number(&rig, "quantiles.1.upper")));
    cr_assert_not(isfinite(refit_number(&rig, "quantiles.1.sd")));
    rig_close(&rig);
}

Test(refit_fit, irregular_likelihoods_say_so) {
    model_rig rig = rig_open(&bd_model_gev, "{\"method\": \"mle\"}");
    for (int i = 0; i < 20; i++)
        refit_push(&rig, 0, i < 12 ? 5 : i * i);
    assert_unknown(&rig, BD_STATUS_NO_OPTIMUM);
    rig_close(&rig);

    rig = fitted(&(refit_case){&bd_model_gev, "", {0, 0, -1.5}}, 100, "mle", "");
    assert_unknown(&rig, BD_STATUS_NO_OPTIMUM);
    rig_close(&rig);

    rig = fitted(&(refit_case){&bd_model_gev, "", {0, 0, -0.7}}, 300, "mle", "");
    refit_view view = refit_look(&rig);
    cr_assert_eq(view.status, BD_STATUS_NONREGULAR);
    ASSERT_NEAR(view.mean[2], -0.7, 0.1);
    ASSERT_NEAR(refit_number(&rig, "return_levels.1.value"), 1.37, 0.1);
    cr_assert(isinf(view.sd[2]) && isnan(view.upper[2]) &&
              isnan(refit_number(&rig, "return_levels.1.upper")));
    rig_close(&rig);
}

Test(refit_fit, chains_are_not_run_where_ties_leave_no_posterior) {
    model_rig rig = rig_open(&bd_model_gev, "{\"method\": \"mcmc\"}");
    bd_random random = {1};
    for (int i = 0; i < 200; i++)
        refit_push(&rig, 0, fmax(refit_simulate(GEV, &random), 0.3));
    assert_unknown(&rig, BD_STATUS_NO_OPTIMUM);
    cr_assert_lt(refit_number(&rig, "fit.evaluations"), 5000);
    rig_close(&rig);
}

Test(refit_fit, a_vague_df_keeps_its_long_tail_with_many_samples) {
    const refit_case truth = {&bd_model_student_t, "", {0, 0, 5}};
    model_rig rig = fitted(&truth, 1000, "laplace", ""), chains = fitted(&truth, 1000, "mcmc", "");
    cr_assert_lt(refit_distance(&rig, &chains), 0.1);
    ASSERT_NEAR(refit_look(&rig).sd[2] / refit_look(&chains).sd[2], 1, 0.1);
    rig_close(&rig);
    rig_close(&chains);
}

Test(refit_fit, light_tails_reach_the_normal_limit_and_heavy_ones_leave_it) {
    model_rig rig = rig_open(&bd_model_student_t, "{\"method\": \"mle\"}");
    for (int i = 0; i < 1001; i++)
        refit_push(&rig, 0, i);
    for (int fits = 0; fits < 2; fits++) {
        refit_view view = refit_fit(&rig);
        cr_assert_eq(view.status, BD_STATUS_NORMAL_LIMIT);
        ASSERT_NEAR(view.mean[1], sqrt(83500), 1e-3);
        ASSERT_NEAR(view.sd[0], sqrt(83500 / 1001.0), 1e-3);
        cr_assert(isinf(view.mean[2]) && isinf(view.sd[2]));
    }
    cr_assert_leq(refit_number(&rig, "fit.evaluations"), 5);
    for (int i = 0; i < 20; i++)
        refit_push(&rig, 0, i % 2 ? 3000 : -2000);
    cr_assert_eq(refit_fit(&rig).status, BD_STATUS_OK);
    rig_close(&rig);
}

/* Minus the log-likelihood of Student's t, from the textbook. */
static double student_nll(const double *values, size_t count, double loc, double scale, double df) {
    double nll = 0;
    for (size_t i = 0; i < count; i++)
        nll += lgamma(df / 2) - lgamma((df + 1) / 2) + log(scale * sqrt(M_PI * df)) +
               (df + 1) / 2 * log1p(pow((values[i] - loc) / scale, 2) / df);
    return nll;
}

/* Readings around 10, and a third around 1000: either mixed in, or all first and fitted on the way. */
static void check_majority_is_found(const char *method, bool moves) {
    enum { COUNT = 900 };
    model_rig rig = rig_open(&bd_model_student_t, "{\"method\": \"%s\"}", method);
    bd_random random = {8};
    double values[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        bool stray = moves ? i < COUNT / 3 : bd_random_uniform(&random) < 1.0 / 3;
        values[i] = (stray ? 1000 : 10) + bd_random_normal(&random);
        refit_push(&rig, 0, values[i]);
        if (moves && i % 30 == 0)
            rig_refit(&rig);
    }
    refit_view view = refit_fit(&rig);
    cr_assert_eq(view.status, BD_STATUS_OK, "%s", method);
    ASSERT_NEAR(view.mean[0], 10, 0.2);
    cr_assert_lt(refit_number(&rig, "fit.nll"), student_nll(values, COUNT, 10, 1, 0.3));
    rig_close(&rig);
}

Test(refit_fit, student_t_finds_the_majority_beside_a_third_of_outliers) {
    const char *const methods[] = {"mle", "laplace", "mcmc"};
    for (size_t i = 0; i < 3; i++) {
        check_majority_is_found(methods[i], false);
        check_majority_is_found(methods[i], true);
    }
}

Test(refit_fit, student_t_finds_a_narrow_majority_in_any_order) {
    enum { COUNT = 1000, STRAYS = 470 };
    for (uint64_t seed = 0; seed < 40; seed++) {
        model_rig rig = rig_open(&bd_model_student_t, "{\"method\": \"mle\"}");
        bd_random random = {seed};
        double values[COUNT], strays_left = STRAYS;
        for (size_t i = 0; i < COUNT; i++) {
            bool stray = bd_random_uniform(&random) * (double)(COUNT - i) < strays_left;
            strays_left -= stray;
            values[i] = (stray ? 1000 : 10) + bd_random_normal(&random);
            refit_push(&rig, 0, values[i]);
        }
        refit_view view = refit_fit(&rig);
        cr_assert_eq(view.status, BD_STATUS_OK);
        ASSERT_NEAR(view.mean[0], 10, 0.3);
        cr_assert_lt(refit_number(&rig, "fit.nll"), student_nll(values, COUNT, 10, 1, 0.2));
        rig_close(&rig);
    }
}

/* Readings around 20, rounded to whole numbers, with a share of them replaced by a sensor's error code. */
static refit_view fit_rounded(const char *method, size_t count, double sd, double failing) {
    model_rig rig = rig_open(&bd_model_student_t, "{\"method\": \"%s\"}", method);
    bd_random random = {9};
    for (size_t i = 0; i < count; i++)
        refit_push(&rig, 0,
                   bd_random_uniform(&random) < failing ? -9999 : round(20 + sd * bd_random_normal(&random)));
    refit_view view = refit_fit(&rig);
    rig_close(&rig);
    return view;
}

Test(refit_fit, student_t_does_not_average_rounded_readings_with_error_codes) {
    const char *const methods[] = {"mle", "map", "laplace", "svi", "mcmc"};
    for (size_t i = 0; i < 5; i++) {
        for (size_t count = 300; count <= 9000; count *= 30) {
            cr_assert_eq(fit_rounded(methods[i], count, 1, 0.35).status, BD_STATUS_NO_OPTIMUM);
            cr_assert_eq(fit_rounded(methods[i], count, 0.3, 0.35).status, BD_STATUS_NO_OPTIMUM);
        }
    }
}

Test(refit_fit, student_t_keeps_its_fit_of_rounded_readings_that_are_mostly_tied) {
    for (size_t count = 300; count <= 9000; count *= 30)
        ASSERT_NEAR(fit_rounded("mle", count, 0.7, 0).mean[0], 20, 0.15);
}

Test(refit_fit, a_likelihood_that_only_levels_off_is_the_normal_limit) {
    for (uint64_t seed = 0; seed < 3000; seed++) {
        model_rig rig = rig_open(&bd_model_student_t, "{\"method\": \"mle\"}");
        bd_random random = {seed};
        for (int i = 0; i < 120; i++)
            refit_push(&rig, 0, bd_random_normal(&random));
        refit_view view = refit_fit(&rig);
        cr_assert(view.status == BD_STATUS_NORMAL_LIMIT ||
                      (view.status == BD_STATUS_OK && view.sd[2] < 900 * view.mean[2]),
                  "seed %d: df %g +- %g", (int)seed, view.mean[2], view.sd[2]);
        rig_close(&rig);
    }
}

Test(refit_fit, wild_readings_give_a_fit_or_a_status_and_never_a_false_ok) {
    const double wild[] = {1e100, -1e100, 1e12, -1e4, 1e-300, 5e-324};
    for (size_t c = 0; c < REFIT_CASES; c++) {
        for (size_t w = 0; w < sizeof wild / sizeof *wild; w++) {
            model_rig rig = fitted(&refit_cases[c], 200, w % 2 ? "mle" : "laplace", "\"keep\": 50,");
            rig_observe(&rig, (bd_reading){.value = wild[w]});
            refit_feed(&rig, &refit_cases[c], &(bd_random){3}, 200);
            for (int fits = 0; fits < 2; fits++, rig_refit(&rig)) {
                refit_view view = refit_look(&rig);
                cr_assert(view.status != BD_STATUS_OK ||
                              (isfinite(view.mean[0] + view.mean[1] + view.sd[1]) && view.sd[0] > 0),
                          "%s after %g", refit_cases[c].model->name, wild[w]);
                rig_reload(&rig);
            }
            rig_close(&rig);
        }
    }
}

Test(refit_fit, fits_take_few_passes) {
    for (size_t c = 0; c < REFIT_CASES; c++) {
        for (bd_method method = BD_MLE; method <= BD_LAPLACE; method++) {
            model_rig rig = fitted(&refit_cases[c], 1000, bd_method_names[method], "");
            bd_random random = {4};
            for (int refits = 0; refits < 4; refits++) {
                refit_feed(&rig, &refit_cases[c], &random, 50);
                rig_refit(&rig);
                cr_expect_leq(refit_number(&rig, "fit.evaluations"), 5, "%s", rig.model->name);
            }
            rig_close(&rig);
        }
    }
    model_rig rig = fitted(GEV, 20000, "mle", "\"keep\": 20000, \"return_periods\": [],");
    cr_expect_leq(refit_number(&rig, "fit.evaluations"), 5);
    rig_close(&rig);
}

Test(refit_fit, seeded_methods_ignore_when_earlier_fits_ran) {
    for (bd_method method = BD_SVI; method <= BD_MCMC; method++) {
        model_rig once = fitted(GEV, 600, bd_method_names[method], "\"keep\": 100, \"seed\": 7,");
        model_rig often = fitted(GEV, 0, bd_method_names[method], "\"keep\": 100, \"seed\": 7,");
        model_rig other = fitted(GEV, 600, bd_method_names[method], "\"keep\": 100, \"seed\": 8,");
        bd_random random = {1};
        for (int fits = 0; fits < 3; fits++, rig_refit(&often))
            refit_feed(&often, GEV, &random, 200);
        cr_assert_eq(refit_distance(&often, &once), 0);
        cr_assert(refit_distance(&other, &once) > 0 && refit_distance(&other, &once) < 0.15);
        rig_close(&once);
        rig_close(&often);
        rig_close(&other);
    }
}

Test(refit_fit, samples_that_come_during_a_fit_are_stepped_onto_it) {
    model_rig during = fitted(GEV, 1000, "mle", ""), after = fitted(GEV, 1000, "mle", "");
    const bd_refitter *refitter = during.model->refitter;
    void *fit = refitter->begin(during.options, during.state);
    refit_feed(&during, GEV, &(bd_random){5}, 100);
    refitter->run(fit, NULL);
    cr_assert(refitter->finish(during.options, during.state, fit) & BD_EFFECT_REFIT);
    refitter->release(fit);
    refit_feed(&after, GEV, &(bd_random){5}, 100);
    cr_assert_lt(refit_distance(&during, &after), 1e-3);
    cr_assert_eq(refit_number(&during, "fit.n"), 1000);
    rig_close(&during);
    rig_close(&after);
}

Test(refit_fit, a_sample_beyond_the_support_calls_for_a_fit_at_once) {
    model_rig rig = fitted(&(refit_case){&bd_model_gev, "", {0, 0, -0.3}}, 500, "laplace", "");
    refit_push(&rig, 0, 0.5);
    cr_assert_eq(rig.outcome.effects, BD_EFFECT_REFIT);
    refit_push(&rig, 0, 10);
    cr_assert(rig.outcome.effects & BD_EFFECT_REFIT_NOW);
    cr_assert_gt(rig.outcome.score, 7);
    cr_assert_eq(refit_fit(&rig).status, BD_STATUS_OK);
    rig_close(&rig);
}

Test(refit_fit, scores_are_standard_normal_where_the_model_is_true) {
    for (size_t c = 0; c < REFIT_CASES; c++) {
        model_rig rig = fitted(&refit_cases[c], 4000, "laplace", "");
        bd_random random = {6};
        double sum = 0, inside = 0;
        for (int i = 0; i < 4000; i++) {
            refit_feed(&rig, &refit_cases[c], &random, 1);
            sum += rig.outcome.score;
            inside += fabs(rig.outcome.score) < 1.96;
        }
        ASSERT_NEAR(sum / 4000, 0, 0.06);
        ASSERT_NEAR(inside / 4000, 0.95, 0.014);
        refit_feed(&rig, &refit_cases[c], &random, 2);
        cr_assert(isnan(rig.outcome.score) && !isnan(rig.outcome.z),
                  "a fit that is far behind judges nothing");
        rig_close(&rig);
    }
}

Test(refit_fit, z_counts_predictive_standard_deviations) {
    model_rig rig = rig_open(&bd_model_gumbel, "{\"tail\": \"lower\", \"method\": \"mle\"}");
    bd_random random = {1};
    for (int i = 0; i < 2000; i++)
        refit_push(&rig, 0, 50 - 3 * refit_simulate(GEV, &random));
    cr_assert(isnan(rig.outcome.z), "nothing is predicted before a fit");
    refit_view view = refit_fit(&rig);
    refit_push(&rig, 0, 10);
    double mean = view.mean[0] - 0.5772157 * view.mean[1], sd = 1.2825498 * view.mean[1];
    ASSERT_NEAR(rig.outcome.z, (10 - mean) / sd, 0.01);
    rig_close(&rig);

    rig = fitted(&(refit_case){&bd_model_gev, "", {0, 0, 0.8}}, 500, "laplace", "");
    refit_push(&rig, 0, 1);
    cr_assert(isnan(rig.outcome.z) && !isnan(rig.outcome.score), "such a tail has no sd");
    rig_close(&rig);
}

Test(refit_fit, a_search_that_runs_off_stops_early) {
    const bd_model *models[] = {&bd_model_gev, &bd_model_student_t};
    for (size_t m = 0; m < 2; m++) {
        model_rig rig = rig_open(models[m], "{\"method\": \"mle\"}");
        for (int i = 0; i < 200; i++) /* most at a sharp upper limit */
            refit_push(&rig, 0, i % 4 ? 0 : -i);
        assert_unknown(&rig, BD_STATUS_NO_OPTIMUM);
        cr_expect_lt(refit_number(&rig, "fit.evaluations"), 700, "%s", models[m]->name);
        rig_close(&rig);
    }
}

Test(refit_fit, chains_give_a_posterior_despite_a_stray_reading) {
    for (uint64_t seed = 0; seed < 4; seed++) {
        model_rig rig = rig_open(&bd_model_gev, "{\"method\": \"mcmc\"}");
        refit_feed(&rig, GEV, &(bd_random){seed}, 200);
        refit_push(&rig, 0, -9999);
        cr_assert_eq(refit_fit(&rig).status, BD_STATUS_OK);
        rig_close(&rig);
    }
}

static void check_draws(const refit_case *truth, size_t samples, bd_method method) {
    enum { COUNT = 3001 };
    static double draws[COUNT * BD_MAX_PARAMETERS];
    model_rig rig = fitted(truth, samples, bd_method_names[method], "");
    refit_view view = refit_look(&rig);
    cr_assert(rig.model->draw(rig.options, rig.state, 0, &(bd_random){7}, COUNT, draws, NULL, &rig.error),
              "%s", rig.error.message);
    size_t dim = rig.model->components(rig.options);
    for (size_t i = 0; i < dim; i++) {
        double mean = 0, inside = 0;
        for (size_t k = 0; k < COUNT; k++) {
            mean += draws[k * dim + i] / COUNT;
            inside += draws[k * dim + i] > view.lower[i] && draws[k * dim + i] < view.upper[i];
        }
        ASSERT_NEAR(mean, view.mean[i], 0.25 * view.sd[i]);
        ASSERT_NEAR(inside / COUNT, 0.95, 0.025);
    }
    rig_close(&rig);
}

Test(refit_fit, draws_agree_with_the_summary_for_every_family_and_method) {
    for (bd_method method = BD_MLE; method <= BD_MCMC; method++) {
        for (size_t c = 0; c < REFIT_CASES; c++)
            check_draws(&refit_cases[c], 150, method);
        check_draws(GEV, 600, method);
    }
}

static double plotted(const bd_document *plot, const char *chart, const char *column, size_t index) {
    return bd_object_number(bd_object_at(bd_object_get(bd_object_get(&plot->root, chart), column), index));
}

static void check_plot(const refit_case *truth, size_t samples, const char *method) {
    model_rig rig = fitted(truth, samples, method, "");
    const bd_family *family = truth->model->family;
    bd_writer reply = {0};
    bd_put_map(&reply, NULL);
    rig.model->plot(rig.options, rig.state, &reply, NULL);
    bd_put_end(&reply);
    bd_document plot = {0};
    cr_assert(bd_document_parse(&plot, reply.bytes.data, reply.bytes.size, &rig.error));
    size_t count = bd_object_length(bd_object_get(bd_object_get(&plot.root, "qq"), "model"));
    cr_assert(samples > 500 ? count > 100 && count <= 500 : count == samples, "%zu points", count);
    ASSERT_NEAR(plotted(&plot, "qq", "model", count / 2), plotted(&plot, "qq", "observed", count / 2), 0.2);
    bool extreme = family->sampling == BD_SAMPLE_MAXIMA || family->sampling == BD_SAMPLE_EXCESSES;
    cr_assert_eq(bd_object_get(&plot.root, "return_curve") != NULL, extreme);
    for (size_t i = 0; extreme && i < 24; i++) {
        double value = plotted(&plot, "return_curve", "value", i),
               width = plotted(&plot, "return_curve", "upper", i) - value;
        cr_assert(width > 0 && plotted(&plot, "return_curve", "lower", i) < value);
        ASSERT_NEAR(value, family->quantile(truth->u, 1 - 1 / plotted(&plot, "return_curve", "period", i)),
                    2 * width);
        ASSERT_NEAR(plotted(&plot, "observed", "period", count - 1), (double)samples + 1, 1e-3);
    }
    bd_document_free(&plot);
    bd_writer_free(&reply);
    rig_close(&rig);
}

Test(refit_fit, plots_show_the_samples_against_the_fit) {
    for (size_t c = 0; c < REFIT_CASES; c++) {
        check_plot(&refit_cases[c], 200, "mle");
        check_plot(&refit_cases[c], 10000, "laplace");
    }
}
