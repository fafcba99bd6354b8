/* What holds for every closed-form model. */
#include "support/closed_rig.h"

TestSuite(closed, .timeout = 600);

typedef struct {
    const bd_model *model;
    const char *spec;
    bool with_var;
} variant;

#define PRIOR "'prior': {'mean': 1, 'var': 100}"

static const variant variants[] = {
    {&bd_model_normal, "{}", false},
    {&bd_model_normal, "{}", true},
    {&bd_model_normal, "{'half_life': 50, " PRIOR "}", true},
    {&bd_model_normal, "{'resolution': 0.1, " PRIOR "}", false},
    {&bd_model_level, "{}", false},
    {&bd_model_level, "{'robust': true}", false},
    {&bd_model_level, "{'robust': true}", true},
    {&bd_model_level, "{'drift': 0.1, " PRIOR "}", true},
    {&bd_model_level, "{'drift': 0}", false},
    {&bd_model_linear, "{'features': 2}", false},
    {&bd_model_linear, "{'features': 2}", true},
    {&bd_model_linear, "{'features': 2, " PRIOR "}", true},
    {&bd_model_linear, "{'features': 2, 'intercept': false, " PRIOR "}", false},
    {&bd_model_polynomial, "{'degree': 0}", false},
    {&bd_model_polynomial, "{'degree': 2}", true},
    {&bd_model_polynomial, "{'degree': 2, 'half_life': 50, " PRIOR "}", true},
    {&bd_model_bernoulli, "{}", false},
    {&bd_model_bernoulli, "{'half_life': 50}", false},
    {&bd_model_poisson, "{}", false},
    {&bd_model_poisson, "{'half_life': 50}", false},
};

#define EACH_VARIANT(kind)                                                                                   \
    for (const variant *kind = variants; (kind) < variants + sizeof variants / sizeof *variants; (kind)++)

static bd_reading ordinary(const variant *kind, bd_random *random, int index, double *x) {
    x[0] = bd_random_normal(random);
    x[1] = bd_random_normal(random);
    return (bd_reading){.value = simulate_binomial(random, 20, 0.3),
                        .time_s = index,
                        .var = 4,
                        .t = x[0],
                        .x = x,
                        .features = 2,
                        .trials = 20,
                        .exposure = 2,
                        .given = kind->model->keys & (kind->with_var ? ~0U : ~(unsigned)BD_KEY_VAR)};
}

static model_rig warmed(const variant *kind, bd_random *random, int readings) {
    model_rig rig = closed_open(kind->model, kind->spec);
    cr_assert(rig.state, "%s", rig.error.message);
    double x[2];
    for (int i = 0; i < readings; i++)
        closed_take(&rig, ordinary(kind, random, i, x));
    if (rig.model->refitter)
        rig_refit(&rig);
    return rig;
}

Test(closed, a_reloaded_state_goes_on_bit_for_bit) {
    EACH_VARIANT(kind) {
        bd_random random = {1};
        model_rig steady = warmed(kind, &random, 0), reloaded = warmed(kind, &random, 0);
        for (int i = 0; i < 700; i++) {
            if (i < 10 || i % 23 == 0)
                rig_reload(&reloaded);
            double x[2], got[2][BD_MAX_COMPONENTS] = {0}, want[2][BD_MAX_COMPONENTS] = {0};
            bd_reading reading = ordinary(kind, &random, i - (i % 7 == 6), x);
            closed_take(&steady, reading);
            closed_take(&reloaded, reading);
            if (kind->model->refitter && i % 100 == 20) {
                rig_refit(&steady);
                rig_refit(&reloaded);
            }
            kind->model->estimate(steady.options, steady.state, i, want[0], want[1]);
            kind->model->estimate(reloaded.options, reloaded.state, i, got[0], got[1]);
            cr_assert_arr_eq(got, want, sizeof got, "%s at %d", kind->spec, i);
            cr_assert_arr_eq(&reloaded.outcome.score, &steady.outcome.score, sizeof(double));
            cr_assert_eq(reloaded.outcome.effects, steady.outcome.effects);
        }
        rig_close(&steady);
        rig_close(&reloaded);
    }
}

Test(closed, a_damaged_state_is_refused_or_harmless) {
    EACH_VARIANT(kind) {
        bd_random random = {2};
        model_rig rig = warmed(kind, &random, 12);
        bd_buffer saved = closed_saved(&rig);
        for (size_t damaged = 0; damaged < 2 * saved.size; damaged++) {
            bool cut = damaged >= saved.size;
            char *byte = &saved.data[damaged % saved.size], original = *byte;
            *byte = (char)(cut ? (uint64_t)original : bd_random_bits(&random));
            model_rig victim = closed_open(kind->model, kind->spec);
            bd_codec loader = bd_codec_loader(saved.data, cut ? damaged - saved.size : saved.size);
            kind->model->transfer(victim.options, victim.state, &loader);
            cr_assert(loader.failed || !cut);
            if (!loader.failed) {
                double x[2];
                rig_observe(&victim, ordinary(kind, &random, 12, x));
                if (kind->model->refitter)
                    rig_refit(&victim);
                closed_now(&victim);
            }
            rig_close(&victim);
            *byte = original;
        }
        bd_buffer_free(&saved);
        rig_close(&rig);
    }
}

static double one_of(bd_random *random, const double *choices, size_t count, double usual) {
    size_t choice = bd_random_bits(random) % (2 * count);
    return choice < count ? choices[choice] : usual;
}

