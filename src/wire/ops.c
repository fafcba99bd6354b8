#include "wire/ops.h"

static const struct {
    const char *name;
    bd_role role;
} ops[BD_OP_COUNT] = {
    [BD_OP_GET] = {"get", BD_ROLE_READ},
    [BD_OP_LIST] = {"list", BD_ROLE_READ},
    [BD_OP_PREDICT] = {"predict", BD_ROLE_READ},
    [BD_OP_DRAWS] = {"draws", BD_ROLE_READ},
    [BD_OP_PLOT] = {"plot", BD_ROLE_READ},
    [BD_OP_HISTORY] = {"history", BD_ROLE_READ},
    [BD_OP_TEMPLATES] = {"templates", BD_ROLE_READ},
    [BD_OP_STATS] = {"stats", BD_ROLE_READ},
    [BD_OP_OBSERVE] = {"observe", BD_ROLE_WRITE},
    [BD_OP_RETIRE] = {"retire", BD_ROLE_WRITE},
    [BD_OP_REFIT] = {"refit", BD_ROLE_WRITE},
    [BD_OP_DEFINE] = {"define", BD_ROLE_ADMIN},
    [BD_OP_RESET] = {"reset", BD_ROLE_ADMIN},
    [BD_OP_DELETE] = {"delete", BD_ROLE_ADMIN},
    [BD_OP_FLUSH] = {"flush", BD_ROLE_ADMIN},
};

bool bd_op_admit(bd_text name, bd_role role, bd_op *op, bd_error *error) {
    if (!name.data)
        return bd_fail(error, BD_BAD_REQUEST, "a request is a map with a string under \"op\"");
    for (*op = 0; *op < BD_OP_COUNT; (*op)++) {
        if (!bd_text_is(name, ops[*op].name))
            continue;
        if (role >= ops[*op].role)
            return true;
        return bd_fail(error, BD_FORBIDDEN, "%s needs the role %s, and this client has the role %s",
                       ops[*op].name, bd_role_name(ops[*op].role), bd_role_name(role));
    }
    return bd_fail(error, BD_UNKNOWN_OP, "unknown op \"%.*s\"", BD_TEXT_ARGS(name));
}

const char *bd_role_name(bd_role role) {
    static const char *const names[] = {"read", "write", "admin"};
    return names[role];
}

bool bd_role_parse(bd_text name, bd_role *role) {
    for (*role = BD_ROLE_READ; *role <= BD_ROLE_ADMIN; (*role)++)
        if (bd_text_is(name, bd_role_name(*role)))
            return true;
    return false;
}
