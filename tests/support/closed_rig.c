#include "support/closed_rig.h"

#include <float.h>

model_rig closed_open(const bd_model *model, const char *spec) {
    char quoted[2048];
    snprintf(quoted, sizeof quoted, "%s", spec);
    for (char *quote = quoted; (quote = strchr(quote, '\''));)
        *quote = '"';
    return rig_open(model, "%s", quoted);
}

closed_summary closed_at(const model_rig *rig, double time_s) {
    closed_summary summary;
    const char *message = NULL;
    rig->model->estimate(rig->options, rig->state, time_s, summary.mean, summary.var);
    rig->model->interval(rig->options, rig->state, time_s, summary.lower, summary.upper);
    summary.status = rig->model->status(rig->options, rig->state, &message);
    if (summary.status != BD_STATUS_OK)
        cr_assert_not_null(message);
    return summary;
}

closed_summary closed_now(const model_rig *rig) {
    return closed_at(rig, -DBL_MAX);
}

void closed_take(model_rig *rig, bd_reading reading) {
    if (!rig_observe(rig, reading))
        cr_assert_fail("%s", rig->error.message);
}

void closed_take_value(model_rig *rig, double time_s, double value, double var) {
    closed_take(
        rig, (bd_reading){.value = value, .time_s = time_s, .var = var, .given = var > 0 ? BD_KEY_VAR : 0});
}

void closed_refuse(model_rig *rig, bd_reading reading, const char *words) {
    bd_buffer before = closed_saved(rig);
    cr_assert_not(rig_observe(rig, reading), "accepted, in spite of: %s", words);
    cr_assert(strstr(rig->error.message, words), "%s", rig->error.message);
    cr_assert(closed_saves_as(rig, &before));
    bd_buffer_free(&before);
}

bd_prediction closed_predict(const model_rig *rig, bd_reading where) {
    bd_prediction prediction;
    bd_error error = {0};
    cr_assert(rig->model->predict(rig->options, rig->state, &where, &prediction, &error), "%s",
              error.message);
    return prediction;
}

double closed_reported(const model_rig *rig, const char *path) {
    json_t *report = rig_report(rig);
    double number = number_at(report, path);
    json_decref(report);
    return number;
}

const char *closed_redefine(model_rig *rig, const char *spec) {
    model_rig other = closed_open(rig->model, spec);
    cr_assert(other.state, "%s", other.error.message);
    void *old_options = rig->options;
    const char *conflict = rig->model->conflict(old_options, other.options, rig->state);
    if (!conflict) {
        cr_assert_eq(rig->model->state_size(old_options), rig->model->state_size(other.options));
        if (rig->model->retune)
            rig->model->retune(old_options, other.options, rig->state);
        rig->options = other.options;
        other.options = old_options;
    }
    rig_close(&other);
    return conflict ? conflict : "";
}

bd_buffer closed_saved(const model_rig *rig) {
    bd_buffer saved = {0};
    bd_codec saver = bd_codec_saver(&saved);
    rig->model->transfer(rig->options, rig->state, &saver);
    return saved;
}

bool closed_saves_as(const model_rig *rig, const bd_buffer *saved) {
    bd_buffer now = closed_saved(rig);
    bool same = bd_text_equal((bd_text){now.data, now.size}, (bd_text){saved->data, saved->size});
    bd_buffer_free(&now);
    return same;
}

bool closed_covers(const closed_summary *summary, size_t component, double truth) {
    return summary->lower[component] <= truth && truth <= summary->upper[component];
}

void score_tally_add(score_tally *tally, double score) {
    if (isnan(score))
        return;
    tally->count++;
    tally->sum += score;
    tally->squares += score * score;
    tally->inside += fabs(score) < 1.96;
}

void score_tally_check(const score_tally *tally, double slack) {
    cr_assert_geq(tally->count, 1000);
    double error = 4 / sqrt(tally->count), mean = tally->sum / tally->count;
    cr_assert(fabs(mean) < error + slack, "the scores' mean is %g", mean);
    ASSERT_CLOSE(tally->squares / tally->count, 1, M_SQRT2 * error + 2 * slack);
    ASSERT_CLOSE(tally->inside / tally->count, 0.95, sqrt(0.05 / 0.95) * error + slack / 2);
}

double simulate_poisson(bd_random *random, double mean) {
    double left = bd_random_uniform(random), mass = exp(-mean), count = 0;
    while (left > mass && mass > 0) {
        left -= mass;
        mass *= mean / ++count;
    }
    return count;
}

double simulate_binomial(bd_random *random, int trials, double chance) {
    double successes = 0;
    for (int i = 0; i < trials; i++)
        successes += bd_random_uniform(random) < chance;
    return successes;
}
