/* The control operations, and who may ask for each. */
#ifndef BD_WIRE_OPS_H
#define BD_WIRE_OPS_H

#include "base/text.h"

/* Each role includes those before it. */
typedef enum { BD_ROLE_READ, BD_ROLE_WRITE, BD_ROLE_ADMIN } bd_role;

typedef enum {
    BD_OP_GET,
    BD_OP_LIST,
    BD_OP_PREDICT,
    BD_OP_DRAWS,
    BD_OP_PLOT,
    BD_OP_HISTORY,
    BD_OP_TEMPLATES,
    BD_OP_STATS,
    BD_OP_OBSERVE,
    BD_OP_RETIRE,
    BD_OP_REFIT,
    BD_OP_DEFINE,
    BD_OP_RESET,
    BD_OP_DELETE,
    BD_OP_FLUSH,
    BD_OP_COUNT,
} bd_op;

/* Finds the operation; fails where there is none, or where the role may not ask for it. */
bool bd_op_admit(bd_text name, bd_role role, bd_op *op, bd_error *error);

const char *bd_role_name(bd_role role);

/* False where the text names no role. */
bool bd_role_parse(bd_text name, bd_role *role);

#endif
