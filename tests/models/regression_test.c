#include "support/closed_rig.h"

TestSuite(regression, .timeout = 300);

enum { FEATURES = 3, TERMS = FEATURES + 1 };

/* The slow way: normal equations, solved by Gauss-Jordan elimination in extended precision. */
typedef struct {
    long double gram[TERMS][TERMS], moment[TERMS], squares;
    long double cov[TERMS][TERMS], mean[TERMS];
} reference;

static void reference_add(reference *slow, const double *row, double value, double weight) {
    slow->squares += (long double)weight * value * value;
    for (int i = 0; i < TERMS; i++) {
        slow->moment[i] += (long double)weight * row[i] * value;
        for (int j = 0; j < TERMS; j++)
            slow->gram[i][j] += (long double)weight * row[i] * row[j];
    }
}

static void reference_solve(reference *slow) {
    memcpy(slow->cov, slow->gram, sizeof slow->cov);
    for (int k = 0; k < TERMS; k++) {
        long double pivot = slow->cov[k][k];
        slow->cov[k][k] = 1;
        for (int j = 0; j < TERMS; j++)
            slow->cov[k][j] /= pivot;
        for (int i = 0; i < TERMS; i++) {
            long double times = i == k ? 0 : slow->cov[i][k];
            slow->cov[i][k] -= times;
            for (int j = 0; j < TERMS; j++)
                slow->cov[i][j] -= times * slow->cov[k][j];
        }
    }
    for (int i = 0; i < TERMS; i++) {
        slow->mean[i] = 0;
        for (int j = 0; j < TERMS; j++)
            slow->mean[i] += slow->cov[i][j] * slow->moment[j];
    }
}

static bd_prediction reference_predict(const reference *slow, const double *row) {
    long double mean = 0, var = 0;
    for (int i = 0; i < TERMS; i++) {
        mean += row[i] * slow->mean[i];
        for (int j = 0; j < TERMS; j++)
            var += row[i] * slow->cov[i][j] * row[j];
    }
    return (bd_prediction){.mean = (double)mean, .var = (double)var};
}

static void check_against(const model_rig *rig, reference *slow, double scale) {
    reference_solve(slow);
    closed_summary summary = closed_now(rig);
    cr_assert_eq(summary.status, BD_STATUS_OK);
    for (int i = 0; i < TERMS; i++) {
        ASSERT_CLOSE(summary.mean[i], slow->mean[i], 1e-10);
        ASSERT_CLOSE(summary.var[i], slow->cov[i][i] * scale, 1e-10);
        for (int j = 0; j < TERMS; j++)
            ASSERT_CLOSE(closed_reported(rig, text_of("cov.%d.%d", i, j)), slow->cov[i][j] * scale, 1e-9);
    }
}

/* Fills a row of regressors for the rig's model, and returns a reading of the truth 1, 2, 3, 4. */
static bd_reading simulate(const model_rig *rig, bd_random *random, double *row) {
    bool powers = rig->model == &bd_model_polynomial;
    bd_reading reading = {.t = 1 + bd_random_normal(random), .x = row + 1, .features = FEATURES};
    reading.given = powers ? BD_KEY_T : BD_KEY_X;
    reading.value = bd_random_normal(random);
    for (int i = 0; i < TERMS; i++) {
        row[i] = powers || i == 0 ? pow(reading.t, i) : i + bd_random_normal(random);
        reading.value += (i + 1) * row[i];
    }
    return reading;
}

static model_rig open_either(int which, const char *options) {
    char spec[256];
    snprintf(spec, sizeof spec, "{'%s': 3%s}", which ? "degree" : "features", options);
    return closed_open(which ? &bd_model_polynomial : &bd_model_linear, spec);
}

#define PRIOR ", 'prior': {'mean': [0, 1, 2, 3], 'var': 0.5}"

static reference reference_prior(void) {
    reference slow = {0};
    for (int i = 0; i < TERMS; i++) {
        slow.gram[i][i] = 2;
        slow.moment[i] = 2 * i;
    }
    return slow;
}

Test(regression, a_prior_and_given_noise_match_the_normal_equations_at_every_reading) {
    for (int which = 0; which < 2; which++) {
        model_rig rig = open_either(which, PRIOR);
        reference slow = reference_prior();
        bd_random random = {1};
        for (int i = 0; i < 150; i++) {
            double row[TERMS];
            bd_reading reading = simulate(&rig, &random, row);
            reference_solve(&slow);
            bd_prediction expected = reference_predict(&slow, row);
            ASSERT_CLOSE(closed_predict(&rig, reading).mean, expected.mean, 1e-10);
            ASSERT_CLOSE(closed_predict(&rig, reading).var, expected.var, 1e-10);
            reading.given |= BD_KEY_VAR;
            reading.var = i == 100 ? 1e-6 : 1 + i % 3;
            closed_take(&rig, reading);
            ASSERT_CLOSE(rig.outcome.z, (reading.value - expected.mean) / sqrt(expected.var + reading.var),
                         1e-8);
            reference_add(&slow, row, reading.value, 1 / reading.var);
        }
        check_against(&rig, &slow, 1);
        rig_close(&rig);
    }
}