/* Within what the engine lets through. */
static bd_reading extreme(const variant *kind, bd_random *random, int index, double *x) {
    static const double sizes[] = {0, 5e-324, 1e-100, 1e-40, 1e15, 1e40, 1e100, -1e100};
    static const double vars[] = {1e-200, 1e-30, 1e30, 1e200}, times[] = {-1e12, 0, 5e-324, 2e9};
    bd_reading reading = ordinary(kind, random, index, x);
    double *const numbers[] = {&reading.value, &reading.t, &reading.trials, &reading.exposure, &x[0], &x[1]};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        *numbers[i] = one_of(random, sizes, sizeof sizes / sizeof *sizes, *numbers[i]);
    reading.var = one_of(random, vars, 4, reading.var);
    reading.time_s = one_of(random, times, 4, reading.time_s);
    return reading;
}

static void assert_finite(const variant *kind, const model_rig *rig, int run) {
    closed_summary summary = closed_at(rig, 2e9);
    for (size_t i = 0; i < bd_model_components(rig->model, rig->options); i++)
        if (!isfinite(summary.mean[i]) || !isfinite(summary.var[i]) || !(summary.var[i] >= 0) ||
            !isfinite(summary.lower[i]) || !isfinite(summary.upper[i]) ||
            isnan(rig->model->cdf(rig->options, rig->state, 2e9, i, 0.3)))
            cr_assert_fail("%s %s, run %d: %g, var %g, from %g to %g", kind->model->name, kind->spec, run,
                           summary.mean[i], summary.var[i], summary.lower[i], summary.upper[i]);
}

Test(closed, no_reading_spoils_a_posterior) {
    const int runs = getenv("BAYESD_LONG") ? 5000 : 150;
    EACH_VARIANT(kind) {
        for (int run = 0; run < runs; run++) {
            bd_random random = {(uint64_t)run};
            model_rig rig = warmed(kind, &random, 56);
            for (int i = 56; i < 68; i++) {
                double x[2];
                bd_buffer before = closed_saved(&rig);
                bool accepted =
                    rig_observe(&rig, i < 62 ? extreme(kind, &random, i, x) : ordinary(kind, &random, i, x));
                if (!accepted)
                    cr_assert(closed_saves_as(&rig, &before));
                bd_buffer_free(&before);
                if (kind->model->refitter && i % 6 == 0)
                    rig_refit(&rig);
                assert_finite(kind, &rig, run);
            }
            rig_reload(&rig);
            rig_close(&rig);
        }
    }
}

Test(closed, draws_the_interval_and_the_distribution_function_agree) {
    enum { DRAWS = 20000 };
    static double draws[DRAWS * 3];
    EACH_VARIANT(kind) {
        bd_random random = {3};
        model_rig rig = warmed(kind, &random, 14);
        closed_summary summary = closed_at(&rig, 20);
        cr_assert(kind->model->draw(rig.options, rig.state, 20, &random, DRAWS, draws, NULL, &rig.error));
        size_t components = bd_model_components(rig.model, rig.options);
        for (size_t k = 0; k < components; k++) {
            double squares = 0, under = 0, inside = 0;
            for (size_t i = 0; i < DRAWS; i++) {
                double draw = draws[i * components + k];
                squares += pow(draw - summary.mean[k], 2);
                under += draw < summary.upper[k];
                inside += closed_covers(&summary, k, draw);
            }
            ASSERT_CLOSE(squares / DRAWS, summary.var[k], 0.06);
            ASSERT_SHARE(under, DRAWS, 0.975);
            ASSERT_SHARE(inside, DRAWS, 0.95);
            ASSERT_CLOSE(kind->model->cdf(rig.options, rig.state, 20, k, summary.lower[k]), 0.025, 1e-9);
        }
        rig_close(&rig);
    }
}

Test(closed, a_bad_spec_is_refused_with_its_cause) {
    const struct {
        const bd_model *model;
        const char *spec, *words;
    } cases[] = {
        {&bd_model_normal, "{'noise_var': 0}", "noise_var"},
        {&bd_model_normal, "{'noise_var': 5e-324}", "noise_var"},
        {&bd_model_normal, "{'half_life': -1}", "half_life"},
        {&bd_model_normal, "{'prior': {'mean': 0}}", "var"},
        {&bd_model_normal, "{'prior': {'mean': 0, 'sd': 1}}", "sd"},
        {&bd_model_normal, "{'prior': {'mean': 1e308, 'var': 1}}", "mean"},
        {&bd_model_normal, "{'prior': 'weak'}", "prior"},
        {&bd_model_level, "{'drift': -1}", "drift"},
        {&bd_model_level, "{'half_life': 1}", "half_life"},
        {&bd_model_linear, "{}", "features"},
        {&bd_model_linear, "{'features': 65}", "features"},
        {&bd_model_linear, "{'features': 2, 'prior': {'mean': [1, 2], 'var': 1}}", "array of 3"},
        {&bd_model_polynomial, "{'degree': 0, 'intercept': false}", "degree"},
        {&bd_model_bernoulli, "{'prior': {'alpha': 1, 'beta': 0}}", "beta"},
        {&bd_model_poisson, "{'prior': {'alpha': 1}}", "alpha"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        model_rig rig = closed_open(cases[i].model, cases[i].spec);
        cr_assert(!rig.state && strstr(rig.error.message, cases[i].words), "%s: %s", cases[i].spec,
                  rig.error.message);
        rig_close(&rig);
    }
}
