#include "daemon/config.h"
#include "daemon/security.h"
#include "daemon/server.h"
#include "engine/local.h"
#include "http/http.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { EXIT_USAGE = 2 };

/* Tries the specs on an empty engine, so that it is safe beside a running daemon. */
static bool check_config(const bd_options *options, bd_error *error) {
    bd_http_options http = {
        .address = options->http, .tokens = options->tokens, .insecure = options->insecure};
    if (options->http && !bd_http_check(&http, error))
        return false;
    bd_local *local = bd_local_new();
    if (!local)
        return bd_fail_memory(error);
    bool ok = bd_config_apply(options->config, bd_local_engine(local), bd_read_now(), error);
    bd_local_free(local);
    if (ok)
        printf("%s is valid\n", options->config);
    return ok;
}

static bool serve(const bd_options *options, bd_error *error) {
    /* A file size limit is a full disk, and a closed stderr only loses the log. */
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGPIPE, SIG_IGN);
    /* Keeps other users from ipc:// sockets. */
    umask(umask(0) | S_IRWXO);
    return bd_serve(options, error);
}

static bool run(const bd_options *options, bd_error *error) {
    if (options->help)
        bd_options_print_help(stdout);
    else if (options->version)
        puts("bayesd " BAYESD_VERSION);
    else
        return bd_guard_check(options, error) &&
               (options->check_config ? check_config : serve)(options, error);
    return true;
}

int main(int argc, char **argv) {
    bd_options options;
    bd_error error = {0};
    int status = EXIT_USAGE;
    if (bd_options_parse(&options, argc, argv, &error))
        status = run(&options, &error) ? EXIT_SUCCESS : EXIT_FAILURE;
    if (status != EXIT_SUCCESS)
        fprintf(stderr, "bayesd: %s\n", error.message);
    bd_options_free(&options);
    return status;
}
