#include "store/database.h"

#include "store/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

enum { APPLICATION_ID = 0x62617965 /* "baye" */, BUSY_TIMEOUT_MS = 5000 };

static const char schema[] =
    "PRAGMA page_size = 16384; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
    "CREATE TABLE segments (id INTEGER PRIMARY KEY, kind INTEGER, checksum INTEGER, records BLOB);"
    "CREATE TABLE head (commits INTEGER, digest INTEGER);"
    "INSERT INTO head VALUES (0, 0);"
    "PRAGMA application_id = %d; PRAGMA user_version = %d;";

/* Some builds of SQLite overwrite what is deleted, which would double the writes. */
static const char write_settings[] = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
                                     "PRAGMA secure_delete = OFF; PRAGMA cache_size = -1024;"
                                     "PRAGMA wal_autocheckpoint = 512; PRAGMA journal_size_limit = 67108864;";

static const char *const statement_texts[BD_SQL_COUNT] = {
    [BD_SQL_LIST] = "SELECT id, kind, checksum FROM segments ORDER BY id",
    [BD_SQL_READ] = "SELECT records FROM segments WHERE id = ?",
    [BD_SQL_INSERT] = "INSERT INTO segments VALUES (?, ?, ?, ?)",
    [BD_SQL_DELETE] = "DELETE FROM segments WHERE id = ?",
    [BD_SQL_SEAL] = "UPDATE head SET commits = ?, digest = ?",
};

bool bd_database_damaged(const bd_database *database, const char *cause, bd_error *error) {
    return bd_fail(error, BD_STORAGE, "the store %s is damaged (%s); restore a backup into an empty folder",
                   database->path, cause);
}

/* Fails with what SQLite last reported. */
static bool fail(const bd_database *database, bd_error *error) {
    int code = sqlite3_errcode(database->sqlite);
    const char *message = sqlite3_errmsg(database->sqlite);
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_ERROR)
        return bd_database_damaged(database, message, error);
    if (code == SQLITE_NOMEM)
        return bd_fail_memory(error);
    int cause = code == SQLITE_IOERR || code == SQLITE_CANTOPEN ? sqlite3_system_errno(database->sqlite) : 0;
    return bd_fail(error, BD_STORAGE, "%s: %s%s%s", database->path, message, cause ? ": " : "",
                   cause ? strerror(cause) : "");
}

static bool execute(bd_database *database, const char *sql, bd_error *error) {
    return sqlite3_exec(database->sqlite, sql, NULL, NULL, NULL) == SQLITE_OK || fail(database, error);
}

static bool run_statement(bd_database *database, bd_sql which, bd_error *error) {
    bool ok = sqlite3_step(database->statements[which]) == SQLITE_DONE || fail(database, error);
    sqlite3_reset(database->statements[which]);
    return ok;
}

static bool query_integer(bd_database *database, const char *sql, int64_t *value, bd_error *error) {
    sqlite3_stmt *query = NULL;
    bool ok = sqlite3_prepare_v2(database->sqlite, sql, -1, &query, NULL) == SQLITE_OK &&
              sqlite3_step(query) == SQLITE_ROW;
    if (ok)
        *value = sqlite3_column_int64(query, 0);
    else
        fail(database, error);
    sqlite3_finalize(query);
    return ok;
}

static bool connect_to(bd_database *database, const char *path, bd_error *error) {
    if (!bd_path_join(database->path, path, "", error))
        return false;
    if (sqlite3_open_v2(path, &database->sqlite, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL) !=
        SQLITE_OK)
        return fail(database, error);
    sqlite3_busy_timeout(database->sqlite, BUSY_TIMEOUT_MS);
    return true;
}

bool bd_database_create(const char *path, bd_error *error) {
    char draft[PATH_MAX];
    if (!bd_path_join(draft, path, ".new", error))
        return false;
    /* SQLite gives its other files the mode of this one. */
    int file = open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file < 0)
        return bd_fail(error, BD_STORAGE, "cannot create %s: %s", path, strerror(errno));
    close(file);
    char sql[2 * sizeof schema];
    snprintf(sql, sizeof sql, schema, APPLICATION_ID, BD_STORE_VERSION);
    bd_database database = {0};
    bool ok = connect_to(&database, draft, error) && execute(&database, sql, error);
    bd_database_close(&database);
    ok = ok && bd_file_publish(draft, path, error);
    unlink(draft);
    return ok;
}

