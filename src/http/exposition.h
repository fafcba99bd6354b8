/* Replies from the engine in Prometheus' text format. */
#ifndef BD_HTTP_EXPOSITION_H
#define BD_HTTP_EXPOSITION_H

#include "base/buffer.h"
#include "wire/document.h"

/* The daemon's own series, from the reply to `stats`. */
void bd_expose_stats(bd_buffer *out, const msgpack_object *stats);

enum { BD_PARAMETER_METRICS = 14 };

/* Series sorted by metric. Start from {0}; release with bd_series_free(). */
typedef struct {
    bd_buffer groups[BD_PARAMETER_METRICS];
    bool described; /* HELP and TYPE may come only once in a scrape */
} bd_series;

/* Adds those of an array of summaries. */
void bd_series_add(bd_series *series, const msgpack_object *summaries);

/* Moves all that was added to `out`. */
void bd_series_flush(bd_series *series, bd_buffer *out);
void bd_series_free(bd_series *series);

#endif
