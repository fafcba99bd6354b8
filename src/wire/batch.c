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

/* What an open container is. A column's role is its field. */
enum { IGNORED = UNKNOWN, ROWS, ROW, SHARED, FEATURES };

typedef struct {
    bd_batch *batch;
    bd_row *row; /* the one that is being filled */

    /* For a frame that is a map: */
    size_t bare_features; /* numbers right in the column x */
    unsigned columns;     /* BD_KEY_ bits */
    size_t lengths[SD];
    field column_fields[SD];
} walk_user;

#include "wire/walk.h"

#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define INLINE static inline __attribute__((always_inline))

static const char *const field_names[] = {"var",  "t",     "x",    "trials", "exposure",
                                          "name", "value", "time", "sd"};

/* Each arm gets its own copy of the inlined statement, with the field a constant. */
#define FOR_FIELD(statement)                                                                                 \
    statement(NAME) statement(VALUE) statement(VAR) statement(TIME) statement(SD) statement(T) statement(X)  \
        statement(TRIALS) statement(EXPOSURE)

INLINE field field_of(bd_text key) {
#define RETURN_IF_NAMED(which)                                                                               \
    if (bd_text_is(key, field_names[which]))                                                                 \
        return which;
    FOR_FIELD(RETURN_IF_NAMED)
    return UNKNOWN;
}

INLINE field slot_of(field which) {
    return which == SD ? VAR : which;
}

static __attribute__((cold)) void set_key_fault(bd_row *row, bd_fault fault, bd_text key) {
    if (row->fault > BD_FAULT_RANGE)
        return;
    row->fault = (uint8_t)fault;
    row->fault_key = key.data;
    row->fault_key_size = (uint16_t)(key.size < BD_MAX_NAME ? key.size : BD_MAX_NAME);
}

static __attribute__((cold, noinline)) void set_fault(bd_row *row, bd_fault fault, field which) {
    set_key_fault(row, fault, bd_text_of(field_names[which]));
}

INLINE void start_row(bd_row *row) {
    row->reading.given = 0;
    row->reading.value = NAN;
    row->name = (bd_text){0};
    row->fault = BD_FAULT_NONE;
}

static void push_feature(bd_batch *batch, token value) {
    double feature = value.type == TOKEN_NUMBER || value.type == TOKEN_BOOL ? token_number(value) : NAN;
    bd_buffer_append(&batch->features, &feature, sizeof feature);
}