Test(regression, learned_noise_gives_students_t) {
    enum { COUNT = 90, FREEDOM = COUNT - TERMS };
    for (int which = 0; which < 2; which++) {
        model_rig rig = open_either(which, "");
        reference slow = {0};
        bd_random random = {2};
        for (int i = 0; i < COUNT; i++) {
            cr_assert_eq(closed_now(&rig).status, i < TERMS + 3 ? BD_STATUS_WARMING : BD_STATUS_OK);
            cr_assert_eq(isnan(closed_now(&rig).mean[0]), i < TERMS);
            double row[TERMS];
            bd_reading reading = simulate(&rig, &random, row);
            closed_take(&rig, reading);
            reference_add(&slow, row, reading.value, 1);
        }
        reference_solve(&slow);
        for (int i = 0; i < TERMS; i++)
            slow.squares -= slow.mean[i] * slow.moment[i];
        ASSERT_CLOSE(closed_reported(&rig, "noise_var"), slow.squares / FREEDOM, 1e-10);
        check_against(&rig, &slow, (double)slow.squares / (FREEDOM - 2));
        rig_close(&rig);
    }
}

Test(regression, z_counts_the_prior_under_learned_noise_and_under_a_half_life) {
    const char *const specs[] = {PRIOR, PRIOR ", 'noise_var': 2, 'half_life': 30"};
    for (int which = 0; which < 4; which++) {
        model_rig rig = open_either(which % 2, specs[which / 2]);
        bd_random random = {6};
        for (int i = 0; i < 40; i++) {
            double row[TERMS];
            bd_reading reading = simulate(&rig, &random, row);
            bd_prediction expected = closed_predict(&rig, reading);
            closed_take(&rig, reading);
            if (isinf(expected.reading_var))
                cr_assert(which < 2 && i < TERMS + 3 && isnan(rig.outcome.z));
            else
                ASSERT_CLOSE(rig.outcome.z, (reading.value - expected.mean) / sqrt(expected.reading_var),
                             1e-8);
        }
        rig_close(&rig);
    }
}

Test(regression, an_exact_fit_has_its_coefficients_but_no_noise_to_learn) {
    const char *const specs[] = {"{'degree': 1}", "{'degree': 1, 'prior': {'mean': 0, 'var': 100}}"};
    for (size_t which = 0; which < 2; which++) {
        model_rig rig = closed_open(&bd_model_polynomial, specs[which]);
        for (int i = 0; i < 1000; i++) {
            closed_take(&rig, (bd_reading){.given = BD_KEY_T, .t = i, .value = 0.3 + 0.1 * i});
            cr_assert(isnan(rig.outcome.score));
        }
        cr_assert_eq(closed_now(&rig).status, BD_STATUS_WARMING);
        ASSERT_CLOSE(closed_now(&rig).mean[1], 0.1, 1e-12);
        cr_assert(isinf(closed_now(&rig).var[1]));
        rig_close(&rig);
    }
}

Test(regression, a_half_life_weighs_each_reading_by_its_age_in_any_order_and_spares_the_prior) {
    for (int which = 0; which < 2; which++) {
        model_rig rig = open_either(which, PRIOR ", 'noise_var': 2, 'half_life': 30");
        reference slow = reference_prior();
        bd_random random = {3};
        double row[TERMS];
        for (int i = 0; i <= 200; i++) {
            bd_reading reading = simulate(&rig, &random, row);
            reading.time_s = i % 5 == 3 ? i - 40 : i;
            closed_take(&rig, reading);
            reference_add(&slow, row, reading.value, pow(0.5, (200 - reading.time_s) / 30) / 2);
        }
        check_against(&rig, &slow, 1);
        cr_assert_str_eq(closed_redefine(&rig, text_of("{'%s': 3, 'noise_var': 2" PRIOR "}",
                                                       which ? "degree" : "features")),
                         "");
        check_against(&rig, &slow, 1);
        rig_close(&rig);
    }
}

static double cubic(double age_s) {
    return 20 + age_s * (1e-2 + age_s * (-3e-5 + age_s * 2e-8));
}

