#include "bayesctl/files/resume.h"

#include "bayesctl/output.h"
#include "bayesctl/reply.h"

#include <inttypes.h>

enum { NAMES_CHECKED = 64 }; /* once it is plain that not all were reset */

typedef enum {
    FILE_CONTINUES, /* it starts with what was loaded, which may be nothing */
    FILE_EDITED,
    FILE_OVERLAPS,
} file_state;

typedef struct {
    file_ledger *ledger;
    file_source *source;
    bd_error *error;
} resumption;

static bool identify(const resumption *r) {
    file_reader *reader = reader_new(r->source, r->error);
    bool ok = reader &&
              (reader_next(reader) ? ledger_find_load(r->ledger, reader) : reader_check(reader, r->error));
    reader_free(reader);
    return ok;
}

static file_reader *pass_loaded(const resumption *r) {
    file_reader *reader = reader_new(r->source, r->error);
    while (reader && reader->count < ledger_loaded(r->ledger) && reader_next(reader))
        continue;
    return reader;
}

/* Moves the reader, unless it is plain that nothing but its own readings came from this path. */
static file_state judge(const file_ledger *ledger, file_reader *reader) {
    if (ledger_seq(reader) != ledger->load.seq || (reader->count == 0 && ledger_unfinished(ledger)))
        return FILE_EDITED;
    int64_t newest_ms = ledger_newest_ms(ledger);
    if (newest_ms == INT64_MIN || (reader->count > 0 && to_milliseconds(reader->newest_s) >= newest_ms))
        return FILE_CONTINUES;
    while (reader_next(reader))
        if (to_milliseconds(reader->reading.time_s) <= newest_ms)
            return FILE_OVERLAPS;
    return FILE_CONTINUES;
}

typedef struct {
    json_t *seen;
    bool any_learned;
    char first_empty[BD_MAX_NAME + 1];
} census;

static bool count_parameter(ctl_call *call, census *found, bd_text name) {
    bd_error invalid = {.code = BD_BAD_READING};
    if (json_object_getn(found->seen, name.data, name.size) || !bd_check_name(name, BD_BAD_READING, &invalid))
        return true;
    if (json_object_setn_new(found->seen, name.data, name.size, json_null()) != 0)
        return bd_fail_memory(&call->error);
    bd_put_text(ctl_request(call, "get"), "name", name);
    const msgpack_object *summary = ctl_ask(call);
    if (!summary && !ctl_client_error_is(call, BD_UNKNOWN_NAME))
        return false;
    call->error.code = BD_NO_ERROR;
    if (ctl_number_at(summary, "n") > 0)
        found->any_learned = true;
    else if (!*found->first_empty)
        snprintf(found->first_empty, sizeof found->first_empty, "%.*s", BD_TEXT_ARGS(name));
    return true;
}

/* Asks whether the parameters of the file's first readings hold anything now. */
static bool take_census(const resumption *r, uint64_t readings, census *found) {
    file_reader *reader = reader_new(r->source, r->error);
    *found = (census){.seen = json_object()};
    bool ok = reader && (found->seen || bd_fail_memory(r->error));
    while (ok && reader->count < readings && reader_next(reader)) {
        ok = count_parameter(r->ledger->call, found, reader->reading.name);
        if (r->source->only_name.data || (found->any_learned && reader->count >= NAMES_CHECKED))
            break;
    }
    ok = ok && reader_check(reader, r->error);
    json_decref(found->seen);
    reader_free(reader);
    return ok;
}

static bool refuse(const resumption *r, file_state state) {
    char newest[TIME_TEXT_SIZE] = "";
    char later[BD_MESSAGE_SIZE / 4] = "";
    if (ledger_newest_ms(r->ledger) > INT64_MIN && !ledger_unfinished(r->ledger))
        snprintf(later, sizeof later, "To add only the rows after %s, give --after last. ",
                 time_write(ledger_newest_ms(r->ledger), newest));
    bd_fail(r->error, BD_CONFLICT,
            "%s, so nothing was sent: readings could count twice. %sTo replace what was loaded, reset its "
            "parameters and push again. If all of the rows are new, give --again",
            state == FILE_EDITED ? "the rows that were loaded from it before have changed"
                                 : "it reaches back into the time that was loaded from it before",
            later);
    return source_blame(r->source, r->error);
}

static bool check_against_daemon(const resumption *r, file_state state) {
    uint64_t loaded = ledger_loaded(r->ledger);
    census found;
    if (state == FILE_CONTINUES && loaded == 0)
        return true;
    if (!take_census(r, state == FILE_CONTINUES ? loaded : UINT64_MAX, &found))
        return false;
    if (!found.any_learned)
        return ledger_forget(r->ledger);
    if (state != FILE_CONTINUES)
        return refuse(r, state);
    if (*found.first_empty)
        ctl_warn("%s is empty, but its rows were loaded before, with those of parameters that are not. Reset "
                 "those too to load the whole file anew",
                 found.first_empty);
    return true;
}

file_reader *resume_reading(file_ledger *ledger, file_source *source, bool again) {
    resumption r = {ledger, source, &ledger->call->error};
    if (!identify(&r) || (again && !ledger_forget(ledger)))
        return NULL;
    file_reader *reader = pass_loaded(&r);
    if (!reader || !*ledger->load.producer)
        return reader;
    uint64_t passed = reader->count;
    file_state state = judge(ledger, reader);
    if (!reader_check(reader, r.error) || !check_against_daemon(&r, state)) {
        reader_free(reader);
        return NULL;
    }
    if (reader->count != passed || passed != ledger_loaded(ledger) || passed == 0) {
        reader_free(reader);
        reader = pass_loaded(&r);
    }
    if (reader)
        reader->tally = (file_tally){.loaded_before = reader->count, .too_early = reader->tally.too_early};
    return reader;
}
