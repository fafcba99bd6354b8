/* A log of segments. A commit appends its segments and deletes those with nothing newest left in them.
 * Where the store still exceeds twice its live records, the commit also copies the live records of the
 * oldest segments forward. Going oldest first is what lets a deletion be dropped: by then no segment is left
 * that could bring its record back. */
#include "store/store.h"

#include "store/folder.h"
#include "store/index.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

enum { SLACK_BYTES = 1 << 20, MERGED_SEGMENT_BYTES = 256 << 10 };

struct bd_store {
    bd_folder folder;
    bd_database database;
    bd_index index;
    int64_t last_id;
    bool index_is_ahead; /* it holds a commit that failed */
    bd_buffer survivors[BD_RECORD_KINDS];
};

static bool add_row(void *context, const bd_segment_row *row, bd_error *error) {
    bd_store *store = context;
    if (row->id > store->last_id)
        store->last_id = row->id;
    return bd_index_add(&store->index, row) || bd_fail_memory(error);
}

static bool enter(bd_store *store, bd_stored *segment, bd_text records, bd_error *error) {
    return bd_index_enter(&store->index, segment, records, error) ||
           bd_database_damaged(&store->database, "a segment is malformed", error);
}

static bool load_segment(bd_store *store, bd_stored *segment, bd_restore_fn *restore, void *context,
                         bd_error *error) {
    bd_text records;
    if (!bd_database_read(&store->database, &segment->row, &records, error) ||
        !enter(store, segment, records, error))
        return false;
    bd_codec loader = bd_codec_loader(records.data, records.size);
    bd_error cause = {0};
    for (bd_record record; restore && bd_record_next(&loader, &record);)
        if (record.body.size > 0 && bd_index_is_newest(&store->index, segment, records, &record) &&
            !restore(context, segment->row.kind, &record, &cause))
            return bd_fail(error, BD_STORAGE, "cannot load the store %s: %s", store->database.path,
                           cause.message);
    return true;
}

/* Newest first, so that each segment is read once. `restore` may be NULL. */
static bool load(bd_store *store, uint64_t least_commits, bd_restore_fn *restore, void *context,
                 bd_error *error) {
    bd_index_clear(&store->index);
    if (!bd_database_list(&store->database, least_commits, add_row, store, error))
        return false;
    for (bd_record_kind kind = 0; kind < BD_RECORD_KINDS; kind++) {
        bd_stored *older = NULL;
        for (bd_stored *segment = TAILQ_LAST(&store->index.segments, bd_stored_list); segment;
             segment = older) {
            older = TAILQ_PREV(segment, bd_stored_list, link);
            if (segment->row.kind == kind && !load_segment(store, segment, restore, context, error))
                return false;
        }
    }
    return true;
}

static bd_store *new_store(bd_error *error) {
    bd_store *store = calloc(1, sizeof *store);
    if (store)
        store->folder.lock = store->folder.note = -1;
    else
        bd_fail_memory(error);
    return store;
}

static void free_store(bd_store *store) {
    bd_database_close(&store->database);
    bd_folder_close(&store->folder);
    bd_index_clear(&store->index);
    for (size_t kind = 0; kind < BD_RECORD_KINDS; kind++)
        bd_buffer_free(&store->survivors[kind]);
    free(store);
}

bd_store *bd_store_open(const char *folder, bd_restore_fn *restore, void *context, bd_error *error) {
    bd_store *store = new_store(error);
    if (!store)
        return NULL;
    char path[PATH_MAX];
    if (bd_folder_open(&store->folder, folder, error) &&
        bd_path_join(path, store->folder.path, "/" BD_DATABASE_FILE, error)) {
        uint64_t noted = bd_folder_noted_commit(store->folder.path);
        bool is_new = access(path, F_OK) != 0 && errno == ENOENT && !bd_database_has_log(path) && noted == 0;
        if ((!is_new || bd_database_create(path, error)) && bd_database_open(&store->database, path, error) &&
            load(store, noted, restore, context, error) && bd_database_allow_writes(&store->database, error))
            return store;
    }
    free_store(store);
    return NULL;
}

void bd_store_close(bd_store *store) {
    if (!store)
        return;
    char path[PATH_MAX];
    memcpy(path, store->database.path, sizeof path);
    bd_database_close(&store->database);
    if (!bd_database_has_log(path))
        bd_folder_drop_note(&store->folder);
    free_store(store);
}

const char *bd_store_path(const bd_store *store) {
    return store->database.path;
}