bool bd_database_has_log(const char *path) {
    char log[PATH_MAX];
    bd_error ignored = {0};
    return bd_path_join(log, path, "-wal", &ignored) && access(log, F_OK) == 0;
}

static bool check_version(bd_database *database, bd_error *error) {
    int64_t application = 0, version = 0;
    if (!query_integer(database, "PRAGMA application_id", &application, error) ||
        !query_integer(database, "PRAGMA user_version", &version, error))
        return false;
    if (application != APPLICATION_ID || version < 1)
        return bd_database_damaged(database, "it is not a bayesd store", error);
    return version <= BD_STORE_VERSION ||
           bd_fail(error, BD_STORAGE,
                   "the store %s has format %lld and needs a newer bayesd; this one reads format %d",
                   database->path, (long long)version, BD_STORE_VERSION);
}

/* Checksums cover the records. This covers the free list, where a fault would ruin later commits. */
static bool check_structure(bd_database *database, bd_error *error) {
    int64_t faults = 0;
    return query_integer(database, "SELECT count(*) FROM pragma_quick_check(1) WHERE quick_check != 'ok'",
                         &faults, error) &&
           (faults == 0 || bd_database_damaged(database, "its pages are inconsistent", error));
}

bool bd_database_open(bd_database *database, const char *path, bd_error *error) {
    struct stat status;
    if (stat(path, &status) != 0)
        return bd_fail(error, BD_STORAGE, "cannot open the store %s: %s", path, strerror(errno));
    if (!connect_to(database, path, error))
        return false;
    /* SQLite would take an empty file for a new database, and delete its log. */
    if (status.st_size == 0)
        return bd_database_damaged(database, "it is empty", error);
    sqlite3_db_config(database->sqlite, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, (int)bd_database_has_log(path),
                      NULL);
    if (!check_version(database, error) || !check_structure(database, error))
        return false;
    for (size_t i = 0; i < BD_SQL_COUNT; i++)
        if (sqlite3_prepare_v2(database->sqlite, statement_texts[i], -1, &database->statements[i], NULL) !=
            SQLITE_OK)
            return fail(database, error);
    return true;
}

bool bd_database_allow_writes(bd_database *database, bd_error *error) {
    bd_database_rollback(database);
    if (sqlite3_db_readonly(database->sqlite, "main") || chmod(database->path, S_IRUSR | S_IWUSR) != 0)
        return bd_fail(error, BD_STORAGE, "the store %s must be writable, and belong to this user",
                       database->path);
    sqlite3_db_config(database->sqlite, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, NULL);
    return execute(database, write_settings, error);
}

void bd_database_close(bd_database *database) {
    for (size_t i = 0; i < BD_SQL_COUNT; i++)
        sqlite3_finalize(database->statements[i]);
    sqlite3_close(database->sqlite);
    *database = (bd_database){0};
}

static bool check_head(bd_database *database, uint64_t least_commits, bd_error *error) {
    int64_t commits = 0, digest = 0;
    if (!query_integer(database, "SELECT max(commits) FROM head", &commits, error) ||
        !query_integer(database, "SELECT max(digest) FROM head", &digest, error))
        return false;
    database->commits = (uint64_t)commits;
    if ((uint64_t)digest != database->checksums + database->commits)
        return bd_database_damaged(database, "a segment is missing or altered", error);
    return database->commits >= least_commits ||
           bd_database_damaged(database,
                               "its last commits are missing; delete " BD_NOTE_FILE
                               " beside it to go on without them",
                               error);
}

bool bd_database_list(bd_database *database, uint64_t least_commits, bd_segment_row_fn *visit, void *context,
                      bd_error *error) {
    sqlite3_stmt *list = database->statements[BD_SQL_LIST];
    database->checksums = 0;
    bool ok = true;
    int step = 0;
    while (ok && (step = sqlite3_step(list)) == SQLITE_ROW) {
        int64_t id = sqlite3_column_int64(list, 0), kind = sqlite3_column_int64(list, 1);
        bd_segment_row row = {id, (bd_record_kind)kind, (uint64_t)sqlite3_column_int64(list, 2)};
        database->checksums += row.checksum;
        bool sane = id > 0 && id < INT64_MAX / 2 && kind >= 0 && kind < BD_RECORD_KINDS;
        ok =
            sane ? visit(context, &row, error) : bd_database_damaged(database, "a segment is altered", error);
    }
    ok = ok && (step == SQLITE_DONE || fail(database, error));
    sqlite3_reset(list);
    return ok && check_head(database, least_commits, error);
}

