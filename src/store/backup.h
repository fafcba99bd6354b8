/* A consistent copy of a store, which a daemon may be writing to meanwhile. */
#ifndef BD_STORE_BACKUP_H
#define BD_STORE_BACKUP_H

#include "base/error.h"

/* Copies the store in the folder to a new, private file. That appears only once it is checked and synced. */
bool bd_store_backup(const char *folder, const char *path, bd_error *error);

#endif
