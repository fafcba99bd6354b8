/* A Prometheus scrape, which holds one page of summaries at a time. */
#include "http/exposition.h"
#include "http/routes.h"

#include <stdlib.h>

typedef struct {
    bd_source source;
    bd_link *link;
    bd_pager pager;
    bd_reply reply;
} metrics_scrape;

static bool refill(bd_source *source) {
    metrics_scrape *scrape = (metrics_scrape *)source;
    bool first_page = !scrape->pager.after[0];
    const msgpack_object *page = bd_pager_next(&scrape->pager, scrape->link, &scrape->reply, &(bd_error){0});
    bd_expose_summaries(&source->piece, page, first_page);
    source->last = scrape->pager.finished;
    return page != NULL;
}

static void release(bd_source *source) {
    metrics_scrape *scrape = (metrics_scrape *)source;
    bd_reply_free(&scrape->reply);
    free(scrape);
}

static bool ask_stats(metrics_scrape *scrape, bd_error *error) {
    bd_writer request = bd_request_begin("stats");
    bd_put_end(&request);
    return bd_link_require(scrape->link, &request, &scrape->reply, error);
}

enum MHD_Result bd_serve_metrics(bd_exchange *exchange) {
    metrics_scrape *scrape = malloc(sizeof *scrape);
    if (!scrape)
        return MHD_NO;
    *scrape = (metrics_scrape){.source = {.refill = refill, .release = release}, .link = exchange->link};
    bd_error error = {0};
    if (!bd_exchange_name(exchange, "prefix", scrape->pager.prefix, &error) || !ask_stats(scrape, &error)) {
        release(&scrape->source);
        return bd_respond_error(exchange, &error);
    }
    bd_expose_stats(&scrape->source.piece, &scrape->reply.document.root);
    return bd_respond_source(exchange, "text/plain; version=0.0.4; charset=utf-8", &scrape->source);
}
