#include "bayesctl/reply.h"

static bd_text text_or_empty(const msgpack_object *string) {
    bd_text text = bd_object_text(string);
    return text.data ? text : bd_text_of("");
}

bd_text ctl_text_at(const msgpack_object *map, const char *key) {
    return text_or_empty(bd_object_get(map, key));
}

double ctl_number_at(const msgpack_object *map, const char *key) {
    return bd_object_number(bd_object_get(map, key));
}

size_t ctl_components(const msgpack_object *estimate) {
    size_t count = bd_object_length(bd_object_get(estimate, "mean"));
    return count > 0 ? count : 1;
}

double ctl_component(const msgpack_object *estimate, const char *key, size_t component) {
    const msgpack_object *value = bd_object_get(estimate, key);
    return bd_object_number(bd_object_length(value) > 0 ? bd_object_at(value, component) : value);
}

bd_text ctl_label(const msgpack_object *summary, size_t component) {
    return text_or_empty(bd_object_at(bd_object_get(summary, "labels"), component));
}

bd_text ctl_unit(const msgpack_object *summary) {
    return ctl_label(summary, 0).size ? bd_text_of("") : ctl_text_at(summary, "unit");
}
