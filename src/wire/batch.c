/* Decodes in one pass with no allocation once warm. Keys come in any order, so whether a map is one reading
 * or columns is known only at its end: its scalars gather in a shared row, its arrays in the batch's rows. */
#include "wire/batch.h"

#include <math.h>
#include <stdlib.h>

/* Within these, squares and weighted sums stay far from overflow. */
#define MAX_MAGNITUDE 1e100
#define MAX_VAR 1e200
#define MIN_VAR 1e-200
#define EARLIEST_TIME_S (-1e12)

enum { KEPT_ROWS = 1 << 17, KEPT_FEATURE_BYTES = 16 << 20 };

/* Each is the position of its BD_KEY_ bit, but for the last two. */
typedef enum { VAR, T, X, TRIALS, EXPOSURE, NAME, VALUE, TIME, SD, UNKNOWN } field;

typedef struct {
    bd_batch *batch;
    bool in_rows;           /* the frame is an array */
    bd_row *row;            /* the one that is being filled */
    unsigned feature_depth; /* where the entries of an open `x` lie; 0: none is open */

    /* For a frame that is a map: */
    bd_row shared;
    field column; /* the open array's; UNKNOWN: none is open */
    bd_text column_key;
    size_t bare_features;
    unsigned columns; /* BD_KEY_ bits */
    size_t lengths[SD];
    bd_text keys[SD];
} walk_user;

#include "wire/walk.h"

#define INLINE static inline __attribute__((always_inline))

INLINE field field_of(bd_text key) {
    switch (key.size) {
    case 1:
        return key.data[0] == 'x' ? X : key.data[0] == 't' ? T : UNKNOWN;
    case 2:
        return bd_text_is(key, "sd") ? SD : UNKNOWN;
    case 3:
        return bd_text_is(key, "var") ? VAR : UNKNOWN;
    case 4:
        return bd_text_is(key, "name") ? NAME : bd_text_is(key, "time") ? TIME : UNKNOWN;
    case 5:
        return bd_text_is(key, "value") ? VALUE : UNKNOWN;
    default:
        return bd_text_is(key, "trials") ? TRIALS : bd_text_is(key, "exposure") ? EXPOSURE : UNKNOWN;
    }
}

INLINE field slot_of(field which) {
    return which == SD ? VAR : which;
}

static __attribute__((cold)) void set_fault(bd_row *row, bd_fault fault, bd_text key) {
    if (row->fault > BD_FAULT_RANGE)
        return;
    row->fault = (uint8_t)fault;
    row->fault_key = key.data;
    row->fault_key_size = (uint16_t)(key.size < BD_MAX_NAME ? key.size : BD_MAX_NAME);
}

INLINE void start_row(bd_row *row) {
    row->reading.given = 0;
    row->reading.value = NAN;
    row->name = (bd_text){0};
    row->fault = BD_FAULT_NONE;
}

static void push_feature(bd_batch *batch, token value) {
    double feature = value.type == TOKEN_NUMBER || value.type == TOKEN_BOOL ? value.number : NAN;
    bd_buffer_append(&batch->features, &feature, sizeof feature);
}

/* The features of an array are the last ones pushed; a bare number is one feature. */
static void set_features(bd_batch *batch, bd_row *row, bd_text key, token value) {
    if (value.type == TOKEN_NUMBER)
        push_feature(batch, value);
    size_t count = value.type == TOKEN_NUMBER ? 1 : value.size;
    size_t pushed = batch->features.size / sizeof(double);
    row->reading.features = row->first_feature = 0;
    if (value.type != TOKEN_NUMBER && value.type != TOKEN_ARRAY) {
        set_fault(row, BD_FAULT_TYPE, key);
    } else if (count > BD_MAX_FEATURES) {
        set_fault(row, BD_FAULT_FEATURES, key);
    } else if (count <= pushed) {
        row->reading.features = (uint32_t)count;
        row->first_feature = (uint32_t)(pushed - count);
        for (size_t i = pushed - count; i < pushed; i++)
            if (!(fabs(((const double *)batch->features.data)[i]) <= MAX_MAGNITUDE))
                set_fault(row, BD_FAULT_RANGE, key);
    }
}

/* Returns whether the number is in range. */
INLINE bool set_number(bd_reading *reading, field which, double number) {
    switch (which) {
    case VALUE:
        reading->value = number;
        return !(fabs(number) > MAX_MAGNITUDE);
    case VAR:
    case SD:
        reading->var = which == SD ? number * fabs(number) : number;
        return reading->var >= MIN_VAR && reading->var <= MAX_VAR;
    case TIME:
        reading->time_s = number;
        return number >= EARLIEST_TIME_S;
    case T:
        reading->t = number;
        break;
    case TRIALS:
        reading->trials = number;
        break;
    default:
        reading->exposure = number;
    }
    return fabs(number) <= MAX_MAGNITUDE;
}