Test(regression, unix_times_cost_no_accuracy) {
    model_rig unix_t = closed_open(&bd_model_polynomial, "{'degree': 3, 'noise_var': 1}");
    model_rig timed = closed_open(&bd_model_polynomial, "{'degree': 3, 'noise_var': 1}");
    for (int i = 0; i < 1000; i++) {
        closed_take(&unix_t, (bd_reading){.value = cubic(i), .t = 1.8e9 + i, .given = BD_KEY_T});
        closed_take_value(&timed, 1.8e9 + i, cubic(i), 0);
    }
    ASSERT_CLOSE(closed_predict(&unix_t, (bd_reading){.t = 1.8e9 + 1100, .given = BD_KEY_T}).mean,
                 cubic(1100), 1e-12);
    ASSERT_CLOSE(closed_predict(&timed, (bd_reading){.time_s = 1.8e9 + 1100}).mean, cubic(1100), 1e-12);
    cr_assert_eq(closed_reported(&unix_t, "origin"), 0);
    cr_assert_eq(closed_reported(&timed, "origin"), 1.8e9);
    ASSERT_CLOSE(closed_now(&unix_t).mean[0], cubic(-1.8e9), 1e-10);
    ASSERT_CLOSE(closed_now(&timed).mean[1], 1e-2, 1e-11);
    rig_close(&unix_t);
    rig_close(&timed);
}

Test(regression, a_short_half_life_stays_accurate_far_from_the_first_reading) {
    model_rig rig = closed_open(&bd_model_polynomial, "{'degree': 3, 'noise_var': 1, 'half_life': 5}");
    for (int i = 0; i <= 200000; i++)
        closed_take_value(&rig, i, i < 199000 ? sin(i) : cubic(i - 199000), 0);
    ASSERT_CLOSE(closed_predict(&rig, (bd_reading){.time_s = 200010}).mean, cubic(1010), 1e-11);
    rig_close(&rig);
}

static bd_reading at_x(const double *x, uint32_t features, double value) {
    return (bd_reading){.value = value, .x = x, .features = features, .given = BD_KEY_X};
}

Test(regression, collinear_features_stay_warming_yet_predict_along_their_line) {
    model_rig rig = closed_open(&bd_model_linear, "{'features': 2, 'noise_var': 1}");
    for (int i = 0; i < 5000; i++) {
        double celsius = 1.8e9 + i * 0.37;
        closed_take(&rig, at_x((double[]){celsius, celsius * 1.8 + 32}, 2, 2 * (celsius - 1.8e9)));
    }
    cr_assert_eq(closed_now(&rig).status, BD_STATUS_WARMING);
    cr_assert(isnan(closed_now(&rig).mean[1]) && isinf(closed_now(&rig).var[1]));
    ASSERT_CLOSE(closed_predict(&rig, at_x((double[]){1.8e9 + 10, (1.8e9 + 10) * 1.8 + 32}, 2, 0)).mean, 20,
                 1e-9);
    cr_assert(isnan(closed_predict(&rig, at_x((double[]){1.8e9, 0}, 2, 0)).mean));
    closed_take(&rig, at_x((double[]){1.8e9, 3.2e9}, 2, 0));
    cr_assert_eq(closed_now(&rig).status, BD_STATUS_OK);
    ASSERT_CLOSE(closed_now(&rig).mean[1], 2, 1e-9);
    rig_close(&rig);
}

/* With x2 = 2 x1, the readings fix b1 + 2 b2, and an even prior shares that out as 1 to 2. */
Test(regression, a_prior_settles_collinear_features) {
    model_rig rig =
        closed_open(&bd_model_linear, "{'features': 2, 'noise_var': 1e-4, 'prior': {'mean': 0, 'var': 1e4}}");
    bd_random random = {4};
    for (int i = 0; i < 200; i++) {
        double x = floor(1e4 * bd_random_uniform(&random));
        closed_take(&rig, at_x((double[]){x, 2 * x}, 2, 3 + 0.02 * x + 0.01 * bd_random_normal(&random)));
    }
    closed_summary summary = closed_now(&rig);
    ASSERT_CLOSE(summary.mean[1], 0.004, 1e-4);
    ASSERT_CLOSE(summary.mean[2], 2 * summary.mean[1], 1e-7);
    ASSERT_CLOSE(summary.var[1], 8000, 1e-9);
    rig_close(&rig);
}

