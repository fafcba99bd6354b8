#include "store/backup.h"

#include "store/database.h"
#include "store/folder.h"
#include "store/store.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

static bool copy_checked(const char *folder, const char *draft, bd_error *error) {
    uint64_t noted = bd_folder_noted_commit(folder);
    char source[PATH_MAX];
    bd_database database = {0};
    bool copied = bd_path_join(source, folder, "/" BD_DATABASE_FILE, error) &&
                  bd_database_open(&database, source, error) && bd_database_copy(&database, draft, error);
    bd_database_close(&database);
    bd_error cause = {0};
    return copied &&
           (bd_store_verify(draft, noted, &cause) ||
            bd_fail(error, cause.code, "the copy of %s failed its check: %s", source, cause.message));
}

bool bd_store_backup(const char *folder, const char *path, bd_error *error) {
    if (access(path, F_OK) == 0)
        return bd_fail(error, BD_CONFLICT, "%s exists already; a backup replaces nothing", path);
    char draft[PATH_MAX];
    if (!bd_path_join(draft, path, ".XXXXXX", error))
        return false;
    int file = mkstemp(draft);
    if (file < 0)
        return bd_fail(error, BD_STORAGE, "cannot create %s: %s", path, strerror(errno));
    close(file);
    if (copy_checked(folder, draft, error) && bd_file_publish(draft, path, error))
        return true;
    unlink(draft);
    return false;
}
