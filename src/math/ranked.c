/* A merge sort without branches on the data. qsort() mispredicts half of its comparisons, and would be the
 * larger part of summarising a small sample's posterior. */
#include "math/ranked.h"

#include "base/courtesy.h"

#include <string.h>

static void merge(const bd_ranked *from, size_t middle, size_t end, bd_ranked *to) {
    size_t left = 0;
    size_t right = middle;
    while (left < middle && right < end) {
        size_t right_first = from[right].value < from[left].value;
        *to++ = from[left + right_first * (right - left)];
        right += right_first;
        left += 1 - right_first;
    }
    while (left < middle)
        *to++ = from[left++];
    while (right < end)
        *to++ = from[right++];
}

void bd_sort_ranked(bd_ranked *entries, bd_ranked *scratch, size_t count) {
    bd_ranked *from = entries;
    bd_ranked *to = scratch;
    for (size_t run = 1; run < count; run *= 2) {
        bd_give_way();
        for (size_t first = 0; first < count; first += 2 * run) {
            size_t rest = count - first;
            merge(from + first, rest < run ? rest : run, rest < 2 * run ? rest : 2 * run, to + first);
        }
        bd_ranked *merged = to;
        to = from;
        from = merged;
    }
    if (from != entries)
        memcpy(entries, from, count * sizeof *entries);
}
