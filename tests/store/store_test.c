#include "math/random.h"
#include "store/backup.h"
#include "store/store.h"
#include "support/process.h"

#include <signal.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

TestSuite(store, .timeout = 300);

enum { IDS = 4000, LARGEST_BODY = 600 };

/* Each record's body follows from its edition; 0 is no record. */
typedef struct {
    uint32_t editions[BD_RECORD_KINDS][IDS];
    bd_record_kind last_kind;
} contents;

static contents written;
static uint32_t last_edition;

static bd_text body_of(uint32_t edition) {
    static char body[LARGEST_BODY];
    memset(body, (int)(edition % 251), sizeof body);
    memcpy(body, &edition, sizeof edition);
    return (bd_text){body, edition ? sizeof edition + edition * 7 % (sizeof body - sizeof edition) : 0};
}

static bool take_record(void *context, bd_record_kind kind, const bd_record *record, bd_error *error) {
    contents *loaded = context;
    uint32_t edition = 0;
    memcpy(&edition, record->body.data, sizeof edition);
    if (kind < loaded->last_kind || loaded->editions[kind][record->id] ||
        !bd_text_equal(record->body, body_of(edition)))
        cr_assert_fail("record %u of kind %d is out of order, repeated or altered: %s", record->id, kind,
                       error->message);
    loaded->editions[kind][record->id] = edition;
    loaded->last_kind = kind;
    return true;
}

/* NULL where the store is refused; else it must hold just what was written. */
static bd_store *try_open(const char *name, bd_error *error) {
    static contents loaded;
    loaded = (contents){0};
    bd_store *store = bd_store_open(scratch_path(name), take_record, &loaded, error);
    cr_assert(!store || memcmp(loaded.editions, written.editions, sizeof written.editions) == 0);
    return store;
}

static bd_store *open_store(const char *name) {
    bd_error error = {0};
    bd_store *store = try_open(name, &error);
    cr_assert_not_null(store, "%s", error.message);
    return store;
}

static void put(bd_segment *segment, uint32_t id, bool deleted) {
    uint32_t edition = deleted ? 0 : ++last_edition;
    written.editions[segment->kind][id] = edition;
    size_t start = bd_record_begin(&segment->records, id);
    bd_text body = body_of(edition);
    bd_buffer_append(&segment->records, body.data, body.size);
    bd_record_end(&segment->records, start);
}

static bd_segment *new_segment(bd_record_kind kind, bd_segment *next) {
    bd_segment *segment = calloc(1, sizeof *segment);
    cr_assert_not_null(segment);
    *segment = (bd_segment){.kind = kind, .next = next};
    return segment;
}

static bd_segment *rewrite(uint32_t first, uint32_t count) {
    bd_segment *segment = new_segment(BD_RECORD_PARAMETER, NULL);
    for (uint32_t id = first; id < first + count; id++)
        put(segment, id, false);
    return segment;
}

static uint32_t below(bd_random *random, uint32_t bound) {
    return (uint32_t)(bd_random_uniform(random) * bound);
}

/* Low ids change often and high ones seldom, which leaves old segments partly alive. */
static bd_segment *random_changes(bd_random *random) {
    bd_segment *segments = NULL;
    for (bd_record_kind kind = 0; kind < BD_RECORD_KINDS; kind++) {
        segments = new_segment(kind, segments);
        for (uint32_t left = below(random, 100); left > 0; left--)
            put(segments, below(random, below(random, 10) ? 60 : IDS), below(random, 3) == 0);
    }
    return segments;
}

static void commit(bd_store *store, bd_segment *segments) {
    bd_error error = {0};
    cr_assert(bd_store_commit(store, segments, &error), "%s", error.message);
    bd_segments_free(segments);
}

static size_t file_size(const char *name) {
    struct stat status;
    cr_assert_eq(stat(scratch_path(name), &status), 0);
    return (size_t)status.st_size;
}

