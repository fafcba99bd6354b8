#include "models/refit/record.h"

#include <float.h>
#include <math.h>
#include <string.h>

static size_t held(const bd_record *record) {
    return record->values.size + bd_group_count(&record->groups);
}

/* Whether the next sample makes a batch of old ones due for folding. */
static bool is_full(const bd_record *record, const bd_refit_options *options) {
    return options->window == 0 && held(record) >= options->keep + BD_DIGEST_BATCH;
}

static bool make_room(bd_record *record, const bd_refit_options *options, bd_error *error) {
    bool roomy = bd_record_has_groups(options) ? bd_queue_reserve(&record->groups, BD_WIDTH(bd_group))
                                               : bd_queue_reserve(&record->values, 1);
    return (roomy && (!is_full(record, options) || bd_digest_reserve(&record->folded))) ||
           bd_fail_memory(error);
}

static void fold(bd_record *record, const bd_refit_options *options, double *samples, size_t count) {
    for (size_t i = 0; bd_family_is_positive(options->family) && i < count; i++)
        samples[i] = log(samples[i]);
    bd_digest_fold(&record->folded, samples, count);
}

static void add_value(bd_record *record, const bd_refit_options *options, double sample,
                      bd_record_news *news) {
    *news = (bd_record_news){.outdates = true, .change = {sample, NAN}, .settled = sample};
    double *oldest = bd_queue_front(&record->values);
    if (is_full(record, options)) {
        fold(record, options, oldest, BD_DIGEST_BATCH);
        bd_queue_drop_front(&record->values, BD_DIGEST_BATCH);
    } else if (options->window > 0 && record->values.size >= options->window) {
        news->change.removed = *oldest;
        bd_queue_drop_front(&record->values, 1);
    }
    bd_queue_push(&record->values, sample);
}

static bd_group retire_oldest(bd_record *record) {
    bd_group oldest = *bd_group_at(&record->groups, 0);
    bd_queue_drop_front(&record->groups, BD_WIDTH(bd_group));
    record->retired++;
    record->horizon_s = oldest.reach.end_s;
    return oldest;
}

static void fold_groups(bd_record *record, const bd_refit_options *options) {
    double samples[BD_DIGEST_BATCH], usual = 0;
    if (bd_refit_has_blocks(options))
        usual = bd_groups_usual_members(&record->groups, held(record) - 1, samples, BD_DIGEST_BATCH);
    size_t count = 0;
    for (size_t i = 0; i < BD_DIGEST_BATCH; i++) {
        bd_group oldest = retire_oldest(record);
        if (bd_block_is_complete(&oldest, usual))
            samples[count++] = oldest.largest;
    }
    record->excluded += BD_DIGEST_BATCH - count;
    fold(record, options, samples, count);
}

static void insert_group(bd_record *record, const bd_refit_options *options, size_t index, bd_group group) {
    bool full = is_full(record, options);
    bd_queue_insert(&record->groups, index * BD_WIDTH(bd_group), &group, BD_WIDTH(bd_group));
    if (full)
        fold_groups(record, options);
}

/* The sample that a block gives, or NaN. */
static double block_sample(const bd_group *block, double usual_members) {
    return bd_block_is_complete(block, usual_members) ? block->largest : NAN;
}

/* A new block closes the one before it, which only now becomes a sample. */
static void open_block(bd_record *record, const bd_refit_options *options, bd_group block,
                       double usual_members, bd_record_news *news) {
    size_t count = held(record);
    if (count > 0) {
        news->outdates = true;
        news->settled = news->change.added =
            block_sample(bd_group_at(&record->groups, count - 1), usual_members);
    }
    if (options->window > 0 && count > options->window && !isnan(news->change.added))
        news->change.removed =
            block_sample(bd_group_at(&record->groups, count - 1 - options->window), usual_members);
    insert_group(record, options, count, block);
}

