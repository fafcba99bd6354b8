/* JSON to and from msgpack, for the edges that speak it. */
#ifndef BD_WIRE_JSON_H
#define BD_WIRE_JSON_H

#include "wire/document.h"
#include "wire/writer.h"

#include <jansson.h>

/* Writes a JSON value under the key. Fails where it nests too deeply. */
bool bd_put_json(bd_writer *writer, const char *key, const json_t *value, bd_error *error);

/* The same for one JSON value as text; a syntax error names its line and column. */
bool bd_put_json_text(bd_writer *writer, const char *key, bd_text text, bd_error *error);

/* NaN, infinities and whatever else JSON cannot hold become null. The caller owns the result. */
json_t *bd_object_to_json(const msgpack_object *object);

#endif