static size_t live_bytes(void) {
    size_t bytes = 0;
    for (size_t kind = 0; kind < BD_RECORD_KINDS; kind++)
        for (size_t id = 0; id < IDS; id++)
            bytes += body_of(written.editions[kind][id]).size;
    return bytes;
}

static const char *fingerprint(const char *name) {
    return run_shell("cd %s && find . -type f ! -name '*-shm' | sort | xargs -r md5sum", scratch_path(name))
        .out;
}

static void expect_refused(const char *name, const char *cause) {
    const char *before = fingerprint(name);
    bd_error error = {0};
    cr_assert_null(try_open(name, &error));
    cr_assert(strstr(error.message, cause), "%s", error.message);
    cr_assert_str_eq(fingerprint(name), before);
}

static void copy_folder(const char *from, const char *to) {
    cr_assert_eq(run_shell("cd %s && rm -rf %s && cp -r %s %s", scratch_path(""), to, from, to).status, 0);
}

/* "stopped" as after a clean stop, and "crashed" with its commits still in the log. */
static void make_samples(void) {
    bd_store *store = open_store("stopped");
    for (uint32_t first = 0; first < 600; first += 100)
        commit(store, rewrite(first, 150));
    commit(store, rewrite(0, 300));
    copy_folder("stopped", "crashed");
    bd_store_close(store);
}

static void flip_byte(const char *name, size_t offset) {
    FILE *file = fopen(scratch_path(name), "r+");
    cr_assert_not_null(file);
    fseek(file, (long)offset, SEEK_SET);
    int byte = fgetc(file);
    fseek(file, (long)offset, SEEK_SET);
    fputc(byte ^ 0x04, file);
    fclose(file);
}

Test(store, holds_the_newest_records_and_stays_small) {
    bd_random random = {1};
    for (int life = 0; life < 12; life++) {
        bd_store *store = open_store("state");
        for (int i = 0; i < 100; i++)
            commit(store, random_changes(&random));
        bd_store_close(store);
        cr_assert_lt(file_size("state/bayesd.db"), 3 * live_bytes() + (2 << 20));
    }
    bd_store_close(open_store("state"));
}

Test(store, a_deletion_outlasts_the_record_that_it_deletes) {
    bd_store *store = open_store("state");
    commit(store, rewrite(0, IDS));
    for (uint32_t id = 0; id < 60; id++) {
        bd_segment *deletion = new_segment(BD_RECORD_PARAMETER, NULL);
        put(deletion, id, true);
        commit(store, deletion);
        commit(store, rewrite(100 + id, 500));
        bd_store_close(store);
        store = open_store("state");
    }
    bd_store_close(store);
}

Test(store, commits_again_once_the_disk_has_room) {
    signal(SIGXFSZ, SIG_IGN);
    struct rlimit roomy;
    getrlimit(RLIMIT_FSIZE, &roomy);
    bd_random random = {2};
    bd_store *store = open_store("state");
    size_t failures = 0;
    for (int i = 0; i < 200; i++) {
        bd_segment *changes = random_changes(&random);
        bd_error error = {0};
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){below(&random, 600000), roomy.rlim_max});
        bool stored = bd_store_commit(store, changes, &error);
        setrlimit(RLIMIT_FSIZE, &roomy);
        cr_assert(stored || error.code == BD_STORAGE);
        failures += !stored;
        if (stored)
            bd_segments_free(changes);
        else
            commit(store, changes);
    }
    cr_assert_gt(failures, 50);
    copy_folder("state", "crashed");
    bd_store_close(store);
    bd_store_close(open_store("state"));
    bd_store_close(open_store("crashed"));
}

