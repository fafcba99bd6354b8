#include "support/refit_rig.h"

#include "support/daemon.h"

#include <criterion/criterion.h>
#include <math.h>

const refit_case refit_cases[REFIT_CASES] = {
    {&bd_model_gev, "", {0.3, 0.2, 0.1}},
    {&bd_model_gumbel, "", {0.3, 0.2}},
    {&bd_model_gpd, "\"threshold\": 0, \"per_period\": 1,", {0.2, 0.1}},
    {&bd_model_student_t, "", {0.3, 0.2, 1.2}},
    {&bd_model_weibull, "", {0.5, 0.2}},
    {&bd_model_gamma, "", {0.8, 0.2}},
    {&bd_model_lognormal, "", {0.2, -0.3}},
};

double refit_simulate(const refit_case *truth, bd_random *random) {
    return ((const bd_family *)truth->model->family)->quantile(truth->u, bd_random_uniform(random));
}

void refit_push(model_rig *rig, double time_s, double value) {
    if (!rig_observe(rig, (bd_reading){.value = value, .time_s = time_s}))
        cr_assert_fail("%s", rig->error.message);
}

void refit_feed(model_rig *rig, const refit_case *truth, bd_random *random, size_t count) {
    for (size_t i = 0; i < count; i++)
        refit_push(rig, 0, refit_simulate(truth, random));
}

refit_view refit_look(const model_rig *rig) {
    const char *message = NULL;
    refit_view view = {.status = rig->model->status(rig->options, rig->state, &message)};
    if (view.status != BD_STATUS_OK && !message)
        cr_assert_fail("status %d has no message", view.status);
    rig->model->estimate(rig->options, rig->state, 0, view.mean, view.sd);
    rig->model->interval(rig->options, rig->state, 0, view.lower, view.upper);
    for (size_t i = 0; i < BD_MAX_PARAMETERS; i++)
        view.sd[i] = sqrt(view.sd[i]);
    return view;
}

refit_view refit_fit(model_rig *rig) {
    rig_refit(rig);
    return refit_look(rig);
}

double refit_number(const model_rig *rig, const char *path) {
    json_t *report = rig_report(rig);
    double number = number_at(report, path);
    json_decref(report);
    return number;
}

double refit_distance(const model_rig *rig, const model_rig *reference) {
    refit_view got = refit_look(rig), want = refit_look(reference);
    double largest = 0;
    for (size_t i = 0; i < rig->model->components(rig->options); i++) {
        double distance = fabs(got.mean[i] - want.mean[i]) / want.sd[i];
        largest = isnan(distance) ? INFINITY : fmax(largest, distance);
    }
    return largest;
}

size_t refit_stored_size(const model_rig *rig) {
    bd_buffer saved = {0};
    bd_codec saver = bd_codec_saver(&saved);
    rig->model->transfer(rig->options, rig->state, &saver);
    size_t size = saved.size;
    bd_buffer_free(&saved);
    return size;
}
