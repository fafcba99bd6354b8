/* The daemon's own key, and the clients' keys with their roles. */
#ifndef BD_DAEMON_SECURITY_KEYS_H
#define BD_DAEMON_SECURITY_KEYS_H

#include "base/buffer.h"
#include "wire/keys.h"
#include "wire/ops.h"

typedef struct {
    bd_key key;
    bd_role role;
} bd_client_key;

/* Start from {0}; release with bd_keyring_free(), also after a failure. */
typedef struct {
    bd_key secret;
    bd_buffer clients; /* of bd_client_key */
} bd_keyring;

/* Each line of the clients' file is a role, a public key and any remark; or blank, or a # comment. */
bool bd_keyring_read(bd_keyring *ring, const char *key_path, const char *clients_path, bd_error *error);
void bd_keyring_free(bd_keyring *ring);

/* NULL where the key is not listed. */
const bd_client_key *bd_keyring_find(const bd_keyring *ring, const bd_key *key);

#endif
