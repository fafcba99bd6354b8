/* Finds the longest key of a table that starts a text, by trying only the lengths that are in use. */
#ifndef BD_ENGINE_PREFIXES_H
#define BD_ENGINE_PREFIXES_H

#include "engine/table.h"

/* The longest topic: "event/rejected/", a name and a slash. */
enum { BD_MAX_PREFIX = BD_MAX_NAME + 16 };

/* How many of the table's keys have each length; whoever changes the table keeps this. */
typedef struct {
    uint32_t of_length[BD_MAX_PREFIX + 1];
} bd_prefix_counts;

static inline void *bd_longest_prefix(const bd_table *table, const bd_prefix_counts *counts, bd_text text) {
    for (size_t length = text.size + 1; table->count > 0 && length-- > 0;) {
        void *entry = counts->of_length[length] ? bd_table_find(table, (bd_text){text.data, length}) : NULL;
        if (entry)
            return entry;
    }
    return NULL;
}

#endif
