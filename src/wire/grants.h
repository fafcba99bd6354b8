/* The files that give out roles: to CURVE keys, and to HTTP tokens. Each line is a role, a credential and
 * perhaps more; or blank, or a # comment. */
#ifndef BD_WIRE_GRANTS_H
#define BD_WIRE_GRANTS_H

#include "wire/ops.h"

#include <stdio.h>

typedef struct {
    bd_role role;
    bd_text credential, next_word; /* empty where the line ends before them */
} bd_grant;

typedef bool bd_grant_fn(void *context, const bd_grant *grant, bd_error *error);

/* Passes each grant to `add`. An error starts with "PATH:LINE: ", and quotes nothing from the file, which may
 * hold secrets. */
bool bd_grants_read(FILE *file, const char *path, bd_grant_fn *add, void *context, bd_error *error);

#endif
