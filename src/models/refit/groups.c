#include "models/refit/groups.h"

#include "math/order.h"
#include "models/closed/bounds.h"

size_t bd_groups_find(const bd_queue *groups, double time_s) {
    size_t low = 0, high = bd_group_count(groups);
    if (high >= 2 && bd_group_at(groups, high - 2)->reach.end_s <= time_s)
        low = high - 1;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (bd_group_at(groups, middle)->reach.end_s <= time_s)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void bd_group_absorb(bd_group *group, const bd_group *other) {
    group->reach.start_s = bd_lesser(group->reach.start_s, other->reach.start_s);
    group->reach.end_s = bd_greater(group->reach.end_s, other->reach.end_s);
    group->largest = bd_greater(group->largest, other->largest);
    group->members += other->members;
    group->readings_seen = bd_greater(group->readings_seen, other->readings_seen);
}

double bd_groups_usual_members(const bd_queue *groups, size_t count, double *scratch, size_t most) {
    size_t taken = count < most ? count : most;
    if (taken == 0)
        return 0;
    for (size_t i = 0; i < taken; i++)
        scratch[i] = bd_group_at(groups, i * count / taken)->members;
    return bd_median(scratch, taken);
}
