/* Sends a tape of single readings through the public client, acknowledged, and flushes after every BATCH;
 * with 0, only at the end.
 *
 *   bench_client CONTROL TAPE BATCH SECONDS */
#include "link.h"

#include "base/clock.h"
#include "wire/document.h"

#include <bayesd/client.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_FEATURES = 4, READINGS_BETWEEN_CLOCKS = 1000 };

typedef struct {
    bayesd_reading reading;
    char name[32];
    double var, x[MOST_FEATURES];
} prepared;

static void prepare(prepared *out, bd_text frame, bd_document *document) {
    bd_error error = {0};
    if (!bd_document_parse(document, frame.data, frame.size, &error))
        fail(error.message);
    const msgpack_object *map = &document->root, *var = bd_object_get(map, "var"),
                         *x = bd_object_get(map, "x");
    if (bd_object_length(x) > MOST_FEATURES)
        fail("too many features");
    snprintf(out->name, sizeof out->name, "%.*s", BD_TEXT_ARGS(bd_object_text(bd_object_get(map, "name"))));
    out->var = bd_object_number(var);
    for (size_t i = 0; i < bd_object_length(x); i++)
        out->x[i] = bd_object_number(bd_object_at(x, i));
    out->reading = (bayesd_reading){.name = out->name,
                                    .value = bd_object_number(bd_object_get(map, "value")),
                                    .var = var ? &out->var : NULL,
                                    .x = x ? out->x : NULL,
                                    .features = bd_object_length(x)};
}

static void check(bayesd_client *client, bool done) {
    if (!done)
        fail(bayesd_last_error(client)->message);
}

int main(int argc, char **argv) {
    if (argc != 5)
        fail("usage: bench_client CONTROL TAPE BATCH SECONDS");
    tape source = tape_read(argv[2]);
    long batch = strtol(argv[3], NULL, 10);
    prepared *readings = checked(calloc(source.count, sizeof *readings));
    bd_document document = {0};
    for (size_t i = 0; i < source.count; i++)
        prepare(&readings[i], source.frames[i], &document);
    bayesd_client *client = checked(bayesd_open(&(bayesd_options){.control = argv[1]}, NULL));
    check(client, bayesd_ask(client, "stats", NULL, NULL, NULL));

    double start_s = bd_steady_seconds(), end_s = start_s + strtod(argv[4], NULL);
    size_t next = 0;
    do {
        for (long i = 0; i < (batch ? batch : READINGS_BETWEEN_CLOCKS); i++) {
            check(client, bayesd_add(client, &readings[next].reading));
            next = next + 1 < source.count ? next + 1 : 0;
        }
        check(client, !batch || bayesd_flush(client));
    } while (bd_steady_seconds() < end_s);
    check(client, bayesd_flush(client));
    printf("{\"readings\": %llu, \"seconds\": %.6f}\n", (unsigned long long)bayesd_count(client).accepted,
           bd_steady_seconds() - start_s);
    free(readings);
    return !bayesd_close(client, NULL);
}
