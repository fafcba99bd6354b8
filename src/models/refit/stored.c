/* A refit model's state as it is stored. The order of the fields is the stored format. */
#include "models/refit/refit.h"
#include "models/refit/state.h"

#include <math.h>

enum { MAX_HELD = 2 * BD_MAX_KEEP + 2 * BD_DIGEST_BATCH };

static bool is_sample(const bd_refit_options *options, double value) {
    return fabs(value) <= BD_LARGEST_SAMPLE && (value > 0 || !bd_family_is_positive(options->family));
}

static bool is_sound(const bd_record *record, const bd_refit_options *options) {
    const double *values = bd_queue_front(&record->values);
    for (size_t i = 0; i < record->values.size; i++)
        if (!is_sample(options, values[i]))
            return false;
    for (size_t i = 0; i < bd_group_count(&record->groups); i++) {
        const bd_group *group = bd_group_at(&record->groups, i);
        if (!is_sample(options, group->largest) || group->members < 1 || group->members > 0x1p60 ||
            group->reach.start_s > group->reach.end_s)
            return false;
    }
    return (record->readings > 0 || bd_record_size(record) == 0) && record->excluded < INT64_MAX / 2 &&
           isfinite(record->horizon_s + record->first_s + record->last_s + record->uncounted +
                    record->excesses);
}

static void transfer_record(bd_record *record, const bd_refit_options *options, bd_codec *codec) {
    if (bd_record_has_groups(options))
        bd_queue_transfer(&record->groups, BD_WIDTH(bd_group), MAX_HELD, codec);
    else
        bd_queue_transfer(&record->values, 1, MAX_HELD, codec);
    bd_digest_transfer(&record->folded, codec);
    bd_codec_u64(codec, &record->readings);
    bd_codec_u64(codec, &record->retired);
    bd_codec_u64(codec, &record->excluded);
    bd_codec_f64(codec, &record->horizon_s);
    bd_codec_f64(codec, &record->first_s);
    bd_codec_f64(codec, &record->last_s);
    bd_codec_f64(codec, &record->uncounted);
    bd_codec_f64(codec, &record->excesses);
    if (bd_codec_loading(codec))
        bd_codec_require(codec, is_sound(record, options));
}

static void transfer_facts(bd_fit_facts *facts, bd_codec *codec) {
    facts->method = (bd_method)bd_codec_count(codec, facts->method, BD_METHOD_COUNT - 1);
    bd_codec_u64(codec, &facts->samples);
    bd_codec_u64(codec, &facts->excluded);
    bd_codec_u64(codec, &facts->passes);
    bd_codec_require(codec, (facts->samples | facts->excluded | facts->passes) <= INT64_MAX);
    bd_codec_f64(codec, &facts->nll);
    bd_codec_f64(codec, &facts->seconds);
    bd_codec_f64(codec, &facts->elbo);
    bd_codec_f64(codec, &facts->ess);
    bd_codec_f64(codec, &facts->rhat);
    bd_codec_u32(codec, &facts->divergences);
}

static void transfer_form(bd_marginal *form, bd_codec *codec) {
    bd_codec_f64(codec, &form->mean);
    bd_codec_f64(codec, &form->median);
    bd_codec_f64(codec, &form->lower);
    bd_codec_f64(codec, &form->upper);
    bd_codec_f64(codec, &form->sd);
}

static void transfer_levels(bd_queue *levels, bd_codec *codec) {
    size_t count = bd_codec_count(codec, levels->size / BD_WIDTH(bd_marginal), 2 * (size_t)BD_MAX_LEVELS);
    if (bd_codec_loading(codec)) {
        if (!bd_codec_require(codec, bd_queue_reserve(levels, count * BD_WIDTH(bd_marginal))))
            return;
        levels->size = count * BD_WIDTH(bd_marginal);
        if (count > 0)
            memset(levels->memory, 0, count * sizeof(bd_marginal));
    }
    for (size_t i = 0; i < count; i++)
        transfer_form((bd_marginal *)bd_queue_front(levels) + i, codec);
}

static void transfer_posterior(bd_posterior *posterior, const bd_refit_options *options, bd_codec *codec) {
    size_t count = options->family->count;
    posterior->verdict = (bd_verdict)bd_codec_count(codec, posterior->verdict, BD_FIT_NORMAL_LIMIT);
    bd_codec_require(codec, posterior->verdict != BD_FIT_NORMAL_LIMIT || options->family->limit != 0);
    transfer_facts(&posterior->facts, codec);
    bd_codec_f64(codec, &posterior->usual_members);
    bd_codec_f64(codec, &posterior->steps);
    bd_codec_f64(codec, &posterior->form_steps_left);
    if (!bd_posterior_is_known(posterior))
        return;
    bd_codec_f64(codec, &posterior->frame.centre);
    bd_codec_f64(codec, &posterior->frame.spread);
    bd_codec_require(codec, isfinite(posterior->frame.centre + posterior->frame.spread) &&
                                posterior->frame.spread > 0);
    bd_codec_f64s(codec, posterior->at, count);
    for (size_t i = 0; i < count; i++) {
        bd_codec_f64s(codec, posterior->covariance.at[i], count);
        bd_codec_f64s(codec, posterior->correlation.at[i], count);
        transfer_form(&posterior->components[i], codec);
        bd_codec_f64s(codec, posterior->knots[i], BD_KNOTS);
    }
    transfer_levels(&posterior->levels, codec);
}

void bd_refit_transfer(const void *options, void *state, bd_codec *codec) {
    bd_refit_state *self = state;
    transfer_record(&self->record, options, codec);
    transfer_posterior(&self->posterior, options, codec);
}
