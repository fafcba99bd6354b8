#include "bayesctl/output.h"

#include "wire/json.h"

#include <stdarg.h>

void ctl_warn(const char *format, ...) {
    char message[2 * BD_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    bd_make_printable(message);
    fprintf(stderr, "bayesctl: %s\n", message);
}

void ctl_exit_out_of_memory(void) {
    ctl_warn("out of memory");
    exit(EXIT_FAILURE);
}

void ctl_write_json(const msgpack_object *value) {
    bd_buffer json = {0};
    bd_append_json(&json, value ? value : &(msgpack_object){.type = MSGPACK_OBJECT_NIL});
    if (json.failed)
        ctl_exit_out_of_memory();
    fwrite(json.data, 1, json.size, stdout);
    bd_buffer_free(&json);
}

void ctl_print_json(const msgpack_object *value) {
    ctl_write_json(value);
    putchar('\n');
}