static void add_to_block(bd_record *record, const bd_refit_options *options, bd_group one,
                         double usual_members, bd_record_news *news) {
    double time_s = one.reach.start_s;
    size_t count = held(record), index = bd_groups_find(&record->groups, time_s);
    bool closed = index + 1 < count;
    bool in_window = options->window == 0 || index + 1 + options->window >= count;
    if (bd_groups_reach(&record->groups, index, time_s)) {
        bd_group *block = bd_group_at(&record->groups, index);
        double before = block_sample(block, usual_members);
        bd_group_absorb(block, &one);
        news->outdates = closed;
        if (closed && in_window && block_sample(block, usual_members) != before)
            news->change = (bd_change){block_sample(block, usual_members), before};
        return;
    }
    one.reach = bd_calendar_block(&options->blocks, time_s);
    if (index == count) {
        open_block(record, options, one, usual_members, news);
    } else { /* a late reading, in a block that had none */
        news->outdates = true;
        news->change.added = options->window == 0 ? block_sample(&one, usual_members) : NAN;
        insert_group(record, options, index, one);
    }
    /* A window is of complete blocks, so twice as many are held. */
    if (options->window > 0 && held(record) > 2 * options->window + 1)
        retire_oldest(record);
}

static void join_cluster(bd_record *record, size_t index, const bd_group *one, double time_s,
                         bd_record_news *news) {
    bd_group *cluster = bd_group_at(&record->groups, index);
    if (one->largest > cluster->largest)
        news->change = (bd_change){one->largest, cluster->largest};
    bd_group_absorb(cluster, one);
    if (bd_groups_reach(&record->groups, index + 1, time_s)) { /* a late excess bridges two clusters */
        news->change = (bd_change){NAN, fmin(cluster[0].largest, cluster[1].largest)};
        bd_group_absorb(cluster, cluster + 1);
        bd_queue_remove(&record->groups, (index + 1) * BD_WIDTH(bd_group), BD_WIDTH(bd_group));
    }
}

/* Returns its sample. From now on excesses are counted from its last member. Only readings that came in order
 * tell how many lay before that; otherwise the cluster takes an equal share, which keeps the rate. */
static double drop_oldest_cluster(bd_record *record, double gap_s) {
    double equal_share = ((double)record->readings - record->uncounted) / (double)held(record);
    bd_group oldest = retire_oldest(record);
    record->first_s = oldest.reach.end_s - gap_s;
    bool in_order = oldest.readings_seen > record->uncounted;
    record->uncounted = in_order ? oldest.readings_seen : record->uncounted + equal_share;
    record->excesses -= oldest.members;
    return oldest.largest;
}

static void add_to_cluster(bd_record *record, const bd_refit_options *options, bd_group one,
                           bd_record_news *news) {
    double time_s = one.reach.start_s, gap_s = options->decluster_s;
    size_t count = held(record), index = bd_groups_find(&record->groups, time_s);
    if (gap_s > 0)
        one.reach = (bd_stretch){time_s - gap_s, nextafter(time_s + gap_s, INFINITY)};
    news->outdates = true;
    if (bd_groups_reach(&record->groups, index, time_s)) {
        join_cluster(record, index, &one, time_s, news);
        return;
    }
    news->change.added = one.largest;
    if (gap_s == 0)
        news->settled = one.largest;
    else if (index == count && count > 0)
        news->settled = bd_group_at(&record->groups, count - 1)->largest;
    insert_group(record, options, index, one);
    if (options->window > 0 && held(record) > options->window)
        news->change.removed = drop_oldest_cluster(record, gap_s);
}

static void count_reading(bd_record *record, double time_s) {
    if (record->readings == 0 || time_s < record->first_s)
        record->first_s = time_s;
    if (record->readings == 0 || time_s > record->last_s)
        record->last_s = time_s;
    record->readings++;
}

/* Whether a quantity that is not negative has passed a rung of a ladder with steps of 3% to 6%: the rungs are
 * where a double's exponent or its first four binary places change. */
static bool passed_rung(double before, double after) {
    uint64_t bits[2];
    memcpy(bits, (double[]){before, after}, sizeof bits);
    return (bits[0] ^ bits[1]) >> (DBL_MANT_DIG - 1 - 4) != 0;
}

/* A reading short of the threshold lowers the rate of peaks. Levels follow that at once, but the skew of
 * their bounds takes a fit. Returns whether one is due. */
static bool count_quiet_reading(bd_record *record, double time_s) {
    double span_s = record->last_s - record->first_s, counted = (double)record->readings - record->uncounted;
    count_reading(record, time_s);
    return passed_rung(counted, counted + 1) || passed_rung(span_s, record->last_s - record->first_s);
}