/* A byte that nothing uses may flip unnoticed; try_open() then finds every record as it was. */
Test(store, a_flipped_byte_never_changes_what_is_loaded) {
    make_samples();
    bd_random random = {3};
    size_t refusals = 0;
    for (int i = 0; i < 200; i++) {
        const char *file = i % 2 ? "copy/bayesd.db" : "copy/bayesd.db-wal";
        copy_folder(i % 2 ? "stopped" : "crashed", "copy");
        size_t offset = below(&random, (uint32_t)file_size(file));
        flip_byte(file, i % 4 == 1 ? offset / 16384 * 16384 + below(&random, 16) : offset);
        bd_error error = {0};
        bd_store *store = try_open("copy", &error);
        refusals += !store;
        bd_store_close(store);
    }
    cr_assert_gt(refusals, 150);
}

Test(store, a_short_or_missing_file_is_refused_untouched) {
    make_samples();
    static const char *const cases[][3] = {
        {"stopped", "truncate -s 0 bayesd.db", "empty"},
        {"stopped", "truncate -s 50 bayesd.db", "damaged"},
        {"stopped", "truncate -s -16384 bayesd.db", "damaged"},
        {"stopped", "seq 20000 > bayesd.db", "damaged"},
        {"crashed", "truncate -s 0 bayesd.db", "empty"},
        {"crashed", "truncate -s -1 bayesd.db-wal", "last commits are missing"},
        {"crashed", "rm bayesd.db-wal", "last commits are missing"},
        {"crashed", "rm bayesd.db", "No such file"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        copy_folder(cases[i][0], "copy");
        cr_assert_eq(run_shell("cd %s && %s", scratch_path("copy"), cases[i][1]).status, 0);
        expect_refused("copy", cases[i][2]);
    }
}

Test(store, an_edited_or_newer_store_is_refused_untouched) {
    make_samples();
    static const char *const cases[][2] = {
        {"PRAGMA user_version = 2", "newer bayesd"},
        {"PRAGMA application_id = 7", "not a bayesd store"},
        {"DELETE FROM segments WHERE id = (SELECT max(id) FROM segments)", "missing"},
        {"DELETE FROM segments WHERE id = (SELECT min(id) FROM segments)", "missing"},
        {"UPDATE segments SET kind = 0", "checksum"},
        {"UPDATE segments SET kind = 9", "altered"},
        {"UPDATE segments SET id = 99 - id", "checksum"},
        {"DELETE FROM head", "damaged"},
        {"DROP TABLE segments", "damaged"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        copy_folder("stopped", "copy");
        sqlite3 *sqlite = NULL;
        sqlite3_open(scratch_path("copy/bayesd.db"), &sqlite);
        cr_assert_eq(sqlite3_exec(sqlite, cases[i][0], NULL, NULL, NULL), SQLITE_OK);
        sqlite3_close(sqlite);
        expect_refused("copy", cases[i][1]);
    }
}

Test(store, is_private_and_has_one_user) {
    umask(0);
    bd_store *store = open_store("new/folder");
    commit(store, rewrite(0, 10));
    cr_assert_str_eq(run_shell("find %s -perm /077", scratch_path("new")).out, "");
    expect_refused("new/folder", "in use");
    bd_store_close(store);
    bd_store_close(open_store("new/folder"));
}

Test(store, a_backup_takes_the_log_along_and_refuses_damage) {
    make_samples();
    bd_error error = {0};
    mkdir(scratch_path("restored"), S_IRWXU);
    cr_assert(bd_store_backup(scratch_path("crashed"), scratch_path("restored/bayesd.db"), &error), "%s",
              error.message);
    cr_assert_str_eq(run_shell("ls %s", scratch_path("restored")).out, "bayesd.db\n");
    bd_store_close(open_store("restored"));

    flip_byte("crashed/bayesd.db-wal", file_size("crashed/bayesd.db-wal") - 100);
    cr_assert_not(bd_store_backup(scratch_path("crashed"), scratch_path("bad"), &error));
    cr_assert_neq(run_shell("ls %s*", scratch_path("bad")).status, 0);
}
