/* Output. Users' text is made printable on the way. */
#ifndef BAYESCTL_OUTPUT_H
#define BAYESCTL_OUTPUT_H

#include "wire/document.h"

/* JSON, with a newline or without. */
void ctl_print_json(const msgpack_object *value);
void ctl_write_json(const msgpack_object *value);

/* One line on stderr, after "bayesctl: ". */
void ctl_warn(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Output that is cut short must not pass for whole. */
_Noreturn void ctl_exit_out_of_memory(void);

#endif
