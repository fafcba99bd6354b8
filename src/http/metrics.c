/* A Prometheus scrape, written a piece at a time. */
#include "http/exposition.h"
#include "http/routes.h"

#include <stdlib.h>

/* Within a piece, each metric's lines stand together. */
enum { PIECE_PARAMETERS = 1000 };

typedef struct {
    bd_source source;
    bd_channel *channel;
    bd_pager pager;
    bd_reply reply;
    bd_exposition series;
} metrics_scrape;

static bool refill(bd_source *source) {
    metrics_scrape *scrape = (metrics_scrape *)source;
    for (size_t count = 0; count < PIECE_PARAMETERS && !scrape->pager.finished;) {
        const msgpack_object *page =
            bd_pager_next(&scrape->pager, scrape->channel, &scrape->reply, &(bd_error){0});
        if (!page)
            return false;
        bd_exposition_add(&scrape->series, page);
        count += bd_object_length(page);
    }
    bd_exposition_flush(&scrape->series, &source->piece);
    source->last = scrape->pager.finished;
    return true;
}

static void release(bd_source *source) {
    metrics_scrape *scrape = (metrics_scrape *)source;
    bd_reply_free(&scrape->reply);
    bd_exposition_free(&scrape->series);
    free(scrape);
}

enum MHD_Result bd_serve_metrics(bd_exchange *exchange) {
    metrics_scrape *scrape = malloc(sizeof *scrape);
    if (!scrape)
        return MHD_NO;
    *scrape =
        (metrics_scrape){.source = {.refill = refill, .release = release}, .channel = exchange->channel};
    bd_error error = {0};
    if (!bd_exchange_name(exchange, "prefix", scrape->pager.prefix, &error) ||
        !bd_channel_stats(scrape->channel, &scrape->reply, &error)) {
        release(&scrape->source);
        return bd_respond_error(exchange, &error);
    }
    bd_expose_stats(&scrape->source.piece, &scrape->reply.document.root);
    return bd_respond_source(exchange, "text/plain; version=0.0.4; charset=utf-8", &scrape->source);
}
