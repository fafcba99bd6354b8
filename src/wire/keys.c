#include "wire/keys.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

enum { LINE_SIZE = 128 };

bool bd_key_parse(bd_text text, bd_key *key) {
    if (text.size != BD_KEY_LENGTH)
        return false;
    for (size_t i = 0; i < text.size; i++)
        if (!isgraph((unsigned char)text.data[i]) || strchr("\"',;\\_`|~", text.data[i]))
            return false;
    memcpy(key->z85, text.data, BD_KEY_LENGTH);
    key->z85[BD_KEY_LENGTH] = '\0';
    return true;
}

static bool read_key(const char *path, bool want_secret, bd_key *key, bd_error *error) {
    FILE *file = fopen(path, "re");
    if (!file)
        return bd_fail(error, BD_BAD_REQUEST, "cannot read the key file %s: %s", path, strerror(errno));
    char line[LINE_SIZE] = "";
    struct stat status = {0};
    bool was_read = fgets(line, sizeof line, file) && fstat(fileno(file), &status) == 0;
    fclose(file);

    bool is_secret = bd_text_starts(bd_text_of(line), bd_text_of(BD_SECRET_KEY_PREFIX));
    const char *start = line + (is_secret ? strlen(BD_SECRET_KEY_PREFIX) : 0);
    if (!was_read || !bd_key_parse((bd_text){start, strcspn(start, " \t\r\n")}, key))
        return bd_fail(error, BD_BAD_REQUEST, "%s is not a key file; `bayesctl keygen` makes them", path);
    if (is_secret != want_secret)
        return bd_fail(error, BD_BAD_REQUEST, "%s holds a %s", path,
                       is_secret ? "secret key; give the .pub file" : "public key; give the .key file");
    if (is_secret && (status.st_mode & S_IROTH))
        return bd_fail(error, BD_FORBIDDEN, "every user may read the secret key %s; run chmod o-r on it",
                       path);
    return true;
}

bool bd_key_read_public(const char *path, bd_key *key, bd_error *error) {
    return read_key(path, false, key, error);
}

bool bd_key_read_secret(const char *path, bd_key *key, bd_error *error) {
    return read_key(path, true, key, error);
}
