/* The records on disk, in SQLite. One thread at a time may use a store. */
#ifndef BD_STORE_STORE_H
#define BD_STORE_STORE_H

#include "base/records.h"

typedef struct bd_store bd_store;

typedef bool bd_restore_fn(void *context, bd_record_kind kind, const bd_record *record, bd_error *error);

/* Opens the store in a folder, creating both if need be, and passes each live record to `restore` once,
 * kind by kind. NULL, with the store untouched, where it is in use, newer, damaged or refused by `restore`.
 */
bd_store *bd_store_open(const char *folder, bd_restore_fn *restore, void *context, bd_error *error);
void bd_store_close(bd_store *store);

/* The database file's absolute path. */
const char *bd_store_path(const bd_store *store);

/* Writes the segments as one durable transaction. After a failure the same call may be made again. */
bool bd_store_commit(bd_store *store, const bd_segment *segments, bd_error *error);

/* Whether a database file that nobody writes to is whole, and has had so many commits or more. */
bool bd_store_verify(const char *path, uint64_t least_commits, bd_error *error);

#endif