Test(regression, a_wild_and_vague_first_reading_leaves_no_trace) {
    model_rig rig = closed_open(&bd_model_linear, "{'features': 1, 'noise_var': 1}");
    bd_reading wild = at_x((double[]){1e30}, 1, -1e40);
    wild.given |= BD_KEY_VAR;
    wild.var = 1e200;
    closed_take(&rig, wild);
    for (int i = 0; i < 5; i++)
        closed_take(&rig, at_x((double[]){i}, 1, 1 + 2 * i));
    ASSERT_CLOSE(closed_now(&rig).mean[0], 1, 1e-13);
    ASSERT_CLOSE(closed_now(&rig).mean[1], 2, 1e-13);
    rig_close(&rig);
}

Test(regression, without_an_intercept_the_curve_passes_through_the_origin) {
    model_rig line = closed_open(&bd_model_linear, "{'features': 1, 'intercept': false, 'noise_var': 1}");
    model_rig curve =
        closed_open(&bd_model_polynomial, "{'degree': 2, 'intercept': false, 'origin': 10, 'noise_var': 1}");
    for (int i = 1; i <= 3; i++) {
        closed_take(&line, at_x((double[]){i}, 1, i * i));
        closed_take_value(&curve, 10 + i, 2 * i + 3 * i * i, 0);
    }
    ASSERT_CLOSE(closed_now(&line).mean[0], 36.0 / 14, 1e-14);
    ASSERT_CLOSE(closed_now(&line).var[0], 1.0 / 14, 1e-14);
    ASSERT_CLOSE(closed_now(&curve).mean[0], 2, 1e-13);
    ASSERT_CLOSE(closed_now(&curve).mean[1], 3, 1e-13);
    cr_assert_str_eq(line.model->label(line.options, 0), "b1");
    rig_close(&line);
    rig_close(&curve);
}

Test(regression, sixty_four_features_are_recovered) {
    model_rig rig =
        closed_open(&bd_model_linear, "{'features': 64, 'noise_var': 1, 'prior': {'mean': 0, 'var': 1e20}}");
    bd_random random = {5};
    for (int i = 0; i < 200; i++) {
        double x[BD_MAX_FEATURES], value = 1;
        for (int k = 0; k < BD_MAX_FEATURES; k++) {
            x[k] = bd_random_normal(&random);
            value += (k + 2) * x[k];
        }
        closed_take(&rig, at_x(x, BD_MAX_FEATURES, value));
    }
    closed_summary summary = closed_now(&rig);
    for (int k = 0; k <= BD_MAX_FEATURES; k++)
        ASSERT_CLOSE(summary.mean[k], k + 1, 1e-11);
    cr_assert_str_eq(rig.model->label(rig.options, 64), "b64");
    rig_close(&rig);
}

Test(regression, bad_readings_and_changes_are_refused) {
    model_rig line = closed_open(&bd_model_linear, "{'features': 2}");
    model_rig curve = closed_open(&bd_model_polynomial, "{'degree': 4}");
    closed_refuse(&line, (bd_reading){.value = 1}, "2 features");
    closed_refuse(&line, at_x((double[]){1}, 1, 1), "2 features");
    closed_refuse(&curve, (bd_reading){.t = 1e90, .given = BD_KEY_T}, "too far from the origin");
    closed_take_value(&curve, 5, 1, 0);
    cr_assert_str_eq(closed_redefine(&line, "{'features': 3}"), "features");
    cr_assert_str_eq(closed_redefine(&line, "{'features': 3, 'intercept': false}"), "intercept");
    cr_assert_str_eq(closed_redefine(&curve, "{'degree': 4, 'origin': 0}"), "origin");
    cr_assert_str_eq(closed_redefine(&curve, "{'degree': 4, 'origin': 5, 'half_life': 9}"), "");
    rig_close(&line);
    rig_close(&curve);
}

static void check_calibration(int which, const char *options, int readings) {
    enum { RUNS = 2000 };
    bd_random random = {6};
    score_tally scores = {0};
    int hits[TERMS] = {0};
    for (int run = 0; run < RUNS; run++) {
        model_rig rig = open_either(which, options);
        for (int i = 0; i < readings; i++) {
            double row[TERMS];
            closed_take(&rig, simulate(&rig, &random, row));
            score_tally_add(&scores, rig.outcome.score);
        }
        closed_summary summary = closed_now(&rig);
        for (size_t k = 0; k < TERMS; k++)
            hits[k] += closed_covers(&summary, k, (double)k + 1);
        rig_close(&rig);
    }
    for (int k = 0; k < TERMS; k++)
        ASSERT_SHARE(hits[k], RUNS, 0.95);
    score_tally_check(&scores, 0);
}

Test(regression, intervals_and_scores_are_calibrated) {
    for (int which = 0; which < 2; which++) {
        check_calibration(which, ", 'noise_var': 1", 6);
        check_calibration(which, "", 9);
        check_calibration(which, ", 'prior': {'mean': 0, 'var': 100}", 20);
    }
}