static uint64_t checksum_of(const bd_segment_row *row, bd_text records) {
    return XXH3_64bits_withSeed(records.data, records.size, (uint64_t)row->id << 8 | row->kind);
}

bool bd_database_read(bd_database *database, const bd_segment_row *row, bd_text *records, bd_error *error) {
    sqlite3_stmt *query = database->statements[BD_SQL_READ];
    sqlite3_reset(query);
    sqlite3_bind_int64(query, 1, row->id);
    int step = sqlite3_step(query);
    if (step != SQLITE_ROW)
        return step == SQLITE_DONE ? bd_database_damaged(database, "a segment is missing", error)
                                   : fail(database, error);
    records->data = sqlite3_column_blob(query, 0);
    records->size = (size_t)sqlite3_column_bytes(query, 0);
    return checksum_of(row, *records) == row->checksum ||
           bd_database_damaged(database, "a segment fails its checksum", error);
}

bool bd_database_begin(bd_database *database, bd_error *error) {
    return execute(database, "BEGIN IMMEDIATE", error);
}

bool bd_database_insert(bd_database *database, bd_segment_row *row, bd_text records, bd_error *error) {
    sqlite3_stmt *insert = database->statements[BD_SQL_INSERT];
    row->checksum = checksum_of(row, records);
    database->checksums += row->checksum;
    sqlite3_bind_int64(insert, 1, row->id);
    sqlite3_bind_int64(insert, 2, row->kind);
    sqlite3_bind_int64(insert, 3, (int64_t)row->checksum);
    if (sqlite3_bind_blob64(insert, 4, records.data, records.size, SQLITE_STATIC) != SQLITE_OK)
        return fail(database, error);
    return run_statement(database, BD_SQL_INSERT, error);
}

bool bd_database_delete(bd_database *database, const bd_segment_row *row, bd_error *error) {
    database->checksums -= row->checksum;
    sqlite3_bind_int64(database->statements[BD_SQL_DELETE], 1, row->id);
    return run_statement(database, BD_SQL_DELETE, error);
}

bool bd_database_commit(bd_database *database, bd_error *error) {
    sqlite3_reset(database->statements[BD_SQL_READ]);
    database->commits++;
    sqlite3_bind_int64(database->statements[BD_SQL_SEAL], 1, (int64_t)database->commits);
    sqlite3_bind_int64(database->statements[BD_SQL_SEAL], 2,
                       (int64_t)(database->checksums + database->commits));
    return run_statement(database, BD_SQL_SEAL, error) && execute(database, "COMMIT", error);
}

void bd_database_rollback(bd_database *database) {
    sqlite3_reset(database->statements[BD_SQL_READ]);
    if (sqlite3_get_autocommit(database->sqlite) == 0)
        sqlite3_exec(database->sqlite, "ROLLBACK", NULL, NULL, NULL);
}

void bd_database_empty_log(bd_database *database) {
    sqlite3_wal_checkpoint_v2(database->sqlite, NULL, SQLITE_CHECKPOINT_PASSIVE, NULL, NULL);
}

bool bd_database_copy(bd_database *database, const char *path, bd_error *error) {
    bd_database copy = {0};
    bool ok = connect_to(&copy, path, error) && execute(&copy, "PRAGMA journal_mode = OFF", error);
    if (ok) {
        sqlite3_backup *backup = sqlite3_backup_init(copy.sqlite, "main", database->sqlite, "main");
        int step = backup ? sqlite3_backup_step(backup, -1) : sqlite3_errcode(copy.sqlite);
        sqlite3_backup_finish(backup);
        ok = step == SQLITE_DONE ||
             bd_fail(error, BD_STORAGE, "cannot copy %s: %s", database->path, sqlite3_errstr(step));
    }
    /* Without a log, the copy is one file that opens on a read-only disk too. */
    ok = ok && execute(&copy, "PRAGMA journal_mode = DELETE", error);
    bd_database_close(&copy);
    return ok;
}
