/* CURVE key files. NAME.pub holds a public key as 40 characters of Z85. NAME.key holds the word "secret",
 * a space and the secret key, so that neither file can be mistaken for the other. */
#ifndef BD_WIRE_KEYS_H
#define BD_WIRE_KEYS_H

#include "base/text.h"

#define BD_SECRET_KEY_PREFIX "secret "

enum { BD_KEY_LENGTH = 40, BD_KEY_BYTES = 32 };

/* Terminated, as zmq_setsockopt() and zmq_curve_public() take it. */
typedef struct {
    char z85[BD_KEY_LENGTH + 1];
} bd_key;

/* False where the text is not a key. */
bool bd_key_parse(bd_text text, bd_key *key);

bool bd_key_read_public(const char *path, bd_key *key, bd_error *error);

/* Refuses a file that every user may read. */
bool bd_key_read_secret(const char *path, bd_key *key, bd_error *error);

#endif