INLINE void set_field(bd_batch *batch, bd_row *row, field which, bd_text key, token value) {
    if (which == UNKNOWN) {
        set_fault(row, BD_FAULT_UNKNOWN_KEY, key);
        return;
    }
    if (value.type == TOKEN_NIL && which != VALUE)
        return;
    unsigned bit = 1U << slot_of(which);
    if (row->reading.given & bit)
        set_fault(row, BD_FAULT_TWICE, key);
    row->reading.given |= bit;

    if (which == NAME && value.type == TOKEN_TEXT) {
        row->name = token_text(value);
    } else if (which == X) {
        set_features(batch, row, key, value);
    } else if (which != NAME &&
               (value.type == TOKEN_NUMBER || (which == VALUE && value.type == TOKEN_BOOL))) {
        if (!set_number(&row->reading, which, value.number))
            set_fault(row, BD_FAULT_RANGE, key);
    } else if (value.type != TOKEN_NIL) {
        set_fault(row, BD_FAULT_TYPE, key);
    }
}

/* Lengthens the batch with blank rows. */
static bool add_rows(bd_batch *batch, size_t count, bd_error *error) {
    if (count > BD_MAX_BATCH)
        return bd_fail(error, BD_LIMIT, "the batch has %zu readings; the limit is %d", count, BD_MAX_BATCH);
    if (count > batch->capacity) {
        bd_row *rows = realloc(batch->rows, count * sizeof *rows);
        if (!rows)
            return bd_fail_memory(error);
        batch->rows = rows;
        batch->capacity = count;
    }
    for (size_t i = batch->count; i < count; i++)
        start_row(&batch->rows[i]);
    batch->count = count > batch->count ? count : batch->count;
    return true;
}

static bool open_column(walker *walk, token array) {
    walk_user *decoder = walk->user;
    decoder->column_key = token_text(walk->last_text);
    decoder->column = field_of(decoder->column_key);
    decoder->bare_features = 0;
    if (decoder->column != UNKNOWN && !add_rows(decoder->batch, array.size, walk->error))
        return false;
    decoder->row = decoder->batch->rows;
    return true;
}

static void close_column(walk_user *decoder, field which, bd_text key, token array) {
    decoder->column = UNKNOWN;
    if (which == X && array.size > 0 && decoder->bare_features == array.size) {
        set_field(decoder->batch, &decoder->shared, X, key, array);
        return;
    }
    if (decoder->bare_features > 0)
        set_fault(&decoder->shared, BD_FAULT_TYPE, key);
    field slot = slot_of(which);
    /* var and sd may both be columns, with nil in one or the other. */
    if (decoder->columns >> slot & 1 && decoder->lengths[slot] != array.size)
        set_fault(&decoder->shared, BD_FAULT_TWICE, key);
    decoder->columns |= 1U << slot;
    decoder->lengths[slot] = array.size;
    decoder->keys[slot] = key;
}

INLINE bool on_open(walker *walk, token container) {
    walk_user *decoder = walk->user;
    if (container.type == TOKEN_MAP)
        return true;
    if (walk->depth == 1) {
        decoder->in_rows = true;
        bool added = add_rows(decoder->batch, container.size, walk->error);
        decoder->row = decoder->batch->rows;
        return added;
    }
    if (walk->depth == 2 && !decoder->in_rows)
        return open_column(walk, container);
    if (walk->depth == 3) {
        bool is_x = decoder->in_rows ? bd_text_is(token_text(walk->last_text), "x") : decoder->column == X;
        decoder->feature_depth = is_x && container.size <= BD_MAX_FEATURES ? 3 : 0;
    }
    return true;
}

INLINE void set_cell(walk_user *decoder, token value) {
    bd_row *row = decoder->row++;
    if (decoder->column != X || value.type != TOKEN_NUMBER)
        set_field(decoder->batch, row, decoder->column, decoder->column_key, value);
    else if (decoder->bare_features++ < BD_MAX_FEATURES)
        push_feature(decoder->batch, value);
}

INLINE bool on_array_entry(walker *walk, token value) {
    walk_user *decoder = walk->user;
    if (walk->depth == 2 && decoder->column != UNKNOWN) {
        set_cell(decoder, value);
    } else if (walk->depth == 1) {
        if (value.type != TOKEN_MAP)
            set_fault(decoder->row, BD_FAULT_NOT_A_MAP, (bd_text){0});
        decoder->row++;
    } else if (walk->depth == decoder->feature_depth) {
        push_feature(decoder->batch, value);
    }
    return true;
}

