/* Decodes in one pass with no allocation once warm. Keys come in any order, so whether a map is one reading
 * or columns is known only at its end: its scalars gather in a shared row, its arrays in the batch's rows. */
#include "wire/batch.h"

#include "wire/cursor.h"

#include <stdlib.h>

enum { KEPT_ROWS = 1 << 17, KEPT_FEATURE_BYTES = 16 << 20 };

/* The containers around a value: in a frame that is a map, and in a row or a column. */
enum { IN_FRAME = 1, IN_ROW = 2 };

/* The arrays of a frame that is a map. */
typedef struct {
    unsigned keys; /* one bit a bd_row_key */
    uint32_t lengths[BD_ROW_KEYS];
} column_set;

/* Each key gets its own copy of the inlined statement, in which its rule is a constant. */
#define FOR_EACH_KEY(statement)                                                                              \
    statement(BD_ROW_NAME) statement(BD_ROW_VALUE) statement(BD_ROW_VAR) statement(BD_ROW_TIME)              \
        statement(BD_ROW_SD) statement(BD_ROW_T) statement(BD_ROW_X) statement(BD_ROW_TRIALS)                \
            statement(BD_ROW_EXPOSURE)

BD_INLINE void start_row(bd_row *row) {
    row->reading.given = 0;
    row->reading.value = NAN;
    row->name = (bd_text){0};
    row->fault = BD_FAULT_NONE;
}

BD_INLINE void note_given(bd_row *row, bd_row_key key) {
    if (BD_UNLIKELY(row->reading.given & bd_row_rules[key].bit))
        bd_row_fault(row, BD_FAULT_TWICE, key);
    row->reading.given |= bd_row_rules[key].bit;
}

BD_INLINE bool in_range(bd_row_key key, double number) {
    return number >= bd_row_rules[key].least && number <= bd_row_rules[key].most;
}

BD_INLINE double *number_of(bd_row *row, bd_row_key key) {
    return (double *)((char *)&row->reading + bd_row_rules[key].offset);
}

BD_INLINE void set_number(bd_row *row, bd_row_key key, double number) {
    note_given(row, key);
    if (key == BD_ROW_SD)
        number *= fabs(number);
    *number_of(row, key) = number;
    if (BD_UNLIKELY(!in_range(key, number)) && !(key == BD_ROW_VALUE && isnan(number)))
        bd_row_fault(row, BD_FAULT_RANGE, key);
}

/* For a token that is not of the key's own type. A nil value is missing; any other nil key is not given. */
static BD_NOINLINE void set_unusual(bd_row *row, bd_row_key key, bd_token_type type, double number) {
    if (key == BD_ROW_VALUE && (type == BD_TOKEN_BOOL || type == BD_TOKEN_NIL)) {
        set_number(row, BD_ROW_VALUE, type == BD_TOKEN_BOOL ? number : NAN);
    } else if (type != BD_TOKEN_NIL) {
        note_given(row, key);
        bd_row_fault(row, BD_FAULT_TYPE, key);
    }
}

/* Returns where the row's features go, or NULL after a fault or where memory ran out. */
BD_INLINE double *start_features(bd_batch *batch, bd_row *row, size_t count) {
    note_given(row, BD_ROW_X);
    if (BD_UNLIKELY(count > BD_MAX_FEATURES)) {
        bd_row_fault(row, BD_FAULT_FEATURES, BD_ROW_X);
        return NULL;
    }
    if (!bd_buffer_reserve(&batch->features, count * sizeof(double)))
        return NULL;
    row->reading.features = (uint32_t)count;
    row->first_feature = (uint32_t)(batch->features.size / sizeof(double));
    batch->features.size += count * sizeof(double);
    return (double *)batch->features.data + row->first_feature;
}

BD_INLINE bool is_feature(bd_token token) {
    return token.type == BD_TOKEN_NUMBER || token.type == BD_TOKEN_BOOL;
}

BD_INLINE void set_feature(bd_row *row, double *feature, bd_token value) {
    *feature = is_feature(value) ? value.number : NAN;
    if (BD_UNLIKELY(!in_range(BD_ROW_X, *feature)))
        bd_row_fault(row, BD_FAULT_RANGE, BD_ROW_X);
}

/* A bare number is one feature. */
BD_INLINE void read_features(bd_cursor *cursor, bd_batch *batch, bd_row *row, bd_token value,
                             unsigned depth) {
    bool is_bare = value.type == BD_TOKEN_NUMBER;
    double *features = start_features(batch, row, is_bare ? 1 : value.size);
    if (BD_UNLIKELY(!features)) {
        bd_skip_inside(cursor, value, depth);
    } else if (is_bare) {
        set_feature(row, features, value);
    } else {
        for (size_t i = 0; i < value.size; i++) {
            bd_token feature = bd_next_number(cursor);
            set_feature(row, &features[i], feature);
            bd_skip_inside(cursor, feature, depth + 1);
        }
    }
}

