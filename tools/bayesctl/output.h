/* Output on stdout. Users' text is made printable on the way. */
#ifndef BAYESCTL_OUTPUT_H
#define BAYESCTL_OUTPUT_H

#include "wire/document.h"

/* One line of JSON. */
void ctl_print_json(const msgpack_object *value);

/* A summary, as `get` shows it to people. */
void ctl_print_summary(const msgpack_object *summary);

/* One line on stderr, after "bayesctl: ". */
void ctl_warn(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
