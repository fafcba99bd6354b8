/* Finds the parameters of many rows at once, which is quicker than one by one. */
#ifndef BD_ENGINE_LOOKUP_H
#define BD_ENGINE_LOOKUP_H

#include "engine/table.h"
#include "wire/batch.h"

enum { BD_LOOKUP_GROUP = 256 };

/* At most BD_LOOKUP_GROUP rows. An unknown name gives NULL. */
void bd_lookup(const bd_table *table, const bd_row *rows, size_t count, bd_entry **found);

#endif
