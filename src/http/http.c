#include "http/http.h"

#include "base/courtesy.h"
#include "http/listener.h"
#include "http/router.h"

#include <stdlib.h>

enum {
    MOST_CONNECTIONS = 400, /* each takes two file descriptors, of a usual 1,024 */
    IDLE_TIMEOUT_S = 30,
    CONNECTION_BYTES = 128 << 10, /* libmicrohttpd zeroes these for every request */
    STACK_BYTES = 1 << 20,
    NICENESS = 10,
};

struct bd_http {
    void *zmq_context;
    bd_router router;
    bd_hub *hub;
    atomic_bool stopping;
    struct MHD_Daemon *server;
};

typedef struct {
    bd_channel channel;
    bd_inquiry inquiry;
    bool yielded; /* its thread's priority is lowered */
} http_client;

static void on_connection(void *context, struct MHD_Connection *connection, void **slot,
                          enum MHD_ConnectionNotificationCode change) {
    (void)connection;
    bd_http *http = context;
    http_client *client = *slot;
    if (change == MHD_CONNECTION_NOTIFY_STARTED) {
        *slot = client = malloc(sizeof *client);
        if (client)
            *client =
                (http_client){.channel = {.zmq_context = http->zmq_context, .stopping = &http->stopping}};
    } else if (client) {
        bd_channel_close(&client->channel);
        free(client);
    }
}

static bd_inquiry *new_inquiry(bd_http *http, struct MHD_Connection *connection) {
    http_client *client =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
    if (!client)
        return NULL;
    if (!client->yielded)
        bd_enter_background(NICENESS);
    client->yielded = true;
    client->inquiry =
        (bd_inquiry){.exchange = {.connection = connection, .channel = &client->channel, .hub = http->hub}};
    return &client->inquiry;
}

/* Called with the headers, then with each part of the body, then once more. */
static enum MHD_Result on_request(void *context, struct MHD_Connection *connection, const char *path,
                                  const char *method, const char *version, const char *part,
                                  size_t *part_size, void **slot) {
    (void)version;
    bd_http *http = context;
    bd_inquiry *inquiry = *slot;
    if (!inquiry) {
        *slot = inquiry = new_inquiry(http, connection);
        if (!inquiry)
            return MHD_NO;
        if (bd_router_begin(&http->router, inquiry, method, path))
            return MHD_YES;
    } else if (*part_size > 0) {
        bd_router_receive(&http->router, inquiry, (bd_text){part, *part_size});
        *part_size = 0;
        return MHD_YES;
    }
    return bd_router_answer(inquiry, path);
}

static void on_completed(void *context, struct MHD_Connection *connection, void **slot,
                         enum MHD_RequestTerminationCode reason) {
    (void)connection, (void)reason;
    bd_http *http = context;
    if (*slot)
        bd_router_end(&http->router, *slot);
    *slot = NULL;
}

static bool read_options(const bd_http_options *options, bd_http_address *address, bd_access *access,
                         bd_error *error) {
    if (!bd_http_resolve(address, options->address, !options->tokens && !options->insecure, error))
        return false;
    memcpy(access->host, address->host, sizeof access->host);
    return !options->tokens || bd_access_load(access, options->tokens, error);
}

bool bd_http_check(const bd_http_options *options, bd_error *error) {
    bd_http_address address = {0};
    bd_access access = {0};
    bool ok = read_options(options, &address, &access, error);
    bd_access_free(&access);
    return ok;
}

static bool serve(bd_http *http, const bd_http_address *address, bd_error *error) {
    int listener = bd_http_listen(address, error);
    if (listener < 0)
        return false;
    struct MHD_OptionItem settings[] = {
        {MHD_OPTION_LISTEN_SOCKET, listener, NULL},
        {MHD_OPTION_CONNECTION_LIMIT, MOST_CONNECTIONS, NULL},
        {MHD_OPTION_CONNECTION_TIMEOUT, IDLE_TIMEOUT_S, NULL},
        {MHD_OPTION_CONNECTION_MEMORY_LIMIT, CONNECTION_BYTES, NULL},
        {MHD_OPTION_THREAD_STACK_SIZE, STACK_BYTES, NULL},
        {MHD_OPTION_NOTIFY_CONNECTION, (intptr_t)on_connection, http},
        {MHD_OPTION_NOTIFY_COMPLETED, (intptr_t)on_completed, http},
        {MHD_OPTION_END, 0, NULL},
    };
    http->server =
        MHD_start_daemon(MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, 0, NULL,
                         NULL, on_request, http, MHD_OPTION_ARRAY, settings, MHD_OPTION_END);
    return http->server ||
           bd_fail(error, BD_UNAVAILABLE, "cannot start the HTTP server; --http off goes without");
}

bd_http *bd_http_start(void *zmq_context, const bd_http_options *options, bd_error *error) {
    bd_http *http = malloc(sizeof *http);
    if (!http) {
        bd_fail_memory(error);
        return NULL;
    }
    *http = (bd_http){.zmq_context = zmq_context, .router = {.body_bytes = options->body_bytes}};
    bd_http_address address = {0};
    if (read_options(options, &address, &http->router.access, error))
        http->hub = bd_hub_start(zmq_context, error);
    if (http->hub && serve(http, &address, error))
        return http;
    bd_http_stop(http);
    return NULL;
}

void bd_http_stop(bd_http *http) {
    if (!http)
        return;
    http->stopping = true;
    if (http->server) {
        bd_hub_interrupt(http->hub);
        MHD_stop_daemon(http->server);
    }
    if (http->hub)
        bd_hub_free(http->hub);
    bd_access_free(&http->router.access);
    free(http);
}
