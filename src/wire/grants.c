#include "wire/grants.h"

#include <errno.h>
#include <stdlib.h>

static bd_text take_word(const char **rest) {
    static const char blanks[] = " \t\r\n";
    const char *start = *rest + strspn(*rest, blanks);
    *rest = start + strcspn(start, blanks);
    return (bd_text){start, (size_t)(*rest - start)};
}

static bool read_line(const char *line, bd_grant_fn *add, void *context, bd_error *error) {
    bd_text role = take_word(&line);
    if (role.size == 0 || role.data[0] == '#')
        return true;
    bd_grant grant = {0};
    if (!bd_role_parse(role, &grant.role))
        return bd_fail(error, BD_BAD_REQUEST, "a line starts with read, write or admin");
    grant.credential = take_word(&line);
    grant.next_word = take_word(&line);
    return add(context, &grant, error);
}

bool bd_grants_read(FILE *file, const char *path, bd_grant_fn *add, void *context, bd_error *error) {
    bd_error cause = {0};
    char *line = NULL;
    size_t room = 0, number = 1;
    while (getline(&line, &room, file) >= 0 && read_line(line, add, context, &cause))
        number++;
    if (ferror(file))
        bd_fail(&cause, BD_BAD_REQUEST, "%s", strerror(errno));
    free(line);
    return !cause.code || bd_fail(error, cause.code, "%s:%zu: %s", path, number, cause.message);
}
