#include "wire/update.h"

#include "wire/pack.h"

/* A feed's queue is counted in messages, so small bodies bound what a stopped subscriber holds. */
enum { BULK_BYTES = 4000, NUMBER_BYTES = 9, HEADER_BYTES = 3 };
enum { NAME, N, TIME, MEAN, VAR };

#define PACK_KEY(body, key) bd_pack_text(body, (bd_text){key, sizeof(key) - 1})

static inline void pack_estimate(bd_buffer *body, const double *values, size_t components) {
    if (components == 0)
        bd_pack_double(body, *values);
    else
        bd_pack_numbers(body, values, components);
}

static inline void pack_update(bd_buffer *body, const bd_update *update) {
    bd_pack_map(body, update->refit ? 6 : 7);
    PACK_KEY(body, "name");
    bd_pack_text(body, update->name);
    PACK_KEY(body, "n");
    bd_pack_uint64(body, update->n);
    PACK_KEY(body, "time");
    bd_pack_double(body, update->time_s);
    PACK_KEY(body, "mean");
    pack_estimate(body, update->mean, update->components);
    PACK_KEY(body, "var");
    pack_estimate(body, update->var, update->components);
    if (update->refit) {
        PACK_KEY(body, "refit");
        bd_pack_true(body);
        return;
    }
    PACK_KEY(body, "value");
    bd_pack_double(body, update->value);
    PACK_KEY(body, "z");
    bd_pack_double(body, update->z);
}

__attribute__((flatten)) void bd_update_pack(bd_buffer *body, const bd_update *update) {
    bd_buffer local = *body; /* no byte that is written can alias this, so it stays in registers */
    pack_update(&local, update);
    body->data = local.data;
    body->size = local.size;
    body->capacity = local.capacity;
    body->failed = local.failed;
}

static size_t bulk_bytes(const bd_update *update) {
    size_t estimate = update->components ? HEADER_BYTES + update->components * NUMBER_BYTES : NUMBER_BYTES;
    return HEADER_BYTES + update->name.size + 2 * (NUMBER_BYTES + estimate);
}

bool bd_bulk_has_room(const bd_bulk *bulk, const bd_update *update) {
    return bulk->bytes + bulk_bytes(update) <= BULK_BYTES;
}

__attribute__((flatten)) void bd_bulk_add(bd_bulk *bulk, const bd_update *update) {
    bd_pack_text(&bulk->columns[NAME], update->name);
    bd_pack_uint64(&bulk->columns[N], update->n);
    bd_pack_double(&bulk->columns[TIME], update->time_s);
    pack_estimate(&bulk->columns[MEAN], update->mean, update->components);
    pack_estimate(&bulk->columns[VAR], update->var, update->components);
    bulk->count++;
    bulk->bytes += bulk_bytes(update);
}

void bd_bulk_pack(bd_buffer *body, bd_bulk *bulk) {
    static const char *const keys[BD_BULK_COLUMNS] = {"name", "n", "time", "mean", "var"};
    bd_pack_map(body, BD_BULK_COLUMNS);
    for (size_t i = 0; i < BD_BULK_COLUMNS; i++) {
        bd_pack_text(body, bd_text_of(keys[i]));
        bd_pack_array(body, bulk->count);
        bd_buffer_append(body, bulk->columns[i].data, bulk->columns[i].size);
        body->failed |= bulk->columns[i].failed;
        bd_buffer_clear(&bulk->columns[i]);
    }
    bulk->count = bulk->bytes = 0;
}

void bd_bulk_free(bd_bulk *bulk) {
    for (size_t i = 0; i < BD_BULK_COLUMNS; i++)
        bd_buffer_free(&bulk->columns[i]);
}
