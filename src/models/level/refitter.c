/* Hands a level's record to a worker, and filters it again with the variances that come back. */
#include "models/level/level.h"

#include <stdlib.h>

static double every_s(const void *options) {
    (void)options;
    return 1;
}

static bool is_slow(const void *options) {
    (void)options;
    return false;
}

static void *begin(const void *parsed, void *state) {
    const bd_level_options *options = parsed;
    const bd_level *level = state;
    bd_level_fit *fit = calloc(1, sizeof *fit);
    if (!fit)
        return NULL;
    fit->unknowns = (bd_unknowns){.noise = level->kind == BD_NOISE_LEARNED,
                                  .drift = options->learns_drift,
                                  .least_noise = options->noise.least_var};
    fit->robust = options->robust;
    fit->variances = (bd_variances){.noise = 1, .drift = options->drift};
    fit->count = level->record.count;
    for (size_t i = 0; i < fit->count; i++)
        fit->entries[i] = *bd_level_record_at(&level->record, i);
    return fit;
}

static void run(void *fit, bd_cancel *cancel) {
    (void)cancel;
    bd_level_learn(fit);
}

static void replay(const bd_level_options *options, bd_level *level) {
    double drift = bd_level_drift(options, level);
    level->filter = level->record.wrapped ? BD_FLAT_FILTER : options->prior;
    level->gate = BD_OPEN_GATE;
    for (size_t i = 0; i < level->record.count; i++) {
        bd_sighting seen = bd_entry_sighting(bd_level_record_at(&level->record, i), level->learned.noise);
        bd_surprise surprise = bd_filter_compare(&level->filter, drift, seen);
        if (options->robust)
            bd_gate_pass(&level->gate, &level->filter, drift, seen, surprise);
        else
            bd_filter_take(&level->filter, seen, surprise);
    }
}

/* Whether readings older than the record still count, which only a small given drift allows. */
static bool remembers_more(const bd_level_options *options, const bd_level *level) {
    if (!level->fitted || !level->record.wrapped || options->learns_drift)
        return false;
    double span_s = level->filter.clock_s - bd_level_record_at(&level->record, 0)->time_s;
    return options->drift * span_s < 4 * level->filter.var;
}

static unsigned finish(const void *options, void *state, void *result) {
    const bd_level_fit *fit = result;
    bd_level *level = state;
    if (!fit->found)
        return 0;
    /* A filter that ran with a very different noise has weighed its past wrongly. */
    double rescale = fit->variances.noise / level->learned.noise;
    bool keeps_filter = remembers_more(options, level) && bd_within(rescale, 0.5, 2);
    level->learned = fit->variances;
    level->diagnosis = fit->diagnosis;
    level->fitted = true;
    if (keeps_filter)
        level->filter.var *= rescale;
    else
        replay(options, level);
    return 0;
}

const bd_refitter bd_level_refitter = {every_s, is_slow, begin, run, finish, free};
