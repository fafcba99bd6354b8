/* The state folder: its lock, and the note of the last commit.
 *
 * SQLite takes a damaged or missing write-ahead log for one that a crash cut short, and silently opens an
 * earlier state. So each commit's number is noted in a file of its own, after the commit is durable. The
 * note is never synced: it may lag behind the store, but cannot be ahead of a whole one. */
#ifndef BD_STORE_FOLDER_H
#define BD_STORE_FOLDER_H

#include "base/error.h"

#include <limits.h>
#include <stdint.h>

#define BD_DATABASE_FILE "bayesd.db"
#define BD_NOTE_FILE "last-commit"

typedef struct {
    int lock, note; /* descriptors, or -1 */
    char path[PATH_MAX];
} bd_folder;

/* Creates the folder if need be, and locks it. Release with bd_folder_close(), also after a failure. */
bool bd_folder_open(bd_folder *folder, const char *path, bd_error *error);
void bd_folder_close(bd_folder *folder);

void bd_folder_note_commit(bd_folder *folder, uint64_t commit);
void bd_folder_drop_note(const bd_folder *folder);

/* The last commit noted in the folder at the path; 0 where there is no note. */
uint64_t bd_folder_noted_commit(const char *path);

/* Writes the two parts to a buffer of PATH_MAX bytes. */
bool bd_path_join(char *path, const char *start, const char *rest, bd_error *error);

/* Gives a finished file a name that is not taken, durably. */
bool bd_file_publish(const char *draft, const char *path, bd_error *error);

#endif
