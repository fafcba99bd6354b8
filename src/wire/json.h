/* JSON to and from msgpack, for the edges that speak it. */
#ifndef BD_WIRE_JSON_H
#define BD_WIRE_JSON_H

#include "wire/document.h"
#include "wire/writer.h"

#include <jansson.h>

/* Writes a JSON value under the key. Fails where it nests too deeply. */
bool bd_put_json(bd_writer *writer, const char *key, const json_t *value, bd_error *error);

/* NaN, infinities and whatever else JSON cannot hold become null. The caller owns the result. */
json_t *bd_object_to_json(const msgpack_object *object);

/* As bd_put_json(), for one JSON value as text. A key that repeats is written twice, for its reader to
 * refuse. A syntax error names its line and column, in a text of up to 1 MiB. */
bool bd_put_json_text(bd_writer *writer, const char *key, bd_text text, bd_error *error);

/* Appends the value as JSON on one line, with null as above. Its strings must be UTF-8. */
void bd_append_json(bd_buffer *out, const msgpack_object *object);

/* Appends the fewest digits that read back as the same finite number. */
void bd_append_number(bd_buffer *out, double value);

#endif
