/* Replies from the engine in Prometheus' text format. */
#ifndef BD_HTTP_EXPOSITION_H
#define BD_HTTP_EXPOSITION_H

#include "base/buffer.h"
#include "wire/document.h"

/* The daemon's own series, from the reply to `stats`. */
void bd_expose_stats(bd_buffer *out, const msgpack_object *stats);

/* The series of an array of summaries. A metric may be described only once, so only on the first page. */
void bd_expose_summaries(bd_buffer *out, const msgpack_object *summaries, bool first_page);

#endif
