#include "support/closed_rig.h"

TestSuite(level, .timeout = 300);

typedef struct {
    bd_random random;
    double drift, noise_sd;
    double time_s, truth;
} walk;

/* Readings come at irregular times, a second apart on average. Returns the effects of them all. */
static unsigned feed(model_rig *rig, walk *sensor, int count, score_tally *scores) {
    unsigned effects = 0;
    for (int i = 0; i < count; i++) {
        double gap_s = 0.2 + 1.6 * bd_random_uniform(&sensor->random);
        sensor->time_s += gap_s;
        sensor->truth += sqrt(sensor->drift * gap_s) * bd_random_normal(&sensor->random);
        closed_take_value(rig, sensor->time_s,
                          sensor->truth + sensor->noise_sd * bd_random_normal(&sensor->random), 0);
        effects |= rig->outcome.effects;
        if (scores)
            score_tally_add(scores, rig->outcome.score);
    }
    return effects;
}

/* The reference conditions the joint Gaussian of all readings and the last level on each reading in turn. */
Test(level, the_filter_is_the_gaussian_conditional) {
    enum { COUNT = 6 };
    const double times[] = {100, 101, 101, 107.5, 108, 140, 150}, values[] = {3, 5, 4, 9, 7, 1};
    long double mean[COUNT + 1], cov[COUNT + 1][COUNT + 1];
    for (int i = 0; i <= COUNT; i++) {
        mean[i] = 2;
        for (int j = 0; j <= COUNT; j++)
            cov[i][j] = 7 + 0.3L * (fmin(times[i], times[j]) - times[0]) + (i == j && i < COUNT ? i + 1 : 0);
    }
    model_rig rig = closed_open(&bd_model_level, "{'drift': 0.3, 'prior': {'mean': 2, 'var': 7}}");
    for (int k = 0; k < COUNT; k++) {
        closed_take_value(&rig, times[k], values[k], k + 1);
        ASSERT_CLOSE(rig.outcome.z, (values[k] - mean[k]) / sqrtl(cov[k][k]), 1e-13);
        for (int i = k + 1; i <= COUNT; i++) {
            mean[i] += cov[i][k] / cov[k][k] * (values[k] - mean[k]);
            for (int j = k + 1; j <= COUNT; j++)
                cov[i][j] -= cov[i][k] * cov[k][j] / cov[k][k];
        }
    }
    ASSERT_CLOSE(closed_at(&rig, 150).mean[0], mean[COUNT], 1e-14);
    ASSERT_CLOSE(closed_at(&rig, 150).var[0], cov[COUNT][COUNT], 1e-14);
    ASSERT_CLOSE(closed_now(&rig).var[0], cov[COUNT][COUNT] - 3, 1e-14);
    ASSERT_CLOSE(closed_predict(&rig, (bd_reading){.time_s = 150}).var, cov[COUNT][COUNT], 1e-14);
    rig_close(&rig);
}

Test(level, precise_readings_under_a_vague_prior_keep_their_variance) {
    model_rig rig =
        closed_open(&bd_model_level, "{'drift': 0, 'noise_var': 1e-10, 'prior': {'mean': 0, 'var': 1e8}}");
    for (int i = 0; i < 50; i++)
        closed_take_value(&rig, i, 2.5, 0);
    ASSERT_CLOSE(closed_now(&rig).var[0], 2e-12, 1e-13);
    rig_close(&rig);
}

Test(level, a_late_reading_is_discounted_and_leaves_the_clock) {
    model_rig rig = closed_open(&bd_model_level, "{'drift': 0.5, 'noise_var': 1}");
    closed_take_value(&rig, 10, 0, 0);
    closed_take_value(&rig, 6, 4, 0);
    ASSERT_CLOSE(closed_at(&rig, 10).mean[0], 1, 1e-15);
    ASSERT_CLOSE(closed_at(&rig, 10).var[0], 0.75, 1e-15);
    ASSERT_CLOSE(closed_at(&rig, 12).var[0], 1.75, 1e-15);
    rig_close(&rig);
}

