#include "bayesctl/files/ledger.h"

#include "bayesctl/files/checksum.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>

enum { CHECKSUM_BITS = 26, UNFINISHED = 1 };
#define EARLIEST_MS INT64_C(-1000000000000000) /* the daemon takes no earlier time */

/* Sends no readings under the seq. A producer that is further on already says how far. */
static bool advance(file_ledger *ledger, ledger_entry *entry, int64_t seq) {
    static const unsigned char no_readings[] = {0x90};
    ctl_call *call = ledger->call;
    bayesd_bytes reply = {0};
    if (!*entry->producer)
        return true;
    entry->seq = seq;
    if (bayesd_submit(call->client, entry->producer, seq, no_readings, sizeof no_readings) &&
        bayesd_settle(call->client, &reply))
        return true;
    if (!ctl_client_error_is(call, BD_STALE_SEQ))
        return ctl_client_failed(call);
    if (!bd_document_parse(&call->reply, reply.data, reply.size, &call->error))
        return false;
    const msgpack_object *last = bd_object_get(&call->reply.root, "last_seq");
    if (!last || last->type != MSGPACK_OBJECT_POSITIVE_INTEGER)
        return ctl_client_failed(call);
    entry->seq = last->via.i64;
    return true;
}

static bool look_up(file_ledger *ledger, ledger_entry *entry, const char *kind, uint64_t key) {
    snprintf(entry->producer, sizeof entry->producer, "%.4s:%016" PRIx64, kind, key);
    return advance(ledger, entry, 0);
}

/* One file may feed several parameters, each by a push of its own. */
static uint64_t path_key(const file_source *source) {
    char resolved[PATH_MAX];
    const char *path = realpath(source->options.path, resolved) ? resolved : source->options.path;
    uint64_t key = checksum_text(0, bd_text_of(path));
    if (source->only_name.data)
        return checksum_text(key, source->only_name);
    key = checksum_text(key, bd_text_of(source->options.name ? source->options.name : ""));
    return checksum_word(key, source->plan.roles[ROLE_VALUE].list[0].index);
}

bool ledger_open(file_ledger *ledger, ctl_call *call, const file_source *source) {
    bool timed = plan_has(&source->plan, ROLE_TIME);
    bool piped = source->table.file.piped;
    *ledger = (file_ledger){.call = call, .path_key = path_key(source), .anonymous = piped && !timed};
    if (ledger->anonymous && getrandom(&ledger->path_key, sizeof ledger->path_key, 0) < 0)
        return bd_fail(&call->error, BD_UNAVAILABLE, "the system gives no random numbers");
    return ctl_client(call) && (piped || !timed || look_up(ledger, &ledger->trail, "path", ledger->path_key));
}

bool ledger_find_load(file_ledger *ledger, const file_reader *reader) {
    uint64_t first = checksum_number(checksum_text(0, reader->reading.name), reader->reading.value);
    uint64_t key = reader->timed ? checksum_number(first, reader->reading.time_s) : ledger->path_key;
    return look_up(ledger, &ledger->load, "file", key);
}

int64_t ledger_seq(const file_reader *reader) {
    return (int64_t)(reader->count << CHECKSUM_BITS | reader->checksum >> (64 - CHECKSUM_BITS));
}

uint64_t ledger_loaded(const file_ledger *ledger) {
    return (uint64_t)ledger->load.seq >> CHECKSUM_BITS;
}

int64_t ledger_newest_ms(const file_ledger *ledger) {
    return ledger->trail.seq > UNFINISHED ? ledger->trail.seq / 2 + EARLIEST_MS : INT64_MIN;
}

bool ledger_unfinished(const file_ledger *ledger) {
    return ledger->trail.seq & UNFINISHED;
}

bool ledger_note_begun(file_ledger *ledger) {
    return ledger_unfinished(ledger) || advance(ledger, &ledger->trail, ledger->trail.seq | UNFINISHED);
}

bool ledger_note_finished(file_ledger *ledger, int64_t newest_ms) {
    if (ledger->anonymous)
        return ledger_forget(ledger);
    int64_t seq = newest_ms > EARLIEST_MS ? 2 * (newest_ms - EARLIEST_MS) : 0;
    int64_t least = ledger->trail.seq + ledger_unfinished(ledger);
    seq = seq > least ? seq : least;
    return seq == ledger->trail.seq || advance(ledger, &ledger->trail, seq);
}

static bool retire(file_ledger *ledger, ledger_entry *entry) {
    if (entry->seq == 0)
        return true;
    entry->seq = 0;
    bd_put_string(ctl_request(ledger->call, "retire"), "producer", entry->producer);
    return ctl_ask(ledger->call);
}

bool ledger_forget(file_ledger *ledger) {
    return retire(ledger, &ledger->trail) && retire(ledger, &ledger->load);
}
