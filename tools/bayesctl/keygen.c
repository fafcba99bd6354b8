#include "bayesctl/command.h"
#include "bayesctl/facts.h"
#include "store/folder.h"
#include "wire/keys.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zmq.h>

static bool write_key(const char *path, mode_t mode, const char *prefix, const bd_key *key, bd_error *error) {
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (file < 0)
        return bd_fail(error, BD_STORAGE, "cannot create %s: %s", path, strerror(errno));
    bool written = dprintf(file, "%s%s\n", prefix, key->z85) > 0 && fsync(file) == 0;
    if (!written) {
        bd_fail(error, BD_STORAGE, "cannot write %s: %s", path, strerror(errno));
        unlink(path);
    }
    close(file);
    return written;
}

static bool run(ctl_call *call) {
    bd_error *error = &call->error;
    char secret_path[PATH_MAX], public_path[PATH_MAX];
    if (!bd_path_join(secret_path, call->arguments[0], ".key", error) ||
        !bd_path_join(public_path, call->arguments[0], ".pub", error))
        return false;
    bd_key public, secret;
    if (zmq_curve_keypair(public.z85, secret.z85) != 0)
        return bd_fail(error, BD_UNSUPPORTED, "libzmq cannot make keys: %s", zmq_strerror(errno));
    if (!write_key(secret_path, S_IRUSR | S_IWUSR, BD_SECRET_KEY_PREFIX, &secret, error))
        return false;
    if (!write_key(public_path, S_IRUSR | S_IWUSR | S_IRGRP | S_IROTH, "", &public, error)) {
        unlink(secret_path);
        return false;
    }
    const char *const facts[] = {"secret_file", secret_path, "public_file", public_path,
                                 "public_key",  public.z85,  NULL};
    return ctl_print_facts(call, facts);
}

const ctl_command ctl_keygen_command = {
    .name = "keygen",
    .usage = "NAME",
    .summary = "Make a key pair for the daemon or a client",
    .details = "Writes the secret key to NAME.key, for its owner alone, and the public key to NAME.pub. It "
               "replaces no file.\n"
               "Give clients the daemon's .pub file, and list each client's public key with its role in the "
               "daemon's --clients file.",
    .example = "bayesctl keygen laptop",
    .least = 1,
    .most = 1,
    .local = true,
    .run = run,
};
