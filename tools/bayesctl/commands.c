#include "bayesctl/command.h"

/* In the order that --help lists them. Each is defined as `const ctl_command ctl_<name>_command`. */
// clang-format off
#define COMMANDS(X) \
    X(push) \
    X(fit) \
    X(mqtt) \
    X(get) \
    X(list) \
    X(watch) \
    X(predict) \
    X(draws) \
    X(refit) \
    X(define) \
    X(templates) \
    X(reset) \
    X(delete) \
    X(stats) \
    X(backup) \
    X(keygen) \
    X(help) \
    /* end */
// clang-format on

#define DECLARE(name) extern const ctl_command ctl_##name##_command;
#define ADDRESS(name) &ctl_##name##_command,

COMMANDS(DECLARE)

const ctl_command *const ctl_commands[] = {COMMANDS(ADDRESS) NULL};
