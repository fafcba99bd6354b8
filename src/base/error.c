#include "base/error.h"

#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>

bool bd_fail(bd_error *error, bd_code code, const char *format, ...) {
    if (error->code != BD_NO_ERROR)
        return false;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    bd_make_printable(error->message);
    error->code = code;
    return false;
}

bool bd_fail_memory(bd_error *error) {
    return bd_fail(error, BD_LIMIT, "out of memory");
}

const char *bd_code_name(bd_code code) {
    static const char *const names[] = {
        [BD_NO_ERROR] = "none",
        [BD_BAD_FRAME] = "bad_frame",
        [BD_BAD_READING] = "bad_reading",
        [BD_BAD_REQUEST] = "bad_request",
        [BD_BAD_SPEC] = "bad_spec",
        [BD_UNKNOWN_NAME] = "unknown_name",
        [BD_UNKNOWN_OP] = "unknown_op",
        [BD_UNSUPPORTED] = "unsupported",
        [BD_NO_POSTERIOR] = "no_posterior",
        [BD_CONFLICT] = "conflict",
        [BD_LIMIT] = "limit",
        [BD_STALE_SEQ] = "stale_seq",
        [BD_STORAGE] = "storage",
        [BD_FORBIDDEN] = "forbidden",
        [BD_UNAVAILABLE] = "unavailable",
    };
    return names[code];
}
