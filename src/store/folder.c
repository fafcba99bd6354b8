#include "store/folder.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

bool bd_path_join(char *path, const char *start, const char *rest, bd_error *error) {
    return snprintf(path, PATH_MAX, "%s%s", start, rest) < PATH_MAX ||
           bd_fail(error, BD_STORAGE, "this path is too long: %s", start);
}

static bool sync_path(const char *path) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return errno == EACCES; /* a folder that takes files but cannot be listed */
    bool synced = fsync(file) == 0;
    close(file);
    return synced;
}

static bool sync_parent(const char *path) {
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", path);
    return sync_path(dirname(copy));
}

bool bd_file_publish(const char *draft, const char *path, bd_error *error) {
    if (access(path, F_OK) == 0)
        return bd_fail(error, BD_CONFLICT, "%s exists already", path);
    return (sync_path(draft) && rename(draft, path) == 0 && sync_parent(path)) ||
           bd_fail(error, BD_STORAGE, "cannot write %s: %s", path, strerror(errno));
}

/* Makes each missing folder on the way. */
static bool make_folders(char *path) {
    for (char *end = path; *end;) {
        end = strchrnul(end + 1, '/');
        char separator = *end;
        *end = '\0';
        bool exists = mkdir(path, S_IRWXU) == 0 ? sync_parent(path) : errno == EEXIST;
        *end = separator;
        if (!exists)
            return false;
    }
    return true;
}

bool bd_folder_open(bd_folder *folder, const char *path, bd_error *error) {
    folder->lock = folder->note = -1;
    if (!bd_path_join(folder->path, path, "", error))
        return false;
    if (make_folders(folder->path) && realpath(path, folder->path))
        folder->lock = open(folder->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder->lock >= 0 && flock(folder->lock, LOCK_EX | LOCK_NB) == 0)
        return true;
    if (errno == EWOULDBLOCK)
        return bd_fail(error, BD_CONFLICT, "--state %s is in use by another bayesd", path);
    return bd_fail(error, BD_STORAGE, "cannot use --state %s: %s", path, strerror(errno));
}

void bd_folder_close(bd_folder *folder) {
    if (folder->note >= 0)
        close(folder->note);
    if (folder->lock >= 0)
        close(folder->lock);
}

void bd_folder_note_commit(bd_folder *folder, uint64_t commit) {
    if (folder->note < 0)
        folder->note = openat(folder->lock, BD_NOTE_FILE, O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    uint64_t note[2] = {htole64(commit), ~htole64(commit)};
    /* A note that cannot be written only lags. */
    ssize_t written = pwrite(folder->note, note, sizeof note, 0);
    (void)written;
}

void bd_folder_drop_note(const bd_folder *folder) {
    unlinkat(folder->lock, BD_NOTE_FILE, 0);
}

uint64_t bd_folder_noted_commit(const char *path) {
    char note_path[PATH_MAX];
    bd_error ignored = {0};
    FILE *file = bd_path_join(note_path, path, "/" BD_NOTE_FILE, &ignored) ? fopen(note_path, "re") : NULL;
    if (!file)
        return 0;
    uint64_t note[2] = {0};
    bool whole = fread(note, sizeof note, 1, file) == 1 && note[0] == ~note[1];
    fclose(file);
    return whole ? le64toh(note[0]) : 0;
}
