/* A failure as its user sees it: a code for programs and a sentence for people. */
#ifndef BD_BASE_ERROR_H
#define BD_BASE_ERROR_H

#include <stdbool.h>

typedef enum {
    BD_NO_ERROR,
    BD_BAD_FRAME,
    BD_BAD_READING,
    BD_BAD_REQUEST,
    BD_BAD_SPEC,
    BD_UNKNOWN_NAME,
    BD_UNKNOWN_OP,
    BD_UNSUPPORTED,
    BD_NO_POSTERIOR,
    BD_CONFLICT,
    BD_LIMIT,
    BD_STALE_SEQ,
    BD_STORAGE,
    BD_FORBIDDEN,
    BD_UNAVAILABLE,
} bd_code;

enum { BD_MESSAGE_SIZE = 512 };

/* Start from {0}. */
typedef struct {
    bd_code code;
    char message[BD_MESSAGE_SIZE]; /* printable UTF-8, whatever the arguments held */
} bd_error;

/* Records a failure, unless one is recorded already: the first cause is the useful one. Returns false. */
bool bd_fail(bd_error *error, bd_code code, const char *format, ...)
    __attribute__((format(printf, 3, 4), cold));

bool bd_fail_memory(bd_error *error) __attribute__((cold));

/* The code as the protocol spells it. */
const char *bd_code_name(bd_code code);

#endif
