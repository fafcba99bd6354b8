#include "models/level/record.h"

#include "base/budget.h"

#include <stdlib.h>

enum { FIRST_CAPACITY = 8, LONGEST_RUN = BD_LEVEL_RECORD / 4 };

void bd_level_record_free(bd_level_record *record) {
    bd_budget_return(record->capacity * sizeof *record->entries);
    free(record->entries);
}

bool bd_level_record_grow(bd_level_record *record) {
    size_t capacity = record->capacity > 0 ? 2U * record->capacity : FIRST_CAPACITY;
    bd_level_entry *entries =
        bd_budget_grow(record->entries, record->capacity * sizeof *entries, capacity * sizeof *entries);
    if (!entries)
        return false;
    record->entries = entries;
    record->capacity = (uint16_t)capacity;
    return true;
}

bool bd_level_record_insert(bd_level_record *record, bd_level_entry entry) {
    if (record->count == BD_LEVEL_RECORD && entry.time_s < bd_level_record_at(record, 0)->time_s) {
        record->wrapped = true;
        return true;
    }
    if (!bd_level_record_append(record, entry))
        return false;
    size_t place = record->count - 1U;
    for (; place > 0 && bd_level_record_at(record, place - 1)->time_s > entry.time_s; place--)
        *bd_level_record_at(record, place) = *bd_level_record_at(record, place - 1);
    *bd_level_record_at(record, place) = entry;
    return true;
}

bd_level_entry *bd_level_record_seek(const bd_level_record *record, double time_s) {
    size_t low = 0, high = record->count - 1U;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (bd_level_record_at(record, middle)->time_s < time_s)
            low = middle + 1;
        else
            high = middle;
    }
    return bd_level_record_at(record, low);
}

void bd_level_record_thin(bd_level_record *record) {
    if (record->count < LONGEST_RUN)
        return;
    size_t start = record->count - LONGEST_RUN;
    if (bd_level_record_at(record, start)->time_s != bd_level_record_at(record, record->count - 1U)->time_s)
        return;
    record->count -= LONGEST_RUN / 2;
    for (size_t i = start; i < record->count; i++)
        *bd_level_record_at(record, i) = *bd_level_record_at(record, i + LONGEST_RUN / 2);
}

static void transfer_entry(bd_codec *codec, bd_level_entry *entry, bool counts_readings) {
    bd_bounded_transfer(codec, &entry->time_s, -BD_LARGEST_VALUE, BD_LARGEST_VALUE);
    bd_bounded_transfer(codec, &entry->value, -2 * BD_LARGEST_VALUE, 2 * BD_LARGEST_VALUE);
    if (counts_readings)
        bd_bounded_transfer(codec, &entry->weight, 1, 0x1p53);
    else
        bd_bounded_transfer(codec, &entry->weight, BD_LEAST_VAR / 2, 0x1p64 * BD_LARGEST_VAR);
    if (counts_readings && entry->weight > 1)
        bd_bounded_transfer(codec, &entry->squares, 0, BD_LARGEST_SUM);
}

void bd_level_record_transfer(bd_codec *codec, bd_level_record *record, bool counts_readings) {
    bd_codec_bool(codec, &record->wrapped);
    size_t count = bd_codec_count(codec, record->count, BD_LEVEL_RECORD);
    for (size_t i = 0; i < count; i++) {
        if (bd_codec_loading(codec) &&
            !bd_codec_require(codec, bd_level_record_append(record, (bd_level_entry){0})))
            return;
        transfer_entry(codec, bd_level_record_at(record, i), counts_readings);
    }
}
