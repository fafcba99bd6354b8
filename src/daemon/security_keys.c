#include "daemon/security_keys.h"

#include "wire/grants.h"

#include <errno.h>

static bool add_client(void *context, const bd_grant *grant, bd_error *error) {
    bd_keyring *ring = context;
    bd_client_key client = {.role = grant->role};
    if (!bd_key_parse(grant->credential, &client.key))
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
    bool ok = bd_grants_read(file, clients_path, add_client, ring, error);
    fclose(file);
    return ok && (ring->clients.size > 0 ||
                  bd_fail(error, BD_BAD_REQUEST, "%s lists no key, so nobody could connect", clients_path));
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
