#include "models/closed/counts.h"

void bd_counts_parse(const bd_model *model, bd_fields *spec, void *parsed) {
    const bd_counts_family *family = model->family;
    bd_counts_options *options = parsed;
    bd_fields prior = bd_fields_inner(spec, bd_field(spec, "prior"), "prior");
    double least_against = bd_lesser(family->jeffreys.against, BD_LEAST_COUNT);
    options->prior.events = bd_bounded_field(&prior, family->events_key, BD_LEAST_COUNT, BD_LARGEST_VALUE,
                                             family->jeffreys.events);
    options->prior.against = bd_bounded_field(&prior, family->against_key, least_against, BD_LARGEST_VALUE,
                                              family->jeffreys.against);
    bd_fields_close(&prior);
    options->halvings_per_s = bd_fading_parse(spec);
    options->cumulative = bd_field_bool(spec, "cumulative", false);
}

const char *bd_counts_conflict(const void *old_options, const void *new_options, const void *state) {
    const bd_counts_options *old = old_options, *options = new_options;
    const bd_counts *counts = state;
    if (counts->clock_s == BD_NEVER)
        return NULL;
    if (old->prior.events != options->prior.events || old->prior.against != options->prior.against)
        return "prior";
    return old->cumulative != options->cumulative ? "cumulative" : NULL;
}

size_t bd_counts_size(const void *options) {
    (void)options;
    return sizeof(bd_counts);
}

void bd_counts_init(const void *options, void *state) {
    (void)options;
    *(bd_counts *)state = (bd_counts){.clock_s = BD_NEVER, .latest = NAN};
}

static void transfer_pair(bd_codec *codec, bd_count_pair *pair) {
    const double most = 1e20 * BD_LARGEST_VALUE;
    bd_bounded_transfer(codec, &pair->events, 0, most);
    bd_bounded_transfer(codec, &pair->against, 0, most);
}

void bd_counts_transfer(const void *options, void *state, bd_codec *codec) {
    (void)options;
    bd_counts *counts = state;
    transfer_pair(codec, &counts->total);
    bd_clock_transfer(codec, &counts->clock_s);
    transfer_pair(codec, &counts->counters);
    bd_codec_f64(codec, &counts->latest);
    bd_codec_u64(codec, &counts->jitter.state);
}

static bool fell(const bd_counts *counts, bd_count_pair counters) {
    return counters.events < counts->counters.events || counters.against < counts->counters.against;
}

bd_counters_move bd_counters_compare(const bd_counts *counts, bd_count_pair counters, double time_s) {
    if (counts->clock_s == BD_NEVER)
        return BD_COUNTERS_FIRST;
    if (time_s < counts->clock_s)
        return BD_COUNTERS_LATE;
    return fell(counts, counters) ? BD_COUNTERS_RESTARTED : BD_COUNTERS_ROSE;
}

bd_count_pair bd_counters_take(const bd_counts_options *options, bd_counts *counts, bd_count_pair counters,
                               double time_s) {
    bd_count_pair from = fell(counts, counters) ? (bd_count_pair){0, 0} : counts->counters;
    bd_counts_advance(options, counts, time_s);
    counts->counters = counters;
    counts->latest = NAN;
    return (bd_count_pair){counters.events - from.events, counters.against - from.against};
}