BD_INLINE bd_token next_for(bd_cursor *cursor, bd_row_key key) {
    if (key == BD_ROW_NAME)
        return bd_next_text(cursor);
    return key == BD_ROW_X ? bd_next_container(cursor) : bd_next_number(cursor);
}

/* Reads on to the end of the value that starts with the token. */
BD_INLINE void set_key(bd_cursor *cursor, bd_batch *batch, bd_row *row, bd_row_key key, bd_token value,
                       unsigned depth) {
    if (key == BD_ROW_NAME && BD_LIKELY(value.type == BD_TOKEN_TEXT)) {
        note_given(row, key);
        row->name = bd_token_text(value);
    } else if (key == BD_ROW_X && BD_LIKELY(value.type == BD_TOKEN_ARRAY || value.type == BD_TOKEN_NUMBER)) {
        read_features(cursor, batch, row, value, depth);
    } else if (key != BD_ROW_NAME && BD_LIKELY(value.type == BD_TOKEN_NUMBER)) {
        set_number(row, key, value.number);
    } else {
        set_unusual(row, key, value.type, value.number);
        bd_skip_inside(cursor, value, depth);
    }
}

static bool make_room(bd_batch *batch, size_t count, bd_error *error) {
    if (count > BD_MAX_BATCH)
        return bd_fail(error, BD_LIMIT, "the batch has %zu readings; the limit is %d", count, BD_MAX_BATCH);
    if (count <= batch->capacity)
        return true;
    bd_row *rows = realloc(batch->table, count * sizeof *rows);
    if (!rows)
        return bd_fail_memory(error);
    batch->rows = batch->table = rows;
    batch->capacity = count;
    return true;
}

/* Whether the array at the cursor holds only features, which makes it the x of all rows and not a column. */
static bool is_flat(bd_frame *frame, const char *at, size_t length) {
    bd_cursor cursor = bd_cursor_at(frame, at);
    size_t features = 0;
    while (features < length && is_feature(bd_next(&cursor)))
        features++;
    return features > 0 && features == length;
}

BD_INLINE void read_cells(bd_cursor *cursor, bd_batch *batch, bd_row_key key, size_t length) {
    const bd_row *unstarted = batch->rows + batch->count;
    for (bd_row *row = batch->rows, *end = row + length; row < end; row++) {
        if (row >= unstarted)
            start_row(row);
        bd_token cell = next_for(cursor, key);
        if (key == BD_ROW_X && BD_UNLIKELY(cell.type == BD_TOKEN_NUMBER))
            bd_row_fault(&batch->shared, BD_FAULT_TYPE, key);
        else
            set_key(cursor, batch, row, key, cell, IN_ROW);
    }
    batch->count = length > batch->count ? length : batch->count;
}

/* Returns where the column ends. */
static BD_NOINLINE const char *read_column(bd_frame *frame, const char *at, bd_batch *batch, bd_row_key which,
                                           size_t length) {
    bd_cursor cursor = bd_cursor_at(frame, at);
    if (!make_room(batch, length, frame->error)) {
        bd_cursor_abandon(&cursor);
    } else if (length > 0) {
#define READ_IF_CHOSEN(key)                                                                                  \
    if (which == key)                                                                                        \
        read_cells(&cursor, batch, key, length);
        FOR_EACH_KEY(READ_IF_CHOSEN)
    }
    return cursor.at;
}

/* With `columns`, the map is the frame itself, and its arrays are columns. */
BD_INLINE void read_value(bd_cursor *cursor, bd_batch *batch, bd_row *row, bd_row_key key,
                          column_set *columns) {
    bd_token value = next_for(cursor, key);
    if (!columns || value.type != BD_TOKEN_ARRAY ||
        (key == BD_ROW_X && is_flat(cursor->frame, cursor->at, value.size))) {
        set_key(cursor, batch, row, key, value, columns ? IN_FRAME : IN_ROW);
        return;
    }
    if (columns->keys >> key & 1 && columns->lengths[key] != value.size)
        bd_row_fault(row, BD_FAULT_TWICE, key);
    columns->keys |= 1U << key;
    columns->lengths[key] = value.size;
    cursor->at = read_column(cursor->frame, cursor->at, batch, key, value.size);
}

/* Returns false where the frame has proved malformed, so that the rest of a long map is spared. */
BD_INLINE bool read_entry(bd_cursor *cursor, bd_batch *batch, bd_row *row, column_set *columns) {
    bd_token name = bd_next_text(cursor);
#define READ_IF_NAMED(key)                                                                                   \
    if (bd_text_is(bd_token_text(name), bd_row_rules[key].name)) {                                           \
        read_value(cursor, batch, row, key, columns);                                                        \
        return true;                                                                                         \
    }
    FOR_EACH_KEY(READ_IF_NAMED)
    bd_row_fault_unknown(row, bd_token_text(name));
    bd_skip_inside(cursor, name, columns ? IN_FRAME : IN_ROW);
    bd_skip_inside(cursor, bd_next(cursor), columns ? IN_FRAME : IN_ROW);
    return !cursor->frame->failed;
}

