#include "math/special.h"
#include "support/closed_rig.h"

TestSuite(normal, .timeout = 300);

Test(normal, a_prior_counts_as_one_more_reading) {
    model_rig rig = closed_open(&bd_model_normal, "{'prior': {'mean': 0, 'var': 1}, 'noise_var': 1}");
    cr_assert_eq(closed_now(&rig).var[0], 1);
    closed_take_value(&rig, 0, 3, 0);
    cr_assert_eq(closed_now(&rig).mean[0], 1.5);
    cr_assert_eq(closed_now(&rig).var[0], 0.5);
    ASSERT_CLOSE(rig.outcome.z, 3 / M_SQRT2, 1e-15);
    ASSERT_CLOSE(closed_now(&rig).upper[0], 1.5 + 1.959963984540054 * M_SQRT1_2, 1e-14);
    ASSERT_CLOSE(closed_predict(&rig, (bd_reading){0}).reading_var, 1.5, 1e-15);
    rig_close(&rig);
}

Test(normal, a_prior_does_not_hide_readings_whose_noise_is_still_unknown) {
    model_rig rig = closed_open(&bd_model_normal, "{'prior': {'mean': 0, 'var': 1e6}}");
    for (int i = 0; i < 20; i++) {
        closed_take_value(&rig, i, 71, 0);
        cr_assert_eq(closed_now(&rig).mean[0], 71);
        cr_assert(isinf(closed_now(&rig).var[0]));
    }
    rig_close(&rig);
}

Test(normal, a_million_weighted_readings_lose_nothing_at_an_offset_of_1e9) {
    model_rig rig = closed_open(&bd_model_normal, "{}");
    bd_random random = {1};
    long double weight = 0, sum = 0;
    for (int i = 0; i < 1000000; i++) {
        double var = exp(bd_random_normal(&random)), value = 1e9 + 1e-3 * bd_random_normal(&random);
        closed_take_value(&rig, i, value, var);
        if (i % 100000 == 7)
            ASSERT_CLOSE(rig.outcome.z, (value - 1e9 - sum / weight) / sqrtl(var + 1 / weight), 1e-9);
        weight += 1 / (long double)var;
        sum += (value - 1e9) / (long double)var;
    }
    ASSERT_CLOSE(closed_now(&rig).mean[0], 1e9 + sum / weight, 2e-16);
    ASSERT_CLOSE(closed_now(&rig).var[0], 1 / weight, 1e-13);
    rig_close(&rig);
}

Test(normal, a_wild_and_vague_start_leaves_no_trace) {
    const char *const specs[] = {"{}", "{'prior': {'mean': -1e50, 'var': 1e150}}"};
    for (size_t i = 0; i < 2; i++) {
        model_rig rig = closed_open(&bd_model_normal, specs[i]);
        closed_take_value(&rig, 0, 1e100, 1e200);
        closed_take_value(&rig, 1, 0.1, 1);
        closed_take_value(&rig, 2, 0.3, 1);
        ASSERT_CLOSE(closed_now(&rig).mean[0], 0.2, 1e-15);
        rig_close(&rig);
    }
}

Test(normal, learned_noise_gives_students_t) {
    model_rig rig = closed_open(&bd_model_normal, "{}");
    cr_assert(isnan(closed_now(&rig).mean[0]));
    const double values[] = {2, 4, 4, 4, 5, 5, 7, 9}, s2 = 32.0 / 7;
    for (int i = 0; i < 8; i++) {
        cr_assert_eq(closed_now(&rig).status, i < 4 ? BD_STATUS_WARMING : BD_STATUS_OK);
        cr_assert_eq(isinf(closed_now(&rig).var[0]), i < 4);
        closed_take_value(&rig, i, 1e9 + values[i], 0);
    }
    closed_summary summary = closed_now(&rig);
    cr_assert_eq(summary.mean[0], 1e9 + 5);
    ASSERT_CLOSE(closed_reported(&rig, "noise_var"), s2, 1e-14);
    ASSERT_CLOSE(summary.var[0], s2 / 8 * 7 / 5, 1e-14);
    ASSERT_CLOSE(summary.upper[0] - summary.mean[0], 2.364624251592785 * sqrt(s2 / 8), 1e-7);

    double t = 6 / sqrt(s2 * 9 / 8);
    closed_take_value(&rig, 8, 1e9 + 11, 0);
    ASSERT_CLOSE(rig.outcome.z, t / sqrt(7.0 / 5), 1e-14);
    ASSERT_CLOSE(rig.outcome.score, bd_normal_quantile(bd_student_cdf(t, 7)), 1e-4);
    rig_close(&rig);
}

