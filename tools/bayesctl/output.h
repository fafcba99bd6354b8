/* Output. Users' text is made printable on the way. */
#ifndef BAYESCTL_OUTPUT_H
#define BAYESCTL_OUTPUT_H

#include "bayesctl/table.h"
#include "wire/document.h"

/* JSON, with a newline or without. */
void ctl_print_json(const msgpack_object *value);
void ctl_write_json(const msgpack_object *value);

/* A summary, as `get` shows it to people. */
void ctl_print_summary(const msgpack_object *summary);

/* One line on stderr, after "bayesctl: ". */
void ctl_warn(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Output that is cut short must not pass for whole. */
_Noreturn void ctl_exit_out_of_memory(void);

/* Adds any value as one cell, with numbers to so many digits. A map reads "key=value key=value". */
void ctl_value_cell(ctl_table *table, const msgpack_object *value, int digits);

/* The text under a key; empty where there is none. */
bd_text ctl_text_at(const msgpack_object *map, const char *key);

double ctl_number_at(const msgpack_object *map, const char *key);

/* Of a summary or an update, whose `mean` and the like are numbers or arrays. */
size_t ctl_components(const msgpack_object *estimate);
double ctl_component(const msgpack_object *estimate, const char *key, size_t component);

/* A component's label; empty for a scalar model. */
bd_text ctl_label(const msgpack_object *summary, size_t component);

/* Adds a summary's status as one cell, with the alerts that fire. */
void ctl_status_cell(ctl_table *table, const msgpack_object *summary);

#endif