static BD_NOINLINE bool read_rows(bd_frame *frame, const char *at, bd_batch *batch, size_t count) {
    bd_cursor cursor = bd_cursor_at(frame, at);
    if (!make_room(batch, count, frame->error))
        return false;
    batch->count = count;
    for (bd_row *row = batch->rows; count > 0; row++, count--) {
        start_row(row);
        bd_token map = bd_next_container(&cursor);
        if (BD_UNLIKELY(map.type != BD_TOKEN_MAP)) {
            bd_row_fault(row, BD_FAULT_NOT_A_MAP, BD_ROW_KEYS);
            bd_skip_inside(&cursor, map, IN_FRAME);
            continue;
        }
        for (size_t i = 0; i < map.size; i++)
            if (!read_entry(&cursor, batch, row, NULL))
                return false;
    }
    return bd_cursor_finish(&cursor);
}

static void share_rare_keys(const bd_row *shared, bd_row *row) {
    unsigned given = shared->reading.given;
    if (row->reading.given & given)
        bd_row_fault(row, BD_FAULT_TWICE, bd_row_key_among(row->reading.given & given));
    if (shared->fault == BD_FAULT_UNKNOWN_KEY)
        bd_row_fault_unknown(row, (bd_text){shared->unknown_key, shared->unknown_key_size});
    else if (shared->fault)
        bd_row_fault(row, shared->fault, shared->fault_key);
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
static void share_keys(bd_batch *batch) {
    const bd_row shared = batch->shared;
    unsigned given = shared.reading.given;
    bool rare = shared.fault || given & ~(unsigned)(BD_KEY_NAME | BD_KEY_VAR | BD_KEY_TIME);
    batch->has_one_name = given & BD_KEY_NAME;
    for (bd_row *row = batch->rows, *end = row + batch->count; row < end; row++) {
        if (rare || row->reading.given & given)
            share_rare_keys(&batch->shared, row);
        if (given & BD_KEY_NAME)
            row->name = shared.name;
        if (given & BD_KEY_VAR)
            row->reading.var = shared.reading.var;
        if (given & BD_KEY_TIME)
            row->reading.time_s = shared.reading.time_s;
        row->reading.given |= given;
    }
}

/* Settles whether the frame's map was columns or one reading. */
static void finish_map(bd_batch *batch, const column_set *columns) {
    bool is_columns = columns->keys >> BD_ROW_VALUE & 1;
    size_t length = is_columns ? columns->lengths[BD_ROW_VALUE] : 0;
    for (bd_row_key key = 0; columns->keys >> key; key++)
        if (columns->keys >> key & 1 && !(is_columns && columns->lengths[key] == length))
            bd_row_fault(&batch->shared, is_columns ? BD_FAULT_LENGTH : BD_FAULT_TYPE, key);
    if (length > 0) {
        batch->count = length;
        share_keys(batch);
    } else {
        batch->rows = &batch->shared;
        batch->count = !is_columns || batch->shared.fault;
    }
}

static BD_NOINLINE bool read_map(bd_frame *frame, const char *at, bd_batch *batch, size_t entries) {
    bd_cursor cursor = bd_cursor_at(frame, at);
    column_set columns;
    columns.keys = 0;
    start_row(&batch->shared);
    for (size_t i = 0; i < entries; i++)
        if (!read_entry(&cursor, batch, &batch->shared, &columns))
            return false;
    if (!bd_cursor_finish(&cursor))
        return false;
    finish_map(batch, &columns);
    return true;
}

static bool read_frame(bd_batch *batch, bd_frame *frame) {
    bd_cursor cursor = bd_cursor_start(frame);
    bd_token root = bd_next_container(&cursor);
    if (root.type == BD_TOKEN_MAP)
        return read_map(frame, cursor.at, batch, root.size);
    if (root.type == BD_TOKEN_ARRAY)
        return read_rows(frame, cursor.at, batch, root.size);
    return bd_cursor_finish(&cursor) &&
           bd_fail(frame->error, BD_BAD_FRAME, "readings must be a map or an array of maps");
}

bool bd_batch_decode(bd_batch *batch, bd_text bytes, bd_error *error) {
    batch->rows = batch->table;
    batch->count = 0;
    batch->has_one_name = false;
    bd_buffer_clear(&batch->features);
    bool ok = read_frame(batch, &(bd_frame){.bytes = bytes, .error = error}) &&
              (!batch->features.failed || bd_fail_memory(error));
    if (!ok)
        batch->count = 0;
    /* Only now has the buffer stopped moving. */
    for (size_t i = 0; batch->features.size > 0 && i < batch->count; i++)
        if (batch->rows[i].reading.given & BD_KEY_X && batch->rows[i].fault <= BD_FAULT_RANGE)
            batch->rows[i].reading.x = (const double *)batch->features.data + batch->rows[i].first_feature;
    return ok;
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
