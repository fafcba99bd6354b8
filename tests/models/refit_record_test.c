/* From readings to samples: blocks, peaks, windows, and what is stored. */
#include "support/refit_rig.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdio.h>
#include <time.h>

TestSuite(refit_record, .timeout = 300);

#define DAY 86400.0
#define MLE "\"method\": \"mle\""

static const refit_case *const GEV = &refit_cases[0], *const GPD = &refit_cases[2];

static double date(int year, int month, int day) {
    return (double)timegm(&(struct tm){.tm_year = year - 1900, .tm_mon = month - 1, .tm_mday = day});
}

/* Fits and closes both. */
static void assert_same_fit(model_rig *rig, model_rig *reference, double tolerance) {
    rig_reload(rig);
    rig_refit(rig);
    cr_assert_eq(refit_fit(reference).status, BD_STATUS_OK);
    ASSERT_NEAR(refit_number(rig, "fit.n"), refit_number(reference, "fit.n"), 0);
    ASSERT_NEAR(refit_distance(rig, reference), 0, tolerance);
    rig_close(rig);
    rig_close(reference);
}

/* Daily readings, highest on the first day in even blocks and on the last in odd ones. */
static void check_calendar(const char *options, int months, int first_month, int first_day) {
    model_rig rig = rig_open(&bd_model_gev, "{%s, " MLE "}", options),
              maxima = rig_open(&bd_model_gev, "{" MLE "}");
    bd_random random = {1};
    for (int block = 0; block < 100; block++) {
        double start = date(1965, first_month + block * months, first_day),
               peak = refit_simulate(GEV, &random);
        int days = (int)((date(1965, first_month + (block + 1) * months, first_day) - start) / DAY);
        for (int day = 0; day < days; day++)
            refit_push(&rig, start + day * DAY + (day > 0) * (DAY - 0.001),
                       day == block % 2 * (days - 1) ? peak : -100);
        if (block < 99)
            refit_push(&maxima, 0, peak);
    }
    assert_same_fit(&rig, &maxima, 1e-3);
}

Test(refit_record, blocks_follow_the_calendar_on_both_sides_of_1970) {
    check_calendar("\"block\": \"year\"", 12, 1, 1);
    check_calendar("\"block\": \"year\", \"block_start\": \"10-01\"", 12, 10, 1);
    check_calendar("\"block\": \"year\", \"block_start\": \"02-28\"", 12, 2, 28);
    check_calendar("\"block\": \"month\"", 1, 1, 1);
}

static void push_block(model_rig *rig, int block, int readings, double peak) {
    for (int i = 0; i < readings; i++)
        refit_push(rig, block * 60 + i, peak - i);
}

Test(refit_record, open_and_thin_blocks_are_left_out_until_late_readings_fill_them) {
    model_rig rig = rig_open(&bd_model_gumbel, "{\"block\": 60, " MLE "}"),
              maxima = rig_open(&bd_model_gumbel, "{" MLE "}");
    bd_random random = {2};
    for (int block = 0; block < 40; block++) {
        double peak = refit_simulate(GEV, &random);
        push_block(&rig, block, block == 5 ? 7 : 10 - 2 * (block == 6), peak);
        if (block != 39)
            refit_push(&maxima, 0, block == 5 ? 9 : peak);
    }
    rig_refit(&rig);
    cr_assert_eq(refit_number(&rig, "fit.n"), 38);
    cr_assert_eq(refit_number(&rig, "fit.excluded"), 2);
    cr_assert_eq(refit_number(&rig, "period_unit"), 60);
    refit_push(&rig, 39 * 60 + 30, 50);
    cr_assert_eq(rig.outcome.effects, 0, "the open block changes no fit");
    refit_push(&rig, 5 * 60 + 59, 9);
    cr_assert(rig.outcome.effects & BD_EFFECT_REFIT);
    assert_same_fit(&rig, &maxima, 1e-3);
}

Test(refit_record, the_order_of_blocks_does_not_matter) {
    model_rig rigs[2];
    for (int r = 0; r < 2; r++) {
        rigs[r] = rig_open(&bd_model_gev, "{\"block\": 60, " MLE "}");
        for (int i = 0; i < 101; i++) {
            int block = r ? i * 37 % 101 : i;
            push_block(&rigs[r], block, 3, refit_simulate(GEV, &(bd_random){(uint64_t)block}));
        }
    }
    assert_same_fit(&rigs[1], &rigs[0], 1e-6);
}