/* The features of an array are the last ones pushed; a bare number is one feature. */
static void set_features(bd_batch *batch, bd_row *row, token value) {
    if (value.type == TOKEN_NUMBER)
        push_feature(batch, value);
    size_t count = value.type == TOKEN_NUMBER ? 1 : value.size;
    size_t pushed = batch->features.size / sizeof(double);
    row->reading.features = row->first_feature = 0;
    if (value.type != TOKEN_NUMBER && value.type != TOKEN_ARRAY) {
        set_fault(row, BD_FAULT_TYPE, X);
    } else if (count > BD_MAX_FEATURES) {
        set_fault(row, BD_FAULT_FEATURES, X);
    } else if (count <= pushed) {
        row->reading.features = (uint32_t)count;
        row->first_feature = (uint32_t)(pushed - count);
        for (size_t i = pushed - count; i < pushed; i++)
            if (!(fabs(((const double *)batch->features.data)[i]) <= MAX_MAGNITUDE))
                set_fault(row, BD_FAULT_RANGE, X);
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

INLINE void set_field(bd_batch *batch, bd_row *row, field which, token value) {
    bool expected = value.type == (which == NAME ? TOKEN_TEXT : TOKEN_NUMBER);
    if (UNLIKELY(!expected) && value.type == TOKEN_NIL && which != VALUE)
        return;
    unsigned bit = 1U << slot_of(which);
    if (UNLIKELY(row->reading.given & bit))
        set_fault(row, BD_FAULT_TWICE, which);
    row->reading.given |= bit;

    if (which == X) {
        set_features(batch, row, value);
    } else if (UNLIKELY(!expected) && !(which == VALUE && value.type == TOKEN_BOOL)) {
        if (value.type != TOKEN_NIL)
            set_fault(row, BD_FAULT_TYPE, which);
    } else if (which == NAME) {
        row->name = token_text(value);
    } else if (UNLIKELY(!set_number(&row->reading, which, token_number(value)))) {
        set_fault(row, BD_FAULT_RANGE, which);
    }
}

INLINE void set_key(bd_batch *batch, bd_row *row, bd_text key, token value) {
#define SET_IF_NAMED(which)                                                                                  \
    if (bd_text_is(key, field_names[which])) {                                                               \
        set_field(batch, row, which, value);                                                                 \
        return;                                                                                              \
    }
    FOR_FIELD(SET_IF_NAMED)
    set_key_fault(row, BD_FAULT_UNKNOWN_KEY, key);
}

/* Lengthens the batch with blank rows. */
static bool add_rows(bd_batch *batch, size_t count, bd_error *error) {
    if (count > BD_MAX_BATCH)
        return bd_fail(error, BD_LIMIT, "the batch has %zu readings; the limit is %d", count, BD_MAX_BATCH);
    if (count > batch->capacity) {
        bd_row *rows = realloc(batch->table, count * sizeof *rows);
        if (!rows)
            return bd_fail_memory(error);
        batch->rows = batch->table = rows;
        batch->capacity = count;
    }
    for (size_t i = batch->count; i < count; i++)
        start_row(&batch->rows[i]);
    batch->count = count > batch->count ? count : batch->count;
    return true;
}

static int open_rows(walker *walk, int role, size_t count) {
    walk_user *decoder = walk->user;
    if (!add_rows(decoder->batch, count, walk->error))
        return -1;
    decoder->row = decoder->batch->rows;
    decoder->bare_features = 0;
    return role;
}

static void close_column(walk_user *decoder, field which, token array) {
    if (which == X && array.size > 0 && decoder->bare_features == array.size) {
        set_field(decoder->batch, &decoder->batch->shared, X, array);
        return;
    }
    if (decoder->bare_features > 0)
        set_fault(&decoder->batch->shared, BD_FAULT_TYPE, which);
    field slot = slot_of(which);
    /* var and sd may both be columns, with nil in one or the other. */
    if (decoder->columns >> slot & 1 && decoder->lengths[slot] != array.size)
        set_fault(&decoder->batch->shared, BD_FAULT_TWICE, which);
    decoder->columns |= 1U << slot;
    decoder->lengths[slot] = array.size;
    decoder->column_fields[slot] = which;
}

INLINE int on_open(walker *walk, int parent_role, token key, token opened) {
    if (opened.type == TOKEN_MAP)
        return parent_role == ROWS ? ROW : parent_role < 0 ? SHARED : IGNORED;
    if (parent_role < 0)
        return open_rows(walk, ROWS, opened.size);
    field which = field_of(token_text(key));
    if (parent_role == SHARED && which != UNKNOWN)
        return open_rows(walk, (int)which, opened.size);
    bool is_x = parent_role == X || (parent_role == ROW && which == X);
    return is_x && opened.size <= BD_MAX_FEATURES ? FEATURES : IGNORED;
}

INLINE void set_cell(walk_user *decoder, field column, token value) {
    bd_row *row = decoder->row++;
    if (column != X || value.type != TOKEN_NUMBER)
        set_field(decoder->batch, row, column, value);
    else if (decoder->bare_features++ < BD_MAX_FEATURES)
        push_feature(decoder->batch, value);
}

INLINE void on_array_entry(walk_user *decoder, int role, token value) {
#define CELL_CASE(which)                                                                                     \
    case which:                                                                                              \
        set_cell(decoder, which, value);                                                                     \
        break;
    switch (role) {
        FOR_FIELD(CELL_CASE)
    case ROWS:
        if (UNLIKELY(value.type != TOKEN_MAP))
            set_key_fault(decoder->row, BD_FAULT_NOT_A_MAP, (bd_text){0});
        decoder->row++;
        break;
    case FEATURES:
        push_feature(decoder->batch, value);
        break;
    default:
        break;
    }
}

INLINE void on_map_entry(walk_user *decoder, int role, token key, token value) {
    if (role == SHARED && value.type == TOKEN_ARRAY && value.bits < UNKNOWN)
        close_column(decoder, (field)value.bits, value);
    else if (role != IGNORED)
        set_key(decoder->batch, role == ROW ? decoder->row : &decoder->batch->shared, token_text(key), value);
}

static void share_rare_fields(const bd_row *shared, bd_row *row) {
    unsigned given = shared->reading.given;
    if (row->reading.given & given)
        set_fault(row, BD_FAULT_TWICE, (field)__builtin_ctz(row->reading.given & given));
    if (shared->fault)
        set_key_fault(row, shared->fault, (bd_text){shared->fault_key, shared->fault_key_size});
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
    batch->has_one_name = given & BD_KEY_NAME;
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

static void finish_map(walk_user *decoder) {
    bd_batch *batch = decoder->batch;
    bool is_columns = decoder->columns & BD_KEY_VALUE;
    for (field slot = 0; decoder->columns >> slot; slot++)
        if (decoder->columns >> slot & 1 &&
            !(is_columns && decoder->lengths[slot] == decoder->lengths[VALUE]))
            set_fault(&decoder->batch->shared, is_columns ? BD_FAULT_LENGTH : BD_FAULT_TYPE,
                      decoder->column_fields[slot]);
    if (is_columns && (decoder->lengths[VALUE] > 0 || !batch->shared.fault)) {
        batch->count = decoder->lengths[VALUE];
        if (batch->count > 0)
            share_fields(&batch->shared, batch);
        return;
    }
    batch->rows = &batch->shared;
    batch->count = 1;
}

static bool decode(bd_batch *batch, bd_text frame, bd_error *error) {
    walk_user decoder;
    decoder.batch = batch;
    decoder.columns = 0;
    start_row(&batch->shared);
    batch->rows = batch->table;

    token root = {.type = TOKEN_NIL};
    if (!walk_frame(&decoder, frame, &root, error))
        return false;
    if (root.type != TOKEN_MAP && root.type != TOKEN_ARRAY)
        return bd_fail(error, BD_BAD_FRAME, "readings must be a map or an array of maps");
    if (root.type == TOKEN_MAP)
        finish_map(&decoder);
    /* Only now has the buffer stopped moving. */
    for (size_t i = 0; batch->features.size > 0 && i < batch->count; i++)
        if (batch->rows[i].reading.given & BD_KEY_X)
            batch->rows[i].reading.x = (const double *)batch->features.data + batch->rows[i].first_feature;
    return !batch->features.failed || bd_fail_memory(error);
}

bool bd_batch_decode(bd_batch *batch, bd_text frame, bd_error *error) {
    batch->count = 0;
    batch->has_one_name = false;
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
    free(batch->table);
    bd_buffer_free(&batch->features);
    *batch = (bd_batch){0};
}
