/* Replies from the engine in Prometheus' text format. */
#ifndef BD_HTTP_EXPOSITION_H
#define BD_HTTP_EXPOSITION_H

#include "base/buffer.h"
#include "wire/document.h"

/* The daemon's own series, from the reply to `stats`. */
void bd_expose_stats(bd_buffer *out, const msgpack_object *stats);

enum { BD_PARAMETER_METRICS = 14 };

/* Series sorted by metric. Start from {0}; release with bd_exposition_free(). */
typedef struct {
    bd_buffer groups[BD_PARAMETER_METRICS];
    bool described; /* HELP and TYPE may come only once in a scrape */
} bd_exposition;

/* Adds those of an array of summaries. */
void bd_exposition_add(bd_exposition *exposition, const msgpack_object *summaries);

/* Moves all that was added to `out`. */
void bd_exposition_flush(bd_exposition *exposition, bd_buffer *out);
void bd_exposition_free(bd_exposition *exposition);

#endif