Test(refit_record, old_blocks_fold_or_leave_the_window) {
    model_rig folded = rig_open(&bd_model_gev, "{\"block\": 60, \"keep\": 50, " MLE "}");
    model_rig windowed = rig_open(&bd_model_gev, "{\"block\": 60, \"window\": 80, " MLE "}");
    model_rig all = rig_open(&bd_model_gev, "{" MLE "}"),
              newest = rig_open(&bd_model_gev, "{\"window\": 80, " MLE "}");
    bd_random random = {3};
    for (int block = 0; block <= 5000; block++) {
        double peak = refit_simulate(GEV, &random);
        push_block(&folded, block, block % 10 ? 5 : 1, peak);
        push_block(&windowed, block, block % 10 ? 5 : 1, peak);
        if (block % 10) {
            refit_push(&all, 0, peak);
            refit_push(&newest, 0, peak);
        }
    }
    cr_assert_lt(refit_stored_size(&folded), 12000);
    cr_assert_lt(refit_stored_size(&windowed), 8000);
    cr_assert_not(rig_observe(&folded, (bd_reading){.value = 99, .time_s = 61}));
    cr_assert(strstr(folded.error.message, "keep"));
    refit_push(&windowed, 61, 99);
    rig_refit(&folded);
    cr_assert_eq(refit_number(&folded, "fit.excluded"), 501);
    assert_same_fit(&folded, &all, 0.02);
    assert_same_fit(&windowed, &newest, 1e-3);
}

Test(refit_record, a_window_holds_the_newest_samples) {
    for (size_t c = 0; c < REFIT_CASES; c++) {
        const refit_case *truth = &refit_cases[c];
        model_rig rig = rig_open(truth->model, "{%s \"window\": 200, \"keep\": 10}", truth->needs);
        model_rig newest = rig_open(truth->model, "{%s \"keep\": 200}", truth->needs);
        refit_feed(&rig, truth, &(bd_random){1}, 1234);
        refit_feed(&rig, truth, &(bd_random){2}, 200);
        refit_feed(&newest, truth, &(bd_random){2}, 200);
        assert_same_fit(&rig, &newest, 1e-3);
    }
}

Test(refit_record, a_cluster_gives_its_peak_and_a_late_excess_can_join_two) {
    model_rig rig = rig_open(&bd_model_gpd, "{\"threshold\": 10, \"decluster\": 5, " MLE "}");
    model_rig peaks = rig_open(&bd_model_gpd, "{\"threshold\": 0, " MLE "}");
    bd_random random = {4};
    for (int storm = 0; storm < 80; storm++) {
        double peak = refit_simulate(GPD, &random);
        refit_push(&rig, storm * 100, 10 + peak / 2);
        refit_push(&rig, storm * 100 + 5, 10 + peak / 3); /* the gap itself still joins */
        refit_push(&rig, storm * 100 + 14, 10 + peak);
        refit_push(&rig, storm * 100 + 50, 10); /* not strictly over */
        refit_push(&peaks, 0, peak);
    }
    rig_refit(&rig);
    cr_assert_eq(refit_number(&rig, "fit.n"), 160);
    for (int storm = 0; storm < 80; storm++)
        refit_push(&rig, storm * 100 + 9, 10 + 1e-9);
    assert_same_fit(&rig, &peaks, 1e-3);
}

/* Daily readings, of which one in twenty is an excess; before day `from`, every other one. */
static void check_rate(const char *options, int from) {
    model_rig rig =
        rig_open(&bd_model_gpd, "{\"threshold\": 30, \"quantiles\": [0.5, 0.999], %s, " MLE "}", options);
    bd_random random = {5};
    for (int day = 1; day <= from + 4000; day++)
        refit_push(&rig, day * DAY, day % (day <= from ? 2 : 20) ? 0 : 30 + refit_simulate(GPD, &random));
    refit_view view = refit_fit(&rig);
    double scale = view.mean[0], shape = view.mean[1], count = 100 * 365.2425 / 20;
    ASSERT_NEAR(refit_number(&rig, "return_levels.1.value"), 30 + scale / shape * (pow(count, shape) - 1),
                1e-9);
    ASSERT_NEAR(refit_number(&rig, "quantiles.1.value"), 30 + scale / shape * (pow(50, shape) - 1), 1e-9);
    cr_assert(isnan(refit_number(&rig, "quantiles.0.value")), "the median is under the threshold");
    double by_scale = (pow(count, shape) - 1) / shape, by_log_rate = scale * pow(count, shape);
    double by_shape = (by_log_rate * log(count) - scale * by_scale) / shape;
    double known_rate = pow(by_scale * view.sd[0], 2) + pow(by_shape * view.sd[1], 2) +
                        2 * by_scale * by_shape * refit_number(&rig, "cov.0.1");
    double rate_var = (pow(refit_number(&rig, "return_levels.1.sd"), 2) - known_rate) / pow(by_log_rate, 2);
    ASSERT_NEAR(rate_var, (strstr(options, "per_period") ? 0.95 : 1) / 200, 1e-5);
    rig_close(&rig);
}

