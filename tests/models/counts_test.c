#include "models/closed/count_score.h"
#include "support/closed_rig.h"

TestSuite(counts, .timeout = 300);

static bd_reading trials(double time_s, double value, double count) {
    return (bd_reading){.value = value, .time_s = time_s, .trials = count, .given = BD_KEY_TRIALS};
}

static bd_reading events(double time_s, double value, double exposure) {
    return (bd_reading){.value = value, .time_s = time_s, .exposure = exposure, .given = BD_KEY_EXPOSURE};
}

Test(counts, the_quick_quantile_is_as_close_as_it_says) {
    for (int i = 1; i < 10000; i++)
        cr_assert_lt(fabs(bd_quick_normal_quantile(i / 1e4) - bd_normal_quantile(i / 1e4)), 0.002);
    cr_assert(isfinite(bd_quick_normal_quantile(0)) && isfinite(bd_quick_normal_quantile(1.001)));
}

/* Beta(1, b) has the distribution function 1 - (1 - p)^b. */
Test(counts, bernoulli_is_a_beta) {
    model_rig rig = closed_open(&bd_model_bernoulli, "{'prior': {'alpha': 1, 'beta': 2}}");
    closed_take(&rig, trials(0, 0, 6));
    ASSERT_CLOSE(rig.outcome.z, -2 / sqrt(6.0 * 2 * 9 / (9 * 4)), 1e-14);
    closed_take_value(&rig, 1, 0, 0);
    ASSERT_CLOSE(rig.outcome.z, -1 / sqrt(8), 1e-14);
    closed_summary summary = closed_now(&rig);
    ASSERT_CLOSE(summary.mean[0], 0.1, 1e-15);
    ASSERT_CLOSE(summary.var[0], 9.0 / 1100, 1e-15);
    ASSERT_CLOSE(summary.lower[0], 1 - pow(0.975, 1.0 / 9), 1e-12);
    ASSERT_CLOSE(summary.upper[0], 1 - pow(0.025, 1.0 / 9), 1e-12);
    ASSERT_CLOSE(closed_predict(&rig, (bd_reading){0}).reading_var, 0.09, 1e-15);
    rig_close(&rig);
}

Test(counts, bernoulli_intervals_hold_for_vast_counts) {
    model_rig rare = closed_open(&bd_model_bernoulli, "{'prior': {'alpha': 1, 'beta': 1e20}}");
    model_rig even = closed_open(&bd_model_bernoulli, "{'prior': {'alpha': 5e15, 'beta': 5e15}}");
    ASSERT_CLOSE(closed_now(&rare).upper[0], -log(0.025) / 1e20, 1e-12);
    ASSERT_CLOSE(closed_now(&even).upper[0] - 0.5, 1.959964 * 0.5e-8, 1e-6);
    rig_close(&rare);
    rig_close(&even);
}

/* Gamma(1, b) is the exponential distribution. */
Test(counts, poisson_is_a_gamma) {
    model_rig rig = closed_open(&bd_model_poisson, "{'prior': {'shape': 1, 'rate': 2}}");
    closed_take(&rig, events(0, 0, 6));
    ASSERT_CLOSE(rig.outcome.z, -3 / sqrt(3 + 36.0 / 4), 1e-14);
    closed_summary summary = closed_now(&rig);
    cr_assert_eq(summary.mean[0], 1.0 / 8);
    cr_assert_eq(summary.var[0], 1.0 / 64);
    ASSERT_CLOSE(summary.lower[0], -log(0.975) / 8, 1e-12);
    ASSERT_CLOSE(summary.upper[0], -log(0.025) / 8, 1e-12);
    cr_assert_eq(closed_predict(&rig, (bd_reading){0}).reading_var, 9.0 / 64);
    rig_close(&rig);
}

Test(counts, the_default_prior_is_jeffreys_and_never_fades) {
    model_rig chance = closed_open(&bd_model_bernoulli, "{'half_life': 10}");
    model_rig rate = closed_open(&bd_model_poisson, "{'half_life': 10}");
    cr_assert_eq(closed_now(&rate).status, BD_STATUS_WARMING);
    cr_assert(isnan(closed_now(&rate).mean[0]) && isinf(closed_now(&rate).var[0]));
    const double times[] = {0, 20, 10}; /* weights 1/4, 1 and 1/2 */
    for (int i = 0; i < 3; i++) {
        closed_take(&chance, trials(times[i], 4, 8 * (i + 1)));
        closed_take(&rate, events(times[i], 4, 8 * (i + 1)));
    }
    ASSERT_CLOSE(closed_now(&chance).mean[0], 7.5 / 31, 1e-15);
    ASSERT_CLOSE(closed_now(&rate).mean[0], 7.5 / 30, 1e-15);
    rig_close(&chance);
    rig_close(&rate);
}