Test(level, a_prediction_of_the_past_allows_for_the_walk_since) {
    enum { RUNS = 2000 };
    walk sensor = {{14}, 0.5, 1, 0, 0};
    int hits = 0;
    for (int run = 0; run < RUNS; run++) {
        model_rig rig = closed_open(&bd_model_level, "{'drift': 0.5, 'noise_var': 1}");
        feed(&rig, &sensor, 10, NULL);
        walk past = sensor;
        feed(&rig, &sensor, 200, NULL);
        bd_prediction prediction = closed_predict(&rig, (bd_reading){.time_s = past.time_s});
        ASSERT_CLOSE(prediction.var, closed_now(&rig).var[0] + 0.5 * (sensor.time_s - past.time_s), 1e-9);
        hits += prediction.lower <= past.truth && past.truth <= prediction.upper;
        rig_close(&rig);
    }
    ASSERT_SHARE(hits, RUNS, 0.95);
}

Test(level, learns_whichever_variance_is_missing_in_any_unit) {
    const double units[] = {1e-9, 1, 1e12};
    const char *const specs[] = {"{}", "{'noise_var': 4}", "{'drift': 0.5e24}"};
    for (size_t i = 0; i < 3; i++) {
        double square = units[i] * units[i];
        walk sensor = {{3}, 0.5 * square, 2 * units[i], 1.7e9, 1e6 * units[i]};
        model_rig rig = closed_open(&bd_model_level, specs[i]);
        cr_assert(feed(&rig, &sensor, 2000, NULL) & BD_EFFECT_REFIT);
        cr_assert_eq(closed_now(&rig).status, BD_STATUS_WARMING);
        cr_assert(isinf(closed_now(&rig).var[0]));
        rig_refit(&rig);
        cr_assert_eq(closed_now(&rig).status, BD_STATUS_OK);
        ASSERT_CLOSE(closed_reported(&rig, "noise_var"), 4 * square, 0.25);
        ASSERT_CLOSE(closed_reported(&rig, "drift"), 0.5 * square, 0.6);
        cr_assert_eq(closed_reported(&rig, "fit.n"), 512);
        rig_close(&rig);
    }
}

/* Minus the log-likelihood of a walk's readings, so many at each second, by the textbook recursion. */
static double slow_nll(double noise_var, double drift_a_second, const double *values, int count,
                       int together) {
    double mean = values[0], var = noise_var, nll = 0;
    for (int i = 1; i < count; i++) {
        double drift = i % together == 0 ? drift_a_second : 0;
        double total = var + drift + noise_var, gap = values[i] - mean;
        nll += (log(2 * M_PI * total) + gap * gap / total) / 2;
        mean += (var + drift) / total * gap;
        var = (var + drift) * noise_var / total;
    }
    return nll;
}

Test(level, the_fit_is_at_the_maximum_of_the_likelihood) {
    enum { COUNT = 300 };
    bd_random random = {4};
    double values[COUNT], truth = 0;
    model_rig rig = closed_open(&bd_model_level, "{}");
    for (int i = 0; i < COUNT; i++) {
        truth += 0.4 * bd_random_normal(&random);
        values[i] = truth + bd_random_normal(&random);
        closed_take_value(&rig, i, values[i], 0);
    }
    rig_refit(&rig);
    double noise_var = closed_reported(&rig, "noise_var"), drift = closed_reported(&rig, "drift");
    double nll = closed_reported(&rig, "fit.nll"), best = INFINITY;
    ASSERT_CLOSE(nll, slow_nll(noise_var, drift, values, COUNT, 1), 1e-12);
    for (int i = -20; i <= 20; i++)
        for (int j = -20; j <= 20; j++)
            best = fmin(best, slow_nll(noise_var * exp(i * 0.01), drift * exp(j * 0.05), values, COUNT, 1));
    cr_assert_lt(nll, best + 0.005);
    rig_close(&rig);
}

