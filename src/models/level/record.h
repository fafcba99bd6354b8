/* The newest readings of a level in order of time, which its variances are learned from. */
#ifndef BD_MODELS_LEVEL_RECORD_H
#define BD_MODELS_LEVEL_RECORD_H

#include "models/level/filter.h"

enum { BD_LEVEL_RECORD = 512 };

/* One reading, or several of one time. */
typedef struct {
    double time_s, value;
    double weight;  /* the sum of 1/var; for learned noise, the number of readings */
    double squares; /* for learned noise: their squared deviations from `value` */
} bd_level_entry;

/* A ring that grows to BD_LEVEL_RECORD entries. Start from {0}; release with bd_level_record_free(). */
typedef struct {
    bd_level_entry *entries;
    uint16_t capacity, count, first;
    bool wrapped; /* older readings have been dropped */
} bd_level_record;

void bd_level_record_free(bd_level_record *record);

/* False: out of memory. */
bool bd_level_record_grow(bd_level_record *record);

/* Oldest first. */
static inline bd_level_entry *bd_level_record_at(const bd_level_record *record, size_t index) {
    return &record->entries[(record->first + index) % BD_LEVEL_RECORD];
}

/* False, with nothing changed: out of memory. */
static inline bool bd_level_record_append(bd_level_record *record, bd_level_entry entry) {
    if (record->count == BD_LEVEL_RECORD) {
        record->first = (record->first + 1) % BD_LEVEL_RECORD;
        record->wrapped = true;
    } else if (record->count < record->capacity || bd_level_record_grow(record)) {
        record->count++;
    } else {
        return false;
    }
    *bd_level_record_at(record, record->count - 1U) = entry;
    return true;
}

/* As bd_level_record_append(), for an entry older than the newest. */
bool bd_level_record_insert(bd_level_record *record, bd_level_entry entry);

static inline bool bd_level_record_add(bd_level_record *record, bd_level_entry entry) {
    bool late = record->count > 0 && entry.time_s < bd_level_record_at(record, record->count - 1U)->time_s;
    return late ? bd_level_record_insert(record, entry) : bd_level_record_append(record, entry);
}

/* Where entries cannot be merged: drops the older half of a long run of one time at the newest end. */
void bd_level_record_thin(bd_level_record *record);

/* The oldest entry that is no older than the time; the newest must be such a one. */
bd_level_entry *bd_level_record_seek(const bd_level_record *record, double time_s);

/* Joins a reading to the entry of its time, if there is one: a large batch stamped on arrival must not
 * crowd out the older times that tell of the drift. */
static inline bool bd_level_record_merge(bd_level_record *record, bd_level_entry entry, bool keeps_squares) {
    bd_level_entry *twin = record->count > 0 ? bd_level_record_at(record, record->count - 1U) : NULL;
    if (twin && entry.time_s < twin->time_s)
        twin = bd_level_record_seek(record, entry.time_s);
    if (!twin || twin->time_s != entry.time_s)
        return false;
    double gap = entry.value - twin->value;
    double share = 1 / (twin->weight + entry.weight), kept = twin->weight * share;
    twin->value =
        bd_mean_value(bd_mean_blend((bd_mean){twin->value, 0}, entry.value, entry.weight * share, kept));
    twin->weight += entry.weight;
    if (keeps_squares)
        twin->squares += kept * gap * gap;
    return true;
}

/* `noise` is the variance of a weight of 1. */
static inline bd_sighting bd_entry_sighting(const bd_level_entry *entry, double noise) {
    return (bd_sighting){entry->time_s, entry->value, noise / entry->weight};
}

void bd_level_record_transfer(bd_codec *codec, bd_level_record *record, bool counts_readings);

#endif
