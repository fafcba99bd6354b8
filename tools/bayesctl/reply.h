/* Reads replies and feed messages. */
#ifndef BAYESCTL_REPLY_H
#define BAYESCTL_REPLY_H

#include "wire/document.h"

/* The text under a key; empty where there is none. */
bd_text ctl_text_at(const msgpack_object *map, const char *key);

double ctl_number_at(const msgpack_object *map, const char *key);

/* Of a summary or an update, whose `mean` and the like are numbers or arrays. */
size_t ctl_components(const msgpack_object *estimate);
double ctl_component(const msgpack_object *estimate, const char *key, size_t component);

/* A component's label; empty for a scalar model. */
bd_text ctl_label(const msgpack_object *summary, size_t component);

/* Empty for a vector model, since a slope or a shape is not in the readings' unit. */
bd_text ctl_unit(const msgpack_object *summary);

#endif