Test(refit_record, levels_of_excesses_take_in_their_rate_and_its_error) {
    check_rate("\"per_period\": 365.2425", 0);
    check_rate("\"period\": \"year\"", 0);
    check_rate("\"per_period\": 365.2425, \"window\": 200", 1000);
    check_rate("\"period\": \"year\", \"window\": 200, \"decluster\": 10", 1000);
}

/* The same readings, sent from `first` on in steps of `stride`, wrapping round. */
static model_rig windowed_peaks(const char *options, int first, int stride) {
    enum { DAYS = 20000 };
    model_rig rig = rig_open(
        &bd_model_gpd, "{\"threshold\": 30, \"window\": 200, \"quantiles\": [0.99], %s, " MLE "}", options);
    for (int i = 0; i < DAYS; i++) {
        int day = (DAYS + (first + i * stride) % DAYS) % DAYS;
        refit_push(&rig, day * DAY, day % 20 ? 0 : 30 + refit_simulate(GPD, &(bd_random){(uint64_t)day}));
    }
    rig_refit(&rig);
    return rig;
}

Test(refit_record, the_rate_of_peaks_in_a_window_does_not_depend_on_their_order) {
    const char *const specs[] = {"\"per_period\": 365", "\"period\": \"year\", \"decluster\": 10"};
    const int orders[][2] = {{-1, -1}, {0, 7919}, {-2000, 1}}; /* newest first, scattered, and backfilled */
    const char *const levels[] = {"return_levels.0", "quantiles.0"};
    for (size_t i = 0; i < 2; i++) {
        model_rig sorted = windowed_peaks(specs[i], 0, 1);
        for (size_t j = 0; j < 3; j++) {
            model_rig rig = windowed_peaks(specs[i], orders[j][0], orders[j][1]);
            for (size_t k = 0; k < 2; k++) {
                char value[32], sd[32];
                snprintf(value, sizeof value, "%s.value", levels[k]);
                snprintf(sd, sizeof sd, "%s.sd", levels[k]);
                ASSERT_NEAR(refit_number(&rig, value), refit_number(&sorted, value),
                            0.2 * refit_number(&sorted, sd));
            }
            rig_close(&rig);
        }
        rig_close(&sorted);
    }
}

/* Peaks come on every other day, and then stop while so many readings go on. The fits that are called for
 * must leave the bounds where a first fit of everything puts them. */
static void check_quiet_spell(const char *options, int peaks, int quiet_readings, double gap_s) {
    model_rig live = rig_open(&bd_model_gpd, "{\"threshold\": 30, %s}", options);
    model_rig fresh = rig_open(&bd_model_gpd, "{\"threshold\": 30, %s}", options);
    bd_random random = {7};
    for (int day = -2 * peaks; day < 0; day++) {
        double value = day % 2 ? 0 : 30 + refit_simulate(GPD, &random);
        refit_push(&live, day * DAY, value);
        refit_push(&fresh, day * DAY, value);
    }
    rig_refit(&live);
    int fits = 0;
    for (int i = 1; i <= quiet_readings; i++) {
        refit_push(&live, i * gap_s, 0);
        refit_push(&fresh, i * gap_s, 0);
        if (live.outcome.effects & BD_EFFECT_REFIT) {
            rig_refit(&live);
            fits++;
        }
    }
    cr_assert_lt(fits, 200);
    rig_refit(&fresh);
    ASSERT_NEAR(refit_number(&live, "return_levels.1.upper"), refit_number(&fresh, "return_levels.1.upper"),
                0.05 * refit_number(&fresh, "return_levels.1.sd"));
    rig_close(&live);
    rig_close(&fresh);
}

