#include "bayesctl/output.h"

#include "wire/json.h"

#include <stdarg.h>

void ctl_print_json(const msgpack_object *value) {
    json_t *json = bd_object_to_json(value);
    json_dumpf(json, stdout, JSON_COMPACT | JSON_ENCODE_ANY);
    json_decref(json);
    putchar('\n');
}

void ctl_print_summary(const msgpack_object *summary) {
    ctl_print_json(summary);
}

void ctl_warn(const char *format, ...) {
    char message[2 * BD_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    bd_make_printable(message);
    fprintf(stderr, "bayesctl: %s\n", message);
}
