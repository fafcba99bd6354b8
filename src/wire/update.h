/* The bodies of the `each/` and `bulk/` feeds. */
#ifndef BD_WIRE_UPDATE_H
#define BD_WIRE_UPDATE_H

#include "base/buffer.h"
#include "base/text.h"

#include <stdint.h>

typedef struct {
    bd_text name;
    uint64_t n;
    double time_s;
    const double *mean, *var;
    size_t components; /* 0: a scalar model, whose one mean and var go out as plain numbers */
    bool refit;        /* then there is no value and no z */
    double value, z;
} bd_update;

void bd_update_pack(bd_buffer *body, const bd_update *update);

enum { BD_BULK_COLUMNS = 5 };

/* Updates gathered as columns. Start from {0}; release with bd_bulk_free(). */
typedef struct {
    bd_buffer columns[BD_BULK_COLUMNS];
    size_t count;
    size_t bytes; /* an upper bound */
} bd_bulk;

/* Whether the message would stay under about 4 kB with this update in it. */
bool bd_bulk_has_room(const bd_bulk *bulk, const bd_update *update);
void bd_bulk_add(bd_bulk *bulk, const bd_update *update);

/* Writes the message and empties the columns. */
void bd_bulk_pack(bd_buffer *body, bd_bulk *bulk);
void bd_bulk_free(bd_bulk *bulk);

#endif
