/* Reads the keys of a spec or a request in a straight line. The first error sticks, later calls return
 * their fallback, and bd_fields_close() refuses any key that nobody asked for. nil counts as absent. */
#ifndef BD_WIRE_FIELDS_H
#define BD_WIRE_FIELDS_H

#include "wire/document.h"

typedef struct {
    const msgpack_object *map;
    const char *subject; /* for messages: "spec", "prior" */
    bd_code code;
    bd_error *error;
    uint64_t asked; /* one bit for each entry of the map */
} bd_fields;

/* All are finite. */
typedef enum {
    BD_ANY_NUMBER,
    BD_POSITIVE,
    BD_NOT_NEGATIVE,
    BD_PROBABILITY, /* strictly between 0 and 1 */
} bd_range;

/* Fails with `code` unless the value is a map with distinct string keys. NULL reads as an empty map. */
bd_fields bd_fields_open(const msgpack_object *map, const char *subject, bd_code code, bd_error *error);

/* Opens a map that lies inside another, sharing its error. */
bd_fields bd_fields_inner(const bd_fields *outer, const msgpack_object *map, const char *subject);

/* Whether every key was asked for and nothing failed. */
bool bd_fields_close(bd_fields *fields);

/* Fails with the message, prefixed by the subject. */
void bd_fields_fail(bd_fields *fields, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Fails where the key is absent. */
void bd_field_require(bd_fields *fields, const char *key);

/* The value as it is, or NULL. */
const msgpack_object *bd_field(bd_fields *fields, const char *key);

double bd_field_number(bd_fields *fields, const char *key, bd_range range, double fallback);

/* Over `most` is the code `limit`. */
int64_t bd_field_integer(bd_fields *fields, const char *key, int64_t least, int64_t most, int64_t fallback);

bool bd_field_bool(bd_fields *fields, const char *key, bool fallback);

/* Printable UTF-8 of at most `most` bytes; {NULL, 0} where absent. */
bd_text bd_field_text(bd_fields *fields, const char *key, size_t most);

/* The value's index among the choices, which end with NULL. */
int bd_field_choice(bd_fields *fields, const char *key, const char *const *choices, int fallback);

/* An array of at most `most` numbers, or one bare number. Returns how many; 0 where absent. */
size_t bd_field_numbers(bd_fields *fields, const char *key, bd_range range, double *values, size_t most);

#endif