Test(refit_record, bounds_of_levels_follow_a_quiet_spell) {
    check_quiet_spell("\"per_period\": 10", 50, 3000, DAY);
    check_quiet_spell("\"period\": \"month\"", 50, 1, 10000 * DAY);
    check_quiet_spell("\"per_period\": 10, " MLE, 600, 60000, DAY); /* enough for profiles to be reused */
}

Test(refit_record, readings_older_than_folded_peaks_are_all_refused_and_leave_the_rate) {
    model_rig rig = rig_open(&bd_model_gpd, "{\"threshold\": 30, \"decluster\": 1, \"keep\": 10, "
                                            "\"per_period\": 365, " MLE "}");
    bd_random random = {6};
    for (int day = 0; day < 2000; day++)
        refit_push(&rig, day * DAY, day % 20 ? 0 : 30 + refit_simulate(GPD, &random));
    rig_refit(&rig);
    double level = refit_number(&rig, "return_levels.0.value");
    for (int day = -100; day < 0; day++)
        cr_assert_not(rig_observe(&rig, (bd_reading){.time_s = day * DAY, .value = day % 20 ? 0 : 31}));
    cr_assert_eq(refit_number(&rig, "return_levels.0.value"), level);
    rig_close(&rig);
}

Test(refit_record, excesses_without_a_period_have_no_return_levels) {
    model_rig rig = rig_open(&bd_model_gpd, "{\"threshold\": 0}");
    refit_feed(&rig, GPD, &(bd_random){6}, 50);
    rig_refit(&rig);
    json_t *report = rig_report(&rig);
    cr_assert_null(json_object_get(report, "return_levels"));
    json_decref(report);
    rig_close(&rig);
}

Test(refit_record, a_reading_outside_a_fixed_support_changes_nothing) {
    for (size_t c = 4; c < REFIT_CASES; c++) {
        model_rig rig = rig_open(refit_cases[c].model, "{}");
        size_t size = refit_stored_size(&rig);
        cr_assert_not(rig_observe(&rig, (bd_reading){.value = 0}));
        cr_assert_not(rig_observe(&rig, (bd_reading){.value = -1}));
        cr_assert_eq(rig.error.code, BD_BAD_READING);
        cr_assert_eq(refit_stored_size(&rig), size);
        rig_close(&rig);
    }
}

static void check_conflict(const bd_model *model, const char *from, const char *to, const char *expected) {
    model_rig rig = rig_open(model, "{%s}", from), next = rig_open(model, "{%s}", to);
    cr_assert_null(model->conflict(rig.options, next.options, rig.state), "nothing is learned yet");
    refit_feed(&rig, GPD, &(bd_random){7}, 300);
    const char *conflict = model->conflict(rig.options, next.options, rig.state);
    cr_assert_str_eq(conflict ? conflict : "none", expected, "from %s to %s", from, to);
    rig_close(&rig);
    rig_close(&next);
}

Test(refit_record, only_changes_that_lose_samples_conflict) {
    check_conflict(&bd_model_gev, "", MLE ", \"keep\": 10, \"prior\": \"empirical\", \"return_periods\": [5]",
                   "none");
    check_conflict(&bd_model_gev, "", "\"window\": 300", "none");
    check_conflict(&bd_model_gev, "\"window\": 100", "\"window\": 200", "none");
    check_conflict(&bd_model_gev, "", "\"window\": 299", "window");
    check_conflict(&bd_model_gev, "\"keep\": 10", "\"window\": 1000", "window");
    check_conflict(&bd_model_gev, "", "\"tail\": \"lower\"", "tail");
    check_conflict(&bd_model_gev, "\"block\": 60", "\"block\": 61", "block");
    check_conflict(&bd_model_gev, "\"block\": \"year\"", "\"block\": \"year\", \"block_start\": \"10-01\"",
                   "block_start");
    check_conflict(&bd_model_gpd, "\"threshold\": 0", "\"threshold\": 1", "threshold");
    check_conflict(&bd_model_gpd, "\"threshold\": 0", "\"threshold\": 0, \"decluster\": 1", "decluster");
}

