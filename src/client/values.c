/* Replies and feed messages, for a caller that has no msgpack library. */
#include "bayesd/client.h"

#include "wire/document.h"

#include <math.h>

double bayesd_number(bayesd_bytes map, const char *key, size_t index) {
    bd_document document = {0};
    bd_error error = {0};
    double number = NAN;
    if (bd_document_parse(&document, map.data, map.size, &error)) {
        const msgpack_object *value = bd_object_get(&document.root, key);
        bool indexed = index > 0 || bd_object_length(value) > 0;
        number = bd_object_number(indexed ? bd_object_at(value, index) : value);
    }
    bd_document_free(&document);
    return number;
}

bayesd_bytes bayesd_text(bayesd_bytes map, const char *key) {
    bd_document document = {0};
    bd_error error = {0};
    bd_text text = {0};
    if (bd_document_parse(&document, map.data, map.size, &error))
        text = bd_object_text(bd_object_get(&document.root, key));
    bd_document_free(&document);
    return (bayesd_bytes){text.data ? text.data : "", text.size};
}