/* More readings than the record has entries: time by time, and then one sensor's history after another's. */
Test(level, readings_that_share_a_time_have_their_whole_likelihood_in_any_order) {
    enum { TIMES = 300, SENSORS = 3, COUNT = TIMES * SENSORS };
    bd_random random = {15};
    double values[COUNT], truth = 0;
    for (int i = 0; i < COUNT; i++) {
        truth += i % SENSORS == 0 ? 0.3 * bd_random_normal(&random) : 0;
        values[i] = truth + bd_random_normal(&random);
    }
    for (int by_sensor = 0; by_sensor < 2; by_sensor++) {
        model_rig rig = closed_open(&bd_model_level, "{}");
        for (int i = 0; i < COUNT; i++) {
            int second = by_sensor ? i % TIMES : i / SENSORS, sensor = by_sensor ? i / TIMES : i % SENSORS;
            closed_take_value(&rig, second, values[second * SENSORS + sensor], 0);
        }
        rig_refit(&rig);
        cr_assert_eq(closed_reported(&rig, "fit.n"), COUNT);
        double noise_var = closed_reported(&rig, "noise_var"), drift = closed_reported(&rig, "drift");
        ASSERT_CLOSE(closed_reported(&rig, "fit.nll"), slow_nll(noise_var, drift, values, COUNT, SENSORS),
                     1e-12);
        rig_close(&rig);
    }
}

Test(level, under_given_noise_readings_that_share_a_time_are_one_sample) {
    enum { TIMES = 50 };
    bd_random random = {16};
    double means[TIMES], truth = 0;
    model_rig rig = closed_open(&bd_model_level, "{'noise_var': 2}");
    for (int second = 0; second < TIMES; second++) {
        truth += bd_random_normal(&random);
        means[second] = truth + bd_random_normal(&random);
        closed_take_value(&rig, second, means[second] - 1, 0);
    }
    for (int second = 0; second < TIMES; second++)
        closed_take_value(&rig, second, means[second] + 1, 0);
    rig_refit(&rig);
    cr_assert_eq(closed_reported(&rig, "fit.n"), TIMES);
    ASSERT_CLOSE(closed_reported(&rig, "fit.nll"),
                 slow_nll(1, closed_reported(&rig, "drift"), means, TIMES, 1), 1e-12);
    rig_close(&rig);
}

Test(level, a_value_that_stood_still_is_followed_once_it_moves) {
    walk sensor = {{5}, 0, 1, 0, 0};
    model_rig rig = closed_open(&bd_model_level, "{}");
    feed(&rig, &sensor, 5000, NULL);
    rig_refit(&rig);
    cr_assert_gt(closed_reported(&rig, "drift"), 0);
    sensor.truth = 10;
    for (int i = 0; i < 100; i++)
        if (feed(&rig, &sensor, 1, NULL) & BD_EFFECT_REFIT)
            rig_refit(&rig);
    ASSERT_CLOSE(closed_now(&rig).mean[0], 10, 0.15);
    rig_close(&rig);
}

Test(level, a_given_drift_of_zero_remembers_more_than_the_record) {
    walk sensor = {{6}, 0, 1, 0, 0};
    model_rig rig = closed_open(&bd_model_level, "{'drift': 0}");
    for (int i = 0; i < 20; i++) {
        feed(&rig, &sensor, 500, NULL);
        rig_refit(&rig);
    }
    ASSERT_CLOSE(closed_now(&rig).var[0], 1e-4, 0.25);
    rig_close(&rig);
}

Test(level, batches_of_one_time_still_give_the_drift) {
    bd_random random = {7};
    model_rig rig = closed_open(&bd_model_level, "{}");
    double truth = 0;
    for (int batch = 0; batch < 200; batch++) {
        truth += 0.5 * bd_random_normal(&random);
        for (int i = 0; i < 600; i++)
            closed_take_value(&rig, batch, truth + 3 * bd_random_normal(&random), 0);
        if (batch == 0) {
            rig_refit(&rig);
            cr_assert_eq(closed_now(&rig).status, BD_STATUS_WARMING);
        }
    }
    rig_refit(&rig);
    ASSERT_CLOSE(closed_reported(&rig, "noise_var"), 9, 0.02);
    ASSERT_CLOSE(closed_reported(&rig, "drift"), 0.25, 0.4);
    rig_close(&rig);
}

Test(level, robust_learns_from_batches_longer_than_its_record) {
    bd_random random = {11};
    model_rig rig = closed_open(&bd_model_level, "{'robust': true}");
    for (int batch = 0; batch < 10; batch++)
        for (int i = 0; i < 600; i++)
            closed_take_value(&rig, batch, i == 590 ? 1e6 : batch + bd_random_normal(&random), 0);
    rig_refit(&rig);
    cr_assert_eq(closed_now(&rig).status, BD_STATUS_OK);
    ASSERT_CLOSE(closed_reported(&rig, "noise_var"), 1, 0.25);
    ASSERT_CLOSE(closed_now(&rig).mean[0], 9, 0.05);
    rig_close(&rig);
}

