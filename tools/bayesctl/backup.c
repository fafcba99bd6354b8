/* The daemon only says where its store is. This process makes the copy, with its own user's rights. */
#include "store/backup.h"
#include "bayesctl/command.h"
#include "bayesctl/facts.h"

#include <limits.h>
#include <stdio.h>
#include <unistd.h>

/* Once the daemon has stored all that it accepted, gives its folder. */
static bool flush_daemon(ctl_call *call, char folder[PATH_MAX]) {
    ctl_request(call, "flush");
    const msgpack_object *reply = ctl_ask(call);
    if (!reply)
        return false;
    bd_text store = bd_object_text(bd_object_get(reply, "store"));
    const char *slash = store.data ? memrchr(store.data, '/', store.size) : NULL;
    if (!slash)
        return bd_fail(&call->error, BD_UNSUPPORTED, "the daemon runs with --ephemeral, so it has no store");
    snprintf(folder, PATH_MAX, "%.*s", (int)(slash - store.data), store.data);
    return access(folder, X_OK) == 0 ||
           bd_fail(&call->error, BD_FORBIDDEN,
                   "cannot reach %s; run the backup on the daemon's machine, as its user", folder);
}

static bool run(ctl_call *call) {
    char daemon_folder[PATH_MAX];
    const char *state = ctl_value(call, "state");
    if (!state && !flush_daemon(call, daemon_folder))
        return false;
    const char *folder = state ? state : daemon_folder;
    if (!bd_store_backup(folder, call->arguments[0], &call->error))
        return false;
    const char *const facts[] = {"state", folder, "backup", call->arguments[0], NULL};
    return ctl_print_facts(call, facts);
}

const ctl_command ctl_backup_command = {
    .name = "backup",
    .usage = "FILE",
    .summary = "Copy the daemon's store to a new file",
    .details =
        "The copy is consistent, holds every reading accepted so far, and is checked before it appears. "
        "Run it on the daemon's machine, as its user or as root.\n"
        "To restore, put the file into an empty folder as bayesd.db, and start bayesd with --state on that "
        "folder.",
    .example = "bayesctl backup monday.db\n"
               "bayesctl backup monday.db --state /var/lib/bayesd",
    .options = (const ctl_option[]){{"state", "DIR", "copy from this folder, and ask no daemon"}, {0}},
    .least = 1,
    .most = 1,
    .run = run,
};
