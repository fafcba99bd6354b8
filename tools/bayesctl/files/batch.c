#include "bayesctl/files/batch.h"

#include "wire/pack.h"

#include <stdio.h>

/* Large, since each batch costs the daemon a wait for its disk. */
enum { BATCH_BYTES = 4 << 20, PACKED_NUMBER_BYTES = 9, PACKED_HEADER_BYTES = 3 };

static bool is_sent(const file_reader *reader, column_role role) {
    if (role == ROLE_TIME)
        return reader->timed;
    return role == ROLE_NAME || plan_has(&reader->source->plan, role);
}

static void add_reading(file_batch *batch, const file_reader *reader) {
    const file_reading *reading = &reader->reading;
    size_t features = reader->source->plan.roles[ROLE_X].count;
    bd_pack_double(&batch->columns[ROLE_VALUE], reading->value);
    if (reader->timed)
        bd_pack_double(&batch->columns[ROLE_TIME], reading->time_s);
    if (!reader->source->only_name.data) {
        /* One byte too many is enough for the daemon to refuse it. */
        size_t size = reading->name.size <= BD_MAX_NAME ? reading->name.size : BD_MAX_NAME + 1;
        bd_pack_text(&batch->columns[ROLE_NAME], (bd_text){reading->name.data, size});
    }
    for (size_t i = 0; i < reader->extra_count; i++) {
        column_role role = reader->extras[i];
        if (isnan(reading->extras[role]))
            bd_pack_nil(&batch->columns[role]);
        else
            bd_pack_double(&batch->columns[role], reading->extras[role]);
    }
    if (features > 0)
        bd_pack_numbers(&batch->columns[ROLE_X], reading->x, features);
    bd_buffer_append(&batch->lines, &reading->line, sizeof reading->line);
    batch->count++;
}

bool batch_fill(file_batch *batch, file_reader *reader, size_t frame_bytes, bd_error *error) {
    for (column_role role = 0; role < ROLE_COUNT; role++)
        bd_buffer_clear(&batch->columns[role]);
    bd_buffer_clear(&batch->lines);
    batch->count = 0;
    size_t numbers = 2 + reader->extra_count + reader->source->plan.roles[ROLE_X].count;
    size_t row_bytes = numbers * PACKED_NUMBER_BYTES + PACKED_HEADER_BYTES;
    size_t room = frame_bytes - BD_ENVELOPE_BYTES - row_bytes - BD_MAX_NAME - PACKED_HEADER_BYTES;
    room = room < BATCH_BYTES ? room : BATCH_BYTES;
    while (batch->count * row_bytes + batch->columns[ROLE_NAME].size < room && reader_next(reader))
        add_reading(batch, reader);
    bool failed = batch->lines.failed;
    for (column_role role = 0; role < ROLE_COUNT; role++)
        failed |= batch->columns[role].failed;
    return !failed || bd_fail_memory(error);
}

bool batch_pack(const file_batch *batch, const file_reader *reader, bd_buffer *out, bd_error *error) {
    size_t keys = 0;
    for (column_role role = 0; role < ROLE_COUNT; role++)
        keys += is_sent(reader, role);
    bd_pack_map(out, keys);
    for (column_role role = 0; role < ROLE_COUNT; role++) {
        if (!is_sent(reader, role))
            continue;
        bd_pack_text(out, bd_text_of(role == ROLE_NAME ? "name" : role_options[role]));
        if (role == ROLE_NAME && reader->source->only_name.data) {
            bd_pack_text(out, reader->source->only_name);
        } else {
            bd_pack_array(out, batch->count);
            bd_buffer_append(out, batch->columns[role].data, batch->columns[role].size);
        }
    }
    return !out->failed || bd_fail_memory(error);
}

static uint64_t count_at(const msgpack_object *map, const char *key) {
    double count = bd_object_number(bd_object_get(map, key));
    return count >= 0 && count <= UINT32_MAX ? (uint64_t)count : 0;
}

void batch_account(const file_batch *batch, const msgpack_object *reply, file_tally *tally) {
    tally->accepted += count_at(reply, "accepted");
    tally->missing += count_at(reply, "missing");
    tally->rejected += count_at(reply, "rejected");
    const msgpack_object *errors = bd_object_get(reply, "errors");
    for (size_t i = 0; i < bd_object_length(errors); i++) {
        uint64_t index = count_at(bd_object_at(errors, i), "index");
        bd_text cause = bd_object_text(bd_object_get(bd_object_at(errors, i), "error"));
        if (index >= batch->count || !cause.data)
            continue;
        uint64_t line = 0;
        memcpy(&line, batch->lines.data + index * sizeof line, sizeof line);
        char message[BD_MESSAGE_SIZE];
        snprintf(message, sizeof message, "%.*s", (int)cause.size, cause.data);
        tally_explain(tally, line, message);
    }
}

void batch_free(file_batch *batch) {
    for (column_role role = 0; role < ROLE_COUNT; role++)
        bd_buffer_free(&batch->columns[role]);
    bd_buffer_free(&batch->lines);
}
