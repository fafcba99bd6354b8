#include "bayesctl/facts.h"

#include <jansson.h>
#include <limits.h>

bool ctl_print_facts(ctl_call *call, const char *const *facts) {
    json_t *map = json_object();
    bool ok = true;
    for (; ok && *facts; facts += 2) {
        char value[PATH_MAX];
        snprintf(value, sizeof value, "%s", facts[1]);
        bd_make_printable(value);
        ok = json_object_set_new(map, facts[0], json_string(value)) == 0;
        if (!call->json)
            printf("%-12s %s\n", facts[0], value);
    }
    if (ok && call->json) {
        json_dumpf(map, stdout, JSON_COMPACT);
        putchar('\n');
    }
    json_decref(map);
    return ok || bd_fail_memory(&call->error);
}