Test(refit_record, bad_options_are_named) {
    const struct {
        const bd_model *model;
        const char *options, *named;
    } cases[] = {
        {&bd_model_gev, "\"block\": \"week\"", "block"},
        {&bd_model_gev, "\"block\": 0", "block"},
        {&bd_model_gev, "\"block\": \"day\", \"block_start\": \"10-01\"", "block_start"},
        {&bd_model_gev, "\"block\": \"year\", \"block_start\": \"02-29\"", "block_start"},
        {&bd_model_gev, "\"return_periods\": [1]", "return_periods"},
        {&bd_model_gev, "\"prior\": {\"scale\": {\"mean\": 1, \"sd\": 1}}", "median"},
        {&bd_model_gev, "\"prior\": {\"df\": {\"median\": 1, \"log_sd\": 1}}", "df"},
        {&bd_model_gev, "\"prior\": \"strong\"", "prior"},
        {&bd_model_gev, "\"keep\": 1e7", "keep"},
        {&bd_model_gev, "\"window\": 2", "window"},
        {&bd_model_gpd, "", "threshold"},
        {&bd_model_gpd, "\"threshold\": 0, \"period\": 1, \"per_period\": 1", "per_period"},
        {&bd_model_gamma, "\"tail\": \"lower\"", "tail"},
        {&bd_model_gamma, "\"quantiles\": [1]", "quantiles"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        model_rig rig = rig_open(cases[i].model, "{%s}", cases[i].options);
        cr_assert(!rig.state && strstr(rig.error.message, cases[i].named), "%s: %s", cases[i].options,
                  rig.error.message);
        rig_close(&rig);
    }
}

static void push_stream(model_rig *rig, int from, int to) {
    for (int i = from; i < to; i++)
        refit_push(rig, i, refit_simulate(GPD, &(bd_random){(uint64_t)i}));
}

static const struct {
    const bd_model *model;
    const char *options;
} stored[] = {{&bd_model_gev, "\"keep\": 20"},
              {&bd_model_gev, "\"keep\": 10, \"block\": 3"},
              {&bd_model_gpd, "\"threshold\": 1, \"decluster\": 1, \"period\": 10, \"window\": 30"},
              {&bd_model_weibull, "\"keep\": 20, \"quantiles\": 0.9, " MLE}};

Test(refit_record, a_reloaded_state_goes_on_as_if_never_stopped) {
    for (size_t s = 0; s < sizeof stored / sizeof *stored; s++) {
        json_t *reports[2];
        for (int reload = 0; reload < 2; reload++) {
            model_rig rig = rig_open(stored[s].model, "{%s}", stored[s].options);
            for (int i = 0; i < 900; i += 100) {
                push_stream(&rig, i, i + 100);
                if (i % 300 == 0)
                    rig_refit(&rig);
                if (reload)
                    rig_reload(&rig);
            }
            cr_assert_eq(refit_look(&rig).status, BD_STATUS_OK);
            reports[reload] = rig_report(&rig);
            json_object_del(json_object_get(reports[reload], "fit"), "seconds");
            rig_close(&rig);
        }
        cr_assert(json_equal(reports[0], reports[1]), "%s", stored[s].options);
        json_decref(reports[0]);
        json_decref(reports[1]);
    }
}

/* Returns whether the bytes loaded; then the state must stand being used. */
static bool load_and_use(size_t s, const char *bytes, size_t size) {
    model_rig rig = rig_open(stored[s].model, "{%s}", stored[s].options);
    bd_codec loader = bd_codec_loader(bytes, size);
    rig.model->transfer(rig.options, rig.state, &loader);
    if (!loader.failed) {
        json_decref(rig_report(&rig));
        for (int i = 0; i < 80; i++)
            rig_observe(&rig, (bd_reading){.value = 2 + i % 3, .time_s = 400 + 3 * i});
        refit_fit(&rig);
        rig_reload(&rig);
    }
    rig_close(&rig);
    return !loader.failed;
}

Test(refit_record, damaged_states_are_refused_or_harmless) {
    bd_random random = {8};
    for (size_t s = 0; s < sizeof stored / sizeof *stored; s++) {
        model_rig rig = rig_open(stored[s].model, "{%s}", stored[s].options);
        push_stream(&rig, 0, 300);
        rig_refit(&rig);
        bd_buffer saved = {0};
        bd_codec saver = bd_codec_saver(&saved);
        rig.model->transfer(rig.options, rig.state, &saver);
        for (size_t size = 0; size < saved.size; size += 7)
            cr_assert_not(load_and_use(s, saved.data, size));
        for (int trial = 0; trial < 100; trial++) {
            char *byte = &saved.data[bd_random_bits(&random) % saved.size], before = *byte;
            *byte = (char)bd_random_bits(&random);
            load_and_use(s, saved.data, saved.size);
            *byte = before;
        }
        bd_buffer_free(&saved);
        rig_close(&rig);
    }
}