Test(counts, impossible_counts_are_refused_and_empty_ones_are_missing) {
    model_rig chance = closed_open(&bd_model_bernoulli, "{}"), rate = closed_open(&bd_model_poisson, "{}");
    closed_refuse(&chance, (bd_reading){.value = 2}, "from 0 to trials");
    closed_refuse(&chance, (bd_reading){.value = 0.5}, "whole number");
    closed_refuse(&chance, trials(0, -1, 3), "from 0 to trials");
    closed_refuse(&chance, trials(0, 0, -3), "trials must");
    closed_refuse(&rate, (bd_reading){.value = -1}, "0 or more");
    closed_refuse(&rate, (bd_reading){.value = 1.5}, "whole number");
    closed_refuse(&rate, events(0, 1, 0), "exposure");
    closed_refuse(&rate, events(0, 0, -1), "exposure");
    closed_take(&chance, trials(0, 0, 0));
    closed_take(&rate, events(0, 0, 0));
    cr_assert_eq(chance.outcome.effects & rate.outcome.effects, BD_EFFECT_MISSING);
    rig_close(&chance);
    rig_close(&rate);
}

Test(counts, a_cumulative_rate_survives_restarts_repeats_and_late_readings) {
    model_rig rig = closed_open(&bd_model_poisson, "{'cumulative': true}");
    closed_take_value(&rig, 100, 5000, 0);
    cr_assert_eq(closed_now(&rig).status, BD_STATUS_WARMING);
    closed_take_value(&rig, 110, 5018, 0);
    closed_take_value(&rig, 110, 5020, 0);
    closed_take_value(&rig, 105, 5010, 0);
    cr_assert_eq(rig.outcome.effects, BD_EFFECT_MISSING);
    closed_take_value(&rig, 115, 8, 0);
    closed_take_value(&rig, 115, 9, 0);
    closed_take_value(&rig, 120, 19, 0);
    ASSERT_CLOSE(closed_now(&rig).mean[0], 39.5 / 20, 1e-15);
    bd_trace trace;
    rig.model->trace(rig.options, rig.state, &(bd_reading){.value = 19}, &trace);
    cr_assert_eq(trace.value, 2);
    closed_refuse(&rig, events(910, 20, 5), "no exposure");
    cr_assert_str_eq(closed_redefine(&rig, "{}"), "cumulative");
    rig_close(&rig);
}

Test(counts, a_cumulative_probability_counts_from_zero_after_a_restart) {
    model_rig rig = closed_open(&bd_model_bernoulli, "{'cumulative': true}");
    closed_take(&rig, trials(0, 700, 1000));
    cr_assert_eq(closed_now(&rig).mean[0], 0.5);
    closed_take(&rig, trials(1, 702, 1100));
    closed_take(&rig, trials(2, 702, 1100));
    closed_refuse(&rig, trials(3, 710, 1101), "rose by more");
    closed_refuse(&rig, (bd_reading){.value = 1, .time_s = 3}, "needs trials");
    closed_take(&rig, trials(4, 1, 50));
    closed_take(&rig, trials(5, 4, 99));
    ASSERT_CLOSE(closed_now(&rig).mean[0], 6.5 / 200, 1e-15);
    rig_close(&rig);
}

/* An interval for a count cannot hold each truth 95% of the time, but does so over truths from the prior. */
Test(counts, intervals_are_calibrated) {
    enum { RUNS = 4000 };
    bd_random random = {1};
    int chance_hits = 0, rate_hits = 0;
    for (int run = 0; run < RUNS; run++) {
        model_rig chance = closed_open(&bd_model_bernoulli, "{}");
        model_rig rate = closed_open(&bd_model_poisson, "{'prior': {'shape': 1, 'rate': 2}}");
        double true_chance = pow(sin(M_PI_2 * bd_random_uniform(&random)), 2);
        double true_rate = -log(bd_random_uniform(&random)) / 2;
        for (int i = 1; i <= 5; i++) {
            closed_take(&chance, trials(i, simulate_binomial(&random, i, true_chance), i));
            closed_take(&rate, events(i, simulate_poisson(&random, i * true_rate), i));
        }
        closed_summary of_chance = closed_now(&chance), of_rate = closed_now(&rate);
        chance_hits += closed_covers(&of_chance, 0, true_chance);
        rate_hits += closed_covers(&of_rate, 0, true_rate);
        rig_close(&chance);
        rig_close(&rate);
    }
    ASSERT_SHARE(chance_hits, RUNS, 0.95);
    ASSERT_SHARE(rate_hits, RUNS, 0.95);
}

/* No trials: poisson. */
static void check_scores(double truth, int count) {
    model_rig rig = closed_open(count ? &bd_model_bernoulli : &bd_model_poisson, "{}");
    bd_random random = {2};
    score_tally scores = {0};
    for (int i = 0; i < 30000; i++) {
        closed_take(&rig, count ? trials(i, simulate_binomial(&random, count, truth), count)
                                : events(i, simulate_poisson(&random, truth), 1));
        score_tally_add(&scores, rig.outcome.score);
    }
    score_tally_check(&scores, 0.015);
    rig_close(&rig);
}

Test(counts, scores_are_standard_normal_for_rare_and_common_events) {
    const double rates[] = {1e-4, 0.05, 1, 1.7, 2.5, 4, 200}, chances[] = {1e-4, 0.02, 0.5, 0.8, 0.9999};
    for (size_t i = 0; i < sizeof rates / sizeof *rates; i++)
        check_scores(rates[i], 0);
    for (size_t i = 0; i < sizeof chances / sizeof *chances; i++)
        for (int count = 1; count <= 100; count *= 10)
            check_scores(chances[i], count);
}