Test(level, a_refit_gives_the_same_answer_for_readings_in_any_order) {
    enum { COUNT = 1500 };
    bd_random random = {12};
    double values[COUNT], truth = 0;
    for (int i = 0; i < COUNT; i++) {
        truth += 0.3 * bd_random_normal(&random);
        values[i] = truth + bd_random_normal(&random);
    }
    const int strides[] = {1, COUNT - 1, 7}; /* forwards, backwards and scattered */
    closed_summary summaries[3];
    for (int order = 0; order < 3; order++) {
        model_rig rig = closed_open(&bd_model_level, "{}");
        for (int i = 0; i < COUNT; i++) {
            int second = i * strides[order] % COUNT;
            closed_take_value(&rig, second, values[second], 0);
        }
        rig_refit(&rig);
        summaries[order] = closed_at(&rig, COUNT);
        cr_assert_eq(summaries[order].mean[0], summaries[0].mean[0]);
        cr_assert_eq(summaries[order].var[0], summaries[0].var[0]);
        rig_close(&rig);
    }
}

Test(level, a_long_outage_does_not_bias_the_variances) {
    for (int walks_on = 0; walks_on < 2; walks_on++) {
        const double outage_s = 1e8;
        walk sensor = {{13}, 0.1, 1, 0, 0};
        model_rig rig = closed_open(&bd_model_level, "{}");
        feed(&rig, &sensor, 250, NULL);
        sensor.time_s += outage_s;
        sensor.truth += walks_on * sqrt(sensor.drift * outage_s);
        feed(&rig, &sensor, 250, NULL);
        rig_refit(&rig);
        ASSERT_CLOSE(closed_reported(&rig, "noise_var"), 1, 0.25);
        ASSERT_CLOSE(closed_reported(&rig, "drift"), 0.1, 0.6);
        rig_close(&rig);
    }
}

Test(level, a_stuck_sensor_needs_its_resolution) {
    walk sensor = {{8}, 0, 0, 0, 20.5};
    model_rig rig = closed_open(&bd_model_level, "{}");
    feed(&rig, &sensor, 50, NULL);
    rig_refit(&rig);
    cr_assert_eq(closed_now(&rig).status, BD_STATUS_WARMING);
    cr_assert_eq(closed_now(&rig).mean[0], 20.5);
    cr_assert_str_eq(closed_redefine(&rig, "{'resolution': 0.5}"), "");
    rig_refit(&rig);
    cr_assert_eq(closed_now(&rig).status, BD_STATUS_OK);
    ASSERT_CLOSE(closed_reported(&rig, "noise_var"), 0.25 / 12, 1e-9);
    rig_close(&rig);
}

Test(level, given_variances_are_tuned_in_place) {
    model_rig rig = closed_open(&bd_model_level, "{'drift': 1, 'noise_var': 1}");
    closed_take_value(&rig, 0, 5, 0);
    cr_assert_str_eq(closed_redefine(&rig, "{'drift': 2, 'noise_var': 3, 'robust': true}"), "");
    cr_assert_eq(closed_at(&rig, 1).var[0], 3);
    cr_assert_str_eq(closed_redefine(&rig, "{'noise_var': 3}"), "drift");
    cr_assert_str_eq(closed_redefine(&rig, "{'drift': 2}"), "noise_var");
    rig_close(&rig);
}

#define ROBUST_GIVEN "{'robust': true, 'drift': 0.01, 'noise_var': 1}"

