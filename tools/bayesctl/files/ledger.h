/* What a daemon remembers of a file, in the last `seq` of two producers. It is stored in one transaction with
 * the readings, so it is right after any crash, and needs no state on this side.
 *
 * The load is named after the file's first reading, so a copy is known too; without times, after its path.
 * Its seq holds how many readings were sent, and their checksum.
 *
 * The trail is named after the path, for a file with times whose first reading changes. Its seq holds the
 * newest time of a finished load, and whether another was begun since. */
#ifndef BAYESCTL_FILES_LEDGER_H
#define BAYESCTL_FILES_LEDGER_H

#include "bayesctl/files/reader.h"

typedef struct {
    char producer[sizeof "file:0123456789abcdef"]; /* empty where there is none */
    int64_t seq;
} ledger_entry;

typedef struct {
    ctl_call *call;
    ledger_entry load, trail;
    uint64_t path_key;
    bool anonymous; /* a stream without times, which nothing could tell from the next */
} file_ledger;

bool ledger_open(file_ledger *ledger, ctl_call *call, const file_source *source);

/* Looks up the load, given a reader at the first reading. */
bool ledger_find_load(file_ledger *ledger, const file_reader *reader);

/* The load's seq, once all that the reader has read is sent. */
int64_t ledger_seq(const file_reader *reader);
uint64_t ledger_loaded(const file_ledger *ledger);

/* INT64_MIN where no load from this path has finished. */
int64_t ledger_newest_ms(const file_ledger *ledger);
bool ledger_unfinished(const file_ledger *ledger);

bool ledger_note_begun(file_ledger *ledger);
bool ledger_note_finished(file_ledger *ledger, int64_t newest_ms);
bool ledger_forget(file_ledger *ledger);

#endif