Test(normal, a_stuck_sensor_is_warming_until_its_resolution_is_known) {
    model_rig rig = closed_open(&bd_model_normal, "{}");
    for (int i = 0; i < 11; i++)
        closed_take_value(&rig, i, 20.5, 0);
    cr_assert_eq(closed_now(&rig).status, BD_STATUS_WARMING);
    cr_assert(isnan(closed_now(&rig).upper[0]));
    cr_assert_str_eq(closed_redefine(&rig, "{'resolution': 0.5}"), "");
    cr_assert_eq(closed_now(&rig).status, BD_STATUS_OK);
    ASSERT_CLOSE(closed_reported(&rig, "noise_var"), 0.25 / 12, 1e-15);
    ASSERT_CLOSE(closed_now(&rig).var[0], 0.25 / 12 / 11 * 10 / 8, 1e-15);
    rig_close(&rig);
}

Test(normal, the_first_reading_settles_the_kind_of_noise) {
    model_rig given = closed_open(&bd_model_normal, "{}"), learned = closed_open(&bd_model_normal, "{}");
    closed_take_value(&given, 0, 1, 2);
    closed_take_value(&learned, 0, 1, 0);
    closed_refuse(&given, (bd_reading){.value = 1}, "send var or sd");
    closed_refuse(&learned, (bd_reading){.value = 1, .var = 1, .given = BD_KEY_VAR}, "leave it out");
    cr_assert_str_eq(closed_redefine(&learned, "{'noise_var': 2}"), "noise_var");
    cr_assert_str_eq(closed_redefine(&learned, "{'prior': {'mean': 0, 'var': 1}}"), "prior");
    cr_assert_str_eq(closed_redefine(&given, "{'noise_var': 2}"), "");
    closed_take_value(&given, 1, 3, 0);
    cr_assert_eq(closed_now(&given).mean[0], 2);
    rig_close(&given);
    rig_close(&learned);
}

Test(normal, a_half_life_weighs_each_reading_by_its_age_in_any_order_and_spares_the_prior) {
    model_rig rig = closed_open(&bd_model_normal, "{'half_life': 10, 'prior': {'mean': 4, 'var': 2}}");
    const double times[] = {0, 30, 10, 35, 35, 5, 20};
    double weight = 0.5, sum = 2;
    for (int i = 0; i < 7; i++) {
        closed_take_value(&rig, times[i], i, i + 1);
        weight += pow(0.5, (35 - times[i]) / 10) / (i + 1);
        sum += pow(0.5, (35 - times[i]) / 10) / (i + 1) * i;
    }
    ASSERT_CLOSE(closed_now(&rig).mean[0], sum / weight, 1e-14);
    ASSERT_CLOSE(closed_now(&rig).var[0], 1 / weight, 1e-14);
    rig_close(&rig);
}

Test(normal, a_long_gap_under_a_half_life_goes_back_to_warming_and_says_so) {
    model_rig rig = closed_open(&bd_model_normal, "{'half_life': 100}");
    for (int i = 0; i < 20; i++)
        closed_take_value(&rig, i, i % 3, 0);
    cr_assert_eq(rig.outcome.effects, 0);
    closed_take_value(&rig, 1e6, 7, 0);
    cr_assert_eq(rig.outcome.effects, BD_EFFECT_STATUS);
    cr_assert_eq(closed_now(&rig).status, BD_STATUS_WARMING);
    cr_assert_eq(closed_now(&rig).mean[0], 7);
    rig_close(&rig);
}

static void check_calibration(const char *spec, double var, int readings, double slack) {
    enum { RUNS = 4000 };
    bd_random random = {2};
    score_tally scores = {0};
    int hits = 0;
    for (int run = 0; run < RUNS; run++) {
        model_rig rig = closed_open(&bd_model_normal, spec);
        double truth = bd_random_normal(&random);
        for (int i = 0; i < readings; i++) {
            closed_take_value(&rig, i, truth + 2 * bd_random_normal(&random), var);
            score_tally_add(&scores, rig.outcome.score);
        }
        closed_summary summary = closed_now(&rig);
        hits += closed_covers(&summary, 0, truth);
        rig_close(&rig);
    }
    ASSERT_SHARE(hits, RUNS, 0.95);
    score_tally_check(&scores, slack);
}

Test(normal, intervals_and_scores_are_calibrated) {
    check_calibration("{}", 4, 3, 0);
    check_calibration("{'prior': {'mean': 0, 'var': 1}}", 4, 3, 0);
    check_calibration("{}", 0, 6, 0);
    check_calibration("{}", 0, 80, 0);
    /* With a prior, learned noise is an approximation. */
    check_calibration("{'prior': {'mean': 0, 'var': 1}}", 0, 12, 0.02);
}
