#include "daemon/security_keys.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

static bd_text next_word(const char **rest) {
    static const char blanks[] = " \t\r\n";
    const char *start = *rest + strspn(*rest, blanks);
    *rest = start + strcspn(start, blanks);
    return (bd_text){start, (size_t)(*rest - start)};
}

static bool add_client(bd_keyring *ring, const char *line, bd_error *error) {
    bd_text role = next_word(&line);
    if (role.size == 0 || role.data[0] == '#')
        return true;
    bd_client_key client = {0};
    if (!bd_role_parse(role, &client.role))
        return bd_fail(error, BD_BAD_REQUEST, "a line starts with read, write or admin");
    if (!bd_key_parse(next_word(&line), &client.key))
        return bd_fail(error, BD_BAD_REQUEST, "the %d characters of a .pub file must follow the role",
                       BD_KEY_LENGTH);
    if (bd_keyring_find(ring, &client.key))
        return bd_fail(error, BD_BAD_REQUEST, "this key is listed twice");
    return bd_buffer_append(&ring->clients, &client, sizeof client) || bd_fail_memory(error);
}

bool bd_keyring_read(bd_keyring *ring, const char *key_path, const char *clients_path, bd_error *error) {
    if (!bd_key_read_secret(key_path, &ring->secret, error))
        return false;
    FILE *file = fopen(clients_path, "re");
    if (!file)
        return bd_fail(error, BD_BAD_REQUEST, "cannot read --clients %s: %s", clients_path, strerror(errno));
    bd_error cause = {0};
    char *line = NULL;
    size_t room = 0, number = 1;
    while (getline(&line, &room, file) >= 0 && add_client(ring, line, &cause))
        number++;
    if (ferror(file))
        bd_fail(&cause, BD_BAD_REQUEST, "%s", strerror(errno));
    free(line);
    fclose(file);
    if (cause.code)
        return bd_fail(error, cause.code, "%s:%zu: %s", clients_path, number, cause.message);
    return ring->clients.size > 0 ||
           bd_fail(error, BD_BAD_REQUEST, "%s lists no key, so nobody could connect", clients_path);
}

void bd_keyring_free(bd_keyring *ring) {
    explicit_bzero(&ring->secret, sizeof ring->secret);
    bd_buffer_free(&ring->clients);
}

const bd_client_key *bd_keyring_find(const bd_keyring *ring, const bd_key *key) {
    const bd_client_key *clients = (const bd_client_key *)ring->clients.data;
    for (size_t i = 0; i < ring->clients.size / sizeof *clients; i++)
        if (strcmp(clients[i].key.z85, key->z85) == 0)
            return &clients[i];
    return NULL;
}