bool bd_record_add(bd_record *record, const bd_refit_options *options, const bd_reading *reading,
                   double usual_members, bd_record_news *news, bd_error *error) {
    *news = (bd_record_news){.change = {NAN, NAN}, .settled = NAN};
    double sample = options->sign * (reading->value - options->threshold), time_s = reading->time_s;
    if (options->family->sampling == BD_SAMPLE_POSITIVE && !(sample > 0))
        return bd_fail(error, BD_BAD_READING, "value must be above 0 for this model, and is %g", sample);
    bool counts = options->family->sampling != BD_SAMPLE_EXCESSES || sample > 0;
    bool too_late = record->retired > 0 && time_s < record->horizon_s;
    if (too_late && options->window > 0)
        return true;
    if (too_late) /* also short of the threshold: such readings without their peaks would dilute the rate */
        return bd_fail(
            error, BD_BAD_READING,
            "time lies among samples that are folded already; send readings in order, or raise keep");
    if (!counts) {
        news->outdates =
            count_quiet_reading(record, time_s) && options->period_count + options->quantile_count > 0;
        return true;
    }
    if (!make_room(record, options, error))
        return false;
    count_reading(record, time_s);
    record->excesses++;
    bool late = time_s < record->last_s;
    bd_group one = {{time_s, time_s}, sample, 1, late ? 0 : (double)record->readings};
    if (bd_refit_has_blocks(options))
        add_to_block(record, options, one, usual_members, news);
    else if (bd_record_has_groups(options))
        add_to_cluster(record, options, one, news);
    else
        add_value(record, options, sample, news);
    return true;
}

double bd_record_size(const bd_record *record) {
    return (double)held(record) + record->folded.total;
}

/* A count among so many readings is binomial, and one over a stretch of time is Poisson. */
bd_rates bd_record_rates(const bd_record *record, const bd_refit_options *options) {
    double samples = bd_record_size(record), readings = (double)record->readings - record->uncounted;
    double share = fmin(record->excesses / readings, 1);
    bd_rates rates = {.share = share, .share_log_sd = sqrt((1 - share) / record->excesses)};
    if (options->per_period > 0) {
        rates.per_period = options->per_period * samples / readings;
        rates.per_period_log_sd = sqrt(fmax(1 - samples / readings, 0) / samples);
    } else {
        /* Each reading stands for one gap. The first has none before it, until a window has moved on. */
        double gaps = record->uncounted == 0 ? readings - 1 : readings;
        double stretch_s = (record->last_s - record->first_s) * readings / gaps;
        rates.per_period = stretch_s > 0 ? options->period.length_s * samples / stretch_s : NAN;
        rates.per_period_log_sd = sqrt(1 / samples);
    }
    return rates;
}

const char *bd_record_conflict(const bd_record *record, const bd_refit_options *old,
                               const bd_refit_options *options) {
    if (record->readings == 0)
        return NULL;
    if (old->sign != options->sign)
        return "tail";
    if (old->threshold != options->threshold)
        return "threshold";
    if (old->decluster_s != options->decluster_s)
        return "decluster";
    if (old->blocks.unit != options->blocks.unit || old->blocks.length_s != options->blocks.length_s)
        return "block";
    if (old->blocks.first_month != options->blocks.first_month ||
        old->blocks.first_day != options->blocks.first_day)
        return "block_start";
    bool narrows = options->window > 0 && (old->window == 0 || options->window < old->window);
    bool discards = narrows && (record->folded.total > 0 || held(record) > options->window);
    return discards || bd_record_has_groups(old) != bd_record_has_groups(options) ? "window" : NULL;
}

bool bd_record_copy(const bd_record *record, bd_record *copy) {
    *copy = *record;
    copy->values = copy->groups = copy->folded.clusters = (bd_queue){0};
    return bd_queue_copy(&record->values, &copy->values) && bd_queue_copy(&record->groups, &copy->groups) &&
           bd_queue_copy(&record->folded.clusters, &copy->folded.clusters);
}

void bd_record_free(bd_record *record) {
    bd_queue_free(&record->values);
    bd_queue_free(&record->groups);
    bd_queue_free(&record->folded.clusters);
}
