/* Readings gathered by time, so that each group gives one sample: blocks, or clusters of excesses. */
#ifndef BD_MODELS_REFIT_GROUPS_H
#define BD_MODELS_REFIT_GROUPS_H

#include "models/refit/calendar.h"
#include "models/refit/queue.h"

typedef struct {
    bd_stretch reach; /* a reading in here belongs to it; clusters' reaches may overlap */
    double largest;
    double members;
    double readings_seen; /* by the whole record, when the last member came in order; 0 if all were late */
} bd_group;

/* The functions below take a queue of groups in order of time. */
static inline size_t bd_group_count(const bd_queue *groups) {
    return groups->size / BD_WIDTH(bd_group);
}

static inline bd_group *bd_group_at(const bd_queue *groups, size_t index) {
    return (bd_group *)bd_queue_front(groups) + index;
}

/* The index of the group that reaches this time, or else the index that a new one would take. */
size_t bd_groups_find(const bd_queue *groups, double time_s);

static inline bool bd_groups_reach(const bd_queue *groups, size_t index, double time_s) {
    return index < bd_group_count(groups) && bd_group_at(groups, index)->reach.start_s <= time_s;
}

void bd_group_absorb(bd_group *group, const bd_group *other);

/* The median number of members among the first `count` groups, judged by at most `most` of them, which
 * must fit in `scratch`. 0 where there are none. */
double bd_groups_usual_members(const bd_queue *groups, size_t count, double *scratch, size_t most);

static inline bool bd_block_is_complete(const bd_group *block, double usual_members) {
    return 5 * block->members >= 4 * usual_members;
}

#endif