bool bd_store_verify(const char *path, uint64_t least_commits, bd_error *error) {
    bd_store *store = new_store(error);
    if (!store)
        return false;
    bool ok =
        bd_database_open(&store->database, path, error) && load(store, least_commits, NULL, NULL, error);
    free_store(store);
    return ok;
}

static bool delete_spent(bd_store *store, bd_error *error) {
    for (bd_segment_row row; bd_index_take_spent(&store->index, &row);)
        if (!bd_database_delete(&store->database, &row, error))
            return false;
    return true;
}

/* Deletes what the records supersede first, so that they can take its pages. */
static bool append(bd_store *store, bd_record_kind kind, const bd_buffer *buffer, bd_error *error) {
    if (buffer->failed)
        return bd_fail_memory(error);
    if (buffer->size == 0)
        return true;
    bd_text records = {buffer->data, buffer->size};
    bd_stored *segment = bd_index_add(&store->index, &(bd_segment_row){.id = ++store->last_id, .kind = kind});
    if (!segment)
        return bd_fail_memory(error);
    return enter(store, segment, records, error) && delete_spent(store, error) &&
           bd_database_insert(&store->database, &segment->row, records, error);
}

static bool append_survivors(bd_store *store, size_t least_bytes, bd_error *error) {
    for (bd_record_kind kind = 0; kind < BD_RECORD_KINDS; kind++) {
        if (store->survivors[kind].size < least_bytes)
            continue;
        if (!append(store, kind, &store->survivors[kind], error))
            return false;
        bd_buffer_clear(&store->survivors[kind]);
    }
    return true;
}

/* Gathers the segment's live records, and drops its deletions. */
static bool gather_survivors(bd_store *store, const bd_stored *segment, bd_error *error) {
    bd_text records;
    if (!bd_database_read(&store->database, &segment->row, &records, error))
        return false;
    bd_codec loader = bd_codec_loader(records.data, records.size);
    for (bd_record record; bd_record_next(&loader, &record);) {
        if (!bd_index_is_newest(&store->index, segment, records, &record))
            continue;
        if (record.body.size == 0)
            bd_index_forget(&store->index, segment->row.kind, record.id);
        else if (!bd_buffer_append(&store->survivors[segment->row.kind], record.body.data - BD_RECORD_HEADER,
                                   BD_RECORD_HEADER + record.body.size))
            return bd_fail_memory(error);
    }
    return true;
}

/* Goes through about `budget` bytes of the oldest segments, up to the one with the id `last`. */
static bool clean(bd_store *store, size_t budget, int64_t last, bd_error *error) {
    const bd_index *index = &store->index;
    const bd_stored *next = TAILQ_FIRST(&index->segments);
    for (size_t done = 0; next && next->row.id <= last && done < budget &&
                          index->stored_bytes > 2 * index->live_bytes + SLACK_BYTES;) {
        const bd_stored *segment = next;
        next = TAILQ_NEXT(segment, link);
        done += segment->bytes;
        if (!gather_survivors(store, segment, error) || !append_survivors(store, MERGED_SEGMENT_BYTES, error))
            return false;
    }
    return append_survivors(store, 0, error) && delete_spent(store, error);
}

static bool write_commit(bd_store *store, const bd_segment *segments, bd_error *error) {
    int64_t last_before = store->last_id;
    size_t bytes = 0;
    if (!bd_database_begin(&store->database, error))
        return false;
    for (const bd_segment *segment = segments; segment; segment = segment->next) {
        bytes += segment->records.size;
        if (!append(store, segment->kind, &segment->records, error))
            return false;
    }
    /* At twice the pace of writing, cleaning gets through the oldest half before the store grows much. */
    return clean(store, 2 * bytes + MERGED_SEGMENT_BYTES, last_before, error) &&
           bd_database_commit(&store->database, error);
}

bool bd_store_commit(bd_store *store, const bd_segment *segments, bd_error *error) {
    bool ok =
        (!store->index_is_ahead || load(store, 0, NULL, NULL, error)) && write_commit(store, segments, error);
    store->index_is_ahead = !ok;
    if (ok) {
        bd_folder_note_commit(&store->folder, store->database.commits);
        return true;
    }
    bd_database_rollback(&store->database);
    bd_database_empty_log(&store->database);
    for (size_t kind = 0; kind < BD_RECORD_KINDS; kind++)
        bd_buffer_free(&store->survivors[kind]);
    return false;
}
