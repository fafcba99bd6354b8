/* The SQLite file: checksummed segments, and a head row that vouches for the whole set of them. */
#ifndef BD_STORE_DATABASE_H
#define BD_STORE_DATABASE_H

#include "base/records.h"

#include <limits.h>
#include <sqlite3.h>

enum { BD_STORE_VERSION = 1 };

/* A segment's row, without its records. A newer segment has a higher id. */
typedef struct {
    int64_t id;
    bd_record_kind kind;
    uint64_t checksum;
} bd_segment_row;

typedef enum { BD_SQL_LIST, BD_SQL_READ, BD_SQL_INSERT, BD_SQL_DELETE, BD_SQL_SEAL, BD_SQL_COUNT } bd_sql;

/* Start from {0}; release with bd_database_close(), also after a failure. */
typedef struct {
    sqlite3 *sqlite;
    sqlite3_stmt *statements[BD_SQL_COUNT];
    uint64_t commits;   /* since the store was made */
    uint64_t checksums; /* the sum over all rows */
    char path[PATH_MAX];
} bd_database;

/* Makes an empty store, whole or not at all. */
bool bd_database_create(const char *path, bd_error *error);

/* Checks the version and SQLite's own structure. Changes no file, even on closing. */
bool bd_database_open(bd_database *database, const char *path, bd_error *error);
bool bd_database_allow_writes(bd_database *database, bd_error *error);
void bd_database_close(bd_database *database);

/* Whether the store at the path has a write-ahead log beside it. */
bool bd_database_has_log(const char *path);

typedef bool bd_segment_row_fn(void *context, const bd_segment_row *row, bd_error *error);

/* Visits the rows, oldest first. Fails where one is missing, or the store is short of a commit known of. */
bool bd_database_list(bd_database *database, uint64_t least_commits, bd_segment_row_fn *visit, void *context,
                      bd_error *error);

/* The row's records, checked. They last until the next read, commit or rollback. */
bool bd_database_read(bd_database *database, const bd_segment_row *row, bd_text *records, bd_error *error);

bool bd_database_begin(bd_database *database, bd_error *error);
bool bd_database_insert(bd_database *database, bd_segment_row *row, bd_text records,
                        bd_error *error); /* sets the checksum */
bool bd_database_delete(bd_database *database, const bd_segment_row *row, bd_error *error);
bool bd_database_commit(bd_database *database, bd_error *error);

/* Ends any transaction. After writes, list the rows again before the next. */
void bd_database_rollback(bd_database *database);

/* Moves the log's commits into the main file, so that the log's space can be used again. */
void bd_database_empty_log(bd_database *database);

/* Copies one commit's state into an empty file. */
bool bd_database_copy(bd_database *database, const char *path, bd_error *error);

/* Fails with a message that says what to do about it. */
bool bd_database_damaged(const bd_database *database, const char *cause, bd_error *error);

#endif
