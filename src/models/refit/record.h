/* Turns readings into samples, and keeps those in bounded memory.
 *
 * A sample is sign * (reading - threshold), so that larger is always more extreme. What a record holds
 * depends on its readings alone, never on a fit. */
#ifndef BD_MODELS_REFIT_RECORD_H
#define BD_MODELS_REFIT_RECORD_H

#include "models/refit/digest.h"
#include "models/refit/groups.h"
#include "models/refit/options.h"

/* Start from {0}; release with bd_record_free(). */
typedef struct {
    bd_queue values; /* the newest samples, where each reading is one; or else, */
    bd_queue groups;
    bd_digest folded; /* older samples; their logs, where samples are positive */

    uint64_t readings;
    uint64_t retired;       /* groups that were folded, or left the window */
    uint64_t excluded;      /* of the folded blocks, those that were incomplete */
    double horizon_s;       /* where the newest retired group's reach ended */
    double first_s, last_s; /* the stretch over which excesses are counted, */
    double uncounted;       /* the readings before it, */
    double excesses;        /* and the readings beyond the threshold in it */
} bd_record;

/* One sample more, one fewer, or one in place of another. NaN is none. */
typedef struct {
    double added, removed;
} bd_change;

/* What a reading did. */
typedef struct {
    bool outdates; /* a fit would now come out differently */
    bd_change change;
    double settled; /* a sample that is now final, to be set against what was predicted; or NaN */
} bd_record_news;

/* How often samples come, where they are excesses. */
typedef struct {
    double per_period, per_period_log_sd; /* samples in one period */
    double share, share_log_sd;           /* of the readings, those beyond the threshold */
} bd_rates;

/* `usual_members` is that of a block, as far as known; it decides only what `news` tells. A refused
 * reading changes nothing. */
bool bd_record_add(bd_record *record, const bd_refit_options *options, const bd_reading *reading,
                   double usual_members, bd_record_news *news, bd_error *error);

/* Whether a sample is settled by a later reading than its own, as that of a block or a cluster is. */
static inline bool bd_record_settles_late(const bd_refit_options *options) {
    return bd_refit_has_blocks(options) || options->decluster_s > 0;
}

/* Whether samples are held as groups. Excesses in a window are groups of one: their rate needs to know when
 * the window starts. */
static inline bool bd_record_has_groups(const bd_refit_options *options) {
    return bd_record_settles_late(options) ||
           (options->family->sampling == BD_SAMPLE_EXCESSES && options->window > 0);
}

/* Incomplete blocks included. */
double bd_record_size(const bd_record *record);

bd_rates bd_record_rates(const bd_record *record, const bd_refit_options *options);

/* The first option that the record cannot follow from one value to the other, or NULL. */
const char *bd_record_conflict(const bd_record *record, const bd_refit_options *old,
                               const bd_refit_options *options);

/* Into a zeroed record, which must be freed either way. False: out of memory. */
bool bd_record_copy(const bd_record *record, bd_record *copy);

void bd_record_free(bd_record *record);

#endif
