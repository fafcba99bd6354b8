/* One msgpack value as a tree, parsed safely from untrusted bytes. */
#ifndef BD_WIRE_DOCUMENT_H
#define BD_WIRE_DOCUMENT_H

#include "base/text.h"

#include <msgpack.h>

/* Start from {0}; release with bd_document_free(), also after a failed parse. */
typedef struct {
    msgpack_object root; /* its strings point into the parsed bytes */
    msgpack_zone *zone;
} bd_document;

/* Accepts exactly one well-formed value. Parsing again reuses the memory and ends the previous tree. */
bool bd_document_parse(bd_document *document, const void *bytes, size_t size, bd_error *error);
void bd_document_free(bd_document *document);

/* These take NULL, and a value of any type, so that lookups chain. */
const msgpack_object *bd_object_get(const msgpack_object *map, const char *key); /* else NULL */
const msgpack_object *bd_object_at(const msgpack_object *array, size_t index);   /* else NULL */
size_t bd_object_length(const msgpack_object *array);                            /* else 0 */
double bd_object_number(const msgpack_object *number);                           /* else NaN */
bd_text bd_object_text(const msgpack_object *string);                            /* else {NULL, 0} */
bool bd_object_true(const msgpack_object *boolean);

/* A value that points to the string. */
msgpack_object bd_string_object(const char *string);

/* Equal but for the order of keys and the types of numbers. Keys must be strings, each given once. */
bool bd_objects_alike(const msgpack_object *a, const msgpack_object *b);

#endif