INLINE bool on_map_entry(walker *walk, token key, token value) {
    walk_user *decoder = walk->user;
    if (walk->depth != 1U + decoder->in_rows)
        return true;
    bd_text name = key.type == TOKEN_TEXT ? token_text(key) : (bd_text){0};
    field which = field_of(name);
    if (!decoder->in_rows && value.type == TOKEN_ARRAY && which != UNKNOWN)
        close_column(decoder, which, name, value);
    else
        set_field(decoder->batch, decoder->in_rows ? decoder->row : &decoder->shared, which, name, value);
    decoder->column = UNKNOWN;
    return true;
}

static void share_rare_fields(const bd_row *shared, bd_row *row) {
    unsigned given = shared->reading.given;
    if (row->reading.given & given)
        set_fault(row, BD_FAULT_TWICE, bd_text_of(row->reading.given & given & BD_KEY_VAR ? "var" : "a key"));
    if (shared->fault)
        set_fault(row, shared->fault, (bd_text){shared->fault_key, shared->fault_key_size});
    if (given & BD_KEY_T)
        row->reading.t = shared->reading.t;
    if (given & BD_KEY_TRIALS)
        row->reading.trials = shared->reading.trials;
    if (given & BD_KEY_EXPOSURE)
        row->reading.exposure = shared->reading.exposure;
    if (given & BD_KEY_X) {
        row->reading.features = shared->reading.features;
        row->first_feature = shared->first_feature;
    }
}

/* Gives every row the keys that had one entry for all. */
static void share_fields(const bd_row *shared, bd_batch *batch) {
    unsigned given = shared->reading.given;
    bool rare = shared->fault || given & ~(unsigned)(BD_KEY_NAME | BD_KEY_VAR | BD_KEY_TIME);
    for (bd_row *row = batch->rows, *end = row + batch->count; row < end; row++) {
        if (rare || row->reading.given & given)
            share_rare_fields(shared, row);
        if (given & BD_KEY_NAME)
            row->name = shared->name;
        if (given & BD_KEY_VAR)
            row->reading.var = shared->reading.var;
        if (given & BD_KEY_TIME)
            row->reading.time_s = shared->reading.time_s;
        row->reading.given |= given;
    }
}

static bool finish_map(walk_user *decoder, bd_error *error) {
    bd_batch *batch = decoder->batch;
    bool is_columns = decoder->columns & BD_KEY_VALUE;
    for (field slot = 0; decoder->columns >> slot; slot++)
        if (decoder->columns >> slot & 1 &&
            !(is_columns && decoder->lengths[slot] == decoder->lengths[VALUE]))
            set_fault(&decoder->shared, is_columns ? BD_FAULT_LENGTH : BD_FAULT_TYPE, decoder->keys[slot]);
    if (is_columns && (decoder->lengths[VALUE] > 0 || !decoder->shared.fault)) {
        batch->count = decoder->lengths[VALUE];
        if (batch->count > 0)
            share_fields(&decoder->shared, batch);
        return true;
    }
    if (batch->capacity == 0 && !add_rows(batch, 1, error))
        return false;
    batch->rows[0] = decoder->shared;
    batch->count = 1;
    return true;
}

static bool decode(bd_batch *batch, bd_text frame, bd_error *error) {
    walk_user decoder;
    decoder.batch = batch;
    decoder.in_rows = false;
    decoder.feature_depth = decoder.columns = 0;
    decoder.column = UNKNOWN;
    start_row(&decoder.shared);

    token root = {.type = TOKEN_NIL};
    if (!walk_frame(&decoder, frame, &root, error))
        return false;
    if (root.type != TOKEN_MAP && root.type != TOKEN_ARRAY)
        return bd_fail(error, BD_BAD_FRAME, "readings must be a map or an array of maps");
    if (root.type == TOKEN_MAP && !finish_map(&decoder, error))
        return false;
    /* Only now has the buffer stopped moving. */
    for (size_t i = 0; batch->features.size > 0 && i < batch->count; i++)
        if (batch->rows[i].reading.given & BD_KEY_X)
            batch->rows[i].reading.x = (const double *)batch->features.data + batch->rows[i].first_feature;
    return !batch->features.failed || bd_fail_memory(error);
}

bool bd_batch_decode(bd_batch *batch, bd_text frame, bd_error *error) {
    batch->count = 0;
    bd_buffer_clear(&batch->features);
    if (decode(batch, frame, error))
        return true;
    batch->count = 0;
    return false;
}

void bd_batch_trim(bd_batch *batch) {
    if (batch->capacity > KEPT_ROWS || batch->features.capacity > KEPT_FEATURE_BYTES)
        bd_batch_free(batch);
}

void bd_batch_free(bd_batch *batch) {
    free(batch->rows);
    bd_buffer_free(&batch->features);
    *batch = (bd_batch){0};
}
