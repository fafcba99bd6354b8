#include "bayesctl/arguments.h"
#include "bayesctl/help.h"

#include <errno.h>
#include <stdio.h>

enum { EXIT_OK, EXIT_FAILED, EXIT_MISUSED };

static bool run(ctl_call *call) {
    const ctl_command *command = call->command;
    if (ctl_flag(call, "version"))
        return puts("bayesctl " BAYESD_VERSION) >= 0;
    if (ctl_flag(call, "help")) {
        ctl_print_help(command);
        return true;
    }
    if (!command)
        return ctl_misuse(call, "no command is given");
    if (call->argument_count < command->least)
        return ctl_misuse(call, "%s needs %.*s", command->name, (int)strcspn(command->usage, "\n"),
                          command->usage);
    if (call->argument_count > command->most)
        return ctl_misuse(call, "unexpected argument \"%s\"", call->arguments[command->most]);
    return command->run(call);
}

/* A command that failed has done its waiting already. */
static bool hang_up(ctl_call *call, bool succeeded) {
    bayesd_error error;
    if (!succeeded && call->client && bayesd_count(call->client).pending > 0) {
        bayesd_abandon(call->client);
        return false;
    }
    return bayesd_close(call->client, &error) || bd_fail(&call->error, BD_UNAVAILABLE, "%s", error.message);
}

int main(int count, char **words) {
    ctl_call call = {0};
    bool ok = ctl_parse(&call, count, words) && run(&call);
    if (fflush(stdout) != 0 || ferror(stdout))
        ok = bd_fail(&call.error, BD_UNAVAILABLE, "cannot write the output: %s", strerror(errno));
    ok = hang_up(&call, ok) && ok;
    if (!ok && call.error.code != BD_NO_ERROR)
        fprintf(stderr, "bayesctl: %s\n", call.error.message);
    if (call.misused)
        fprintf(stderr, "Try 'bayesctl %s%s--help'.\n", call.command ? call.command->name : "",
                call.command ? " " : "");
    ctl_call_free(&call);
    if (call.misused)
        return EXIT_MISUSED;
    return ok ? EXIT_OK : EXIT_FAILED;
}