Test(level, robust_ignores_spikes_and_follows_steps) {
    for (uint64_t seed = 0; seed < 100; seed++) {
        walk sensor = {{seed}, 0.01, 1, 0, 0};
        model_rig rig = closed_open(&bd_model_level, seed % 2 ? ROBUST_GIVEN : "{'robust': true}");
        feed(&rig, &sensor, 200, NULL);
        rig_refit(&rig);
        double before = closed_now(&rig).mean[0];
        closed_take_value(&rig, sensor.time_s, 1e6, 0);
        cr_assert_eq(closed_now(&rig).mean[0], before);
        cr_assert_gt(rig.outcome.z, 1e5);
        cr_assert_not(feed(&rig, &sensor, 10, NULL) & BD_EFFECT_STEP);

        sensor.truth += 10;
        cr_assert(feed(&rig, &sensor, 5, NULL) & BD_EFFECT_STEP, "seed %d", (int)seed);
        cr_assert_lt(fabs(closed_now(&rig).mean[0] - sensor.truth), 2.5);
        rig_refit(&rig);
        ASSERT_CLOSE(closed_reported(&rig, "noise_var"), 1, 0.5);
        cr_assert_lt(fabs(closed_now(&rig).mean[0] - sensor.truth), 2.5);
        rig_close(&rig);
    }
}

Test(level, robust_turned_on_later_leaves_out_spikes_that_shared_a_time) {
    bd_random random = {17};
    model_rig rig = closed_open(&bd_model_level, "{}"), clean = closed_open(&bd_model_level, "{}");
    for (int i = 0; i < 300; i++) {
        int second = i / 3;
        bool spoiled = second % 6 == 0;
        double value = spoiled && i % 3 == 1 ? 1e6 : bd_random_normal(&random);
        closed_take_value(&rig, second, value, 0);
        if (!spoiled)
            closed_take_value(&clean, second, value, 0);
    }
    cr_assert_str_eq(closed_redefine(&rig, "{'robust': true}"), "");
    rig_refit(&rig);
    rig_refit(&clean);
    ASSERT_CLOSE(closed_reported(&rig, "noise_var"), closed_reported(&clean, "noise_var"), 0.01);
    ASSERT_CLOSE(closed_now(&rig).var[0], closed_now(&clean).var[0], 0.01);
    rig_close(&rig);
    rig_close(&clean);
}

Test(level, robust_recovers_from_a_bad_first_reading) {
    const char *const specs[] = {ROBUST_GIVEN, "{'robust': true}"};
    for (size_t i = 0; i < 2; i++) {
        walk sensor = {{9}, 0.01, 1, 0, 20};
        model_rig rig = closed_open(&bd_model_level, specs[i]);
        closed_take_value(&rig, 0, -9999, 0);
        feed(&rig, &sensor, i == 0 ? 5 : 12, NULL);
        rig_refit(&rig);
        ASSERT_CLOSE(closed_now(&rig).mean[0], sensor.truth, 0.1);
        cr_assert_lt(closed_now(&rig).var[0], 2);
        rig_close(&rig);
    }
}

Test(level, robust_is_not_left_behind_by_a_steep_ramp) {
    model_rig rig = closed_open(&bd_model_level, ROBUST_GIVEN);
    for (int i = 0; i < 100; i++) {
        closed_take_value(&rig, i, 50.0 * i, 0);
        cr_assert_geq(closed_now(&rig).mean[0], 50.0 * (i - 5));
    }
    rig_close(&rig);
}

static void check_calibration(const char *spec, double drift, int readings, int runs, double slack) {
    walk sensor = {{10}, drift, 1, 0, 0};
    score_tally scores = {0};
    int hits = 0;
    for (int run = 0; run < runs; run++) {
        model_rig rig = closed_open(&bd_model_level, spec);
        feed(&rig, &sensor, readings, NULL);
        rig_refit(&rig);
        feed(&rig, &sensor, 5, &scores);
        closed_summary summary = closed_now(&rig);
        hits += closed_covers(&summary, 0, sensor.truth);
        rig_close(&rig);
    }
    ASSERT_SHARE(hits, runs, 0.95);
    score_tally_check(&scores, slack);
}

Test(level, intervals_and_scores_are_calibrated) {
    check_calibration("{'drift': 0.1, 'noise_var': 1}", 0.1, 20, 4000, 0);
    check_calibration("{'drift': 0.1, 'noise_var': 1, 'robust': true}", 0.1, 20, 4000, 0);
    check_calibration("{'noise_var': 1}", 0.1, 100, 1000, 0.01);
    check_calibration("{'drift': 0.1}", 0.1, 50, 1000, 0.01);
    check_calibration("{}", 0.1, 100, 1000, 0.01);
    check_calibration("{}", 1, 30, 1000, 0.02);
}
