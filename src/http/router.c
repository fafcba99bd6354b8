#include "http/router.h"

#include "http/assets.h"

#include <stdlib.h>
#include <strings.h>

/* Large bodies share a budget. Small ones are outside it, so that stalled uploads cannot shut them out. */
enum { SMALL_BODY_BYTES = 1 << 20, LARGEST_BODIES_AT_ONCE = 4, MOST_ARGUMENTS = 6 };

typedef struct bd_route {
    const char *method, *path;
    bd_handler *serve;
    const char *arguments[MOST_ARGUMENTS + 1];
    bool open; /* needs no token */
} bd_route;

static const bd_route routes[] = {
    {"POST", "/api", bd_serve_request, .arguments = {NULL}},
    {"POST", "/api/readings", bd_serve_readings, .arguments = {"producer", "seq"}},
    {"GET", "/api/parameters", bd_serve_parameters,
     .arguments = {"prefix", "contains", "status", "firing", "after", "limit"}},
    {"GET", "/api/parameter", bd_serve_parameter, .arguments = {"name"}},
    {"GET", "/api/stream", bd_serve_stream, .arguments = {"prefix", "name"}},
    {"GET", "/metrics", bd_serve_metrics, .arguments = {"prefix"}},
    {"GET", "/healthz", bd_serve_health, .open = true},
};

static const bd_route *find_route(const char *path) {
    for (size_t i = 0; i < sizeof routes / sizeof *routes; i++)
        if (strcmp(routes[i].path, path) == 0)
            return &routes[i];
    return NULL;
}

static const bd_asset *find_asset(const char *path) {
    for (const bd_asset *asset = bd_assets; asset->path; asset++)
        if (strcmp(asset->path, strcmp(path, "/") == 0 ? "/index.html" : path) == 0)
            return asset;
    return NULL;
}

static const char *header(const bd_inquiry *inquiry, const char *name) {
    return MHD_lookup_connection_value(inquiry->exchange.connection, MHD_HEADER_KIND, name);
}

/* Turns a failed check, which has set the error, into a refusal under the status. */
static bool require(bd_inquiry *inquiry, unsigned status, bool passed) {
    if (!passed)
        inquiry->refusal.status = status;
    return passed;
}

static bool check_method(bd_inquiry *inquiry, const char *method, const char *path) {
    const char *allowed = inquiry->route ? inquiry->route->method : "GET";
    if (strcmp(strcmp(method, "HEAD") == 0 ? "GET" : method, allowed) == 0)
        return true;
    inquiry->refusal.header = MHD_HTTP_HEADER_ALLOW;
    inquiry->refusal.value = allowed;
    return bd_fail(&inquiry->refusal.error, BD_BAD_REQUEST, "%s takes %s, not %.20s", path, allowed, method);
}

static bool check_token(const bd_router *router, bd_inquiry *inquiry) {
    if (inquiry->route->open ||
        bd_access_role(&router->access, header(inquiry, MHD_HTTP_HEADER_AUTHORIZATION),
                       &inquiry->exchange.role, &inquiry->refusal.error))
        return true;
    inquiry->refusal.header = MHD_HTTP_HEADER_WWW_AUTHENTICATE;
    inquiry->refusal.value = "Bearer";
    return false;
}

static enum MHD_Result check_argument(void *context, enum MHD_ValueKind kind, const char *key,
                                      const char *value) {
    (void)kind, (void)value;
    bd_inquiry *inquiry = context;
    for (const char *const *known = inquiry->route->arguments; *known; known++)
        if (strcmp(*known, key) == 0)
            return MHD_YES;
    bd_fail(&inquiry->refusal.error, BD_BAD_REQUEST, "%s takes no \"%.100s\" in its query",
            inquiry->route->path, key);
    return MHD_NO;
}

static bool check_query(bd_inquiry *inquiry) {
    MHD_get_connection_values(inquiry->exchange.connection, MHD_GET_ARGUMENT_KIND, check_argument, inquiry);
    return inquiry->refusal.error.code == BD_NO_ERROR;
}

static bool takes_body(const bd_inquiry *inquiry) {
    return inquiry->route && strcmp(inquiry->route->method, "POST") == 0;
}

/* A browser sends this type to another origin only with that origin's leave, which is never given. */
static bool check_content_type(bd_inquiry *inquiry) {
    static const char json[] = "application/json";
    const char *type = header(inquiry, MHD_HTTP_HEADER_CONTENT_TYPE);
    const char *encoding = header(inquiry, MHD_HTTP_HEADER_CONTENT_ENCODING);
    if (!type || strcspn(type, "; ") != strlen(json) || strncasecmp(type, json, strlen(json)) != 0)
        return bd_fail(&inquiry->refusal.error, BD_BAD_REQUEST, "send the header \"Content-Type: %s\"", json);
    return !encoding || strcasecmp(encoding, "identity") == 0 ||
           bd_fail(&inquiry->refusal.error, BD_BAD_REQUEST, "send the body without a Content-Encoding");
}

static bool check_size(const bd_router *router, bd_inquiry *inquiry, size_t size) {
    return require(
        inquiry, MHD_HTTP_CONTENT_TOO_LARGE,
        size <= router->body_bytes ||
            bd_fail(&inquiry->refusal.error, BD_LIMIT, "a body holds at most %zu bytes", router->body_bytes));
}

static bool check_route(const bd_router *router, bd_inquiry *inquiry) {
    return require(inquiry, MHD_HTTP_FORBIDDEN,
                   bd_access_check_origin(header(inquiry, MHD_HTTP_HEADER_HOST), header(inquiry, "Origin"),
                                          header(inquiry, "Sec-Fetch-Site"), &inquiry->refusal.error)) &&
           require(inquiry, MHD_HTTP_UNAUTHORIZED, check_token(router, inquiry)) &&
           require(inquiry, MHD_HTTP_BAD_REQUEST, check_query(inquiry)) &&
           require(inquiry, MHD_HTTP_UNSUPPORTED_MEDIA_TYPE,
                   !takes_body(inquiry) || check_content_type(inquiry));
}

bool bd_router_begin(bd_router *router, bd_inquiry *inquiry, const char *method, const char *path) {
    bd_error *error = &inquiry->refusal.error;
    const char *length = header(inquiry, MHD_HTTP_HEADER_CONTENT_LENGTH);
    size_t size = length ? strtoull(length, NULL, 10) : 0;
    inquiry->route = find_route(path);
    bool admitted =
        require(inquiry, MHD_HTTP_FORBIDDEN,
                bd_access_check_host(&router->access, header(inquiry, MHD_HTTP_HEADER_HOST), error)) &&
        require(inquiry, MHD_HTTP_NOT_FOUND,
                inquiry->route || find_asset(path) ||
                    bd_fail(error, BD_BAD_REQUEST, "there is nothing at %.100s", path)) &&
        require(inquiry, MHD_HTTP_METHOD_NOT_ALLOWED, check_method(inquiry, method, path)) &&
        (!inquiry->route || check_route(router, inquiry)) && check_size(router, inquiry, size);
    /* Closing on an unread body resets the connection, and may take the refusal with it. */
    return admitted || (size > 0 && size <= SMALL_BODY_BYTES);
}

static bool claim_memory(bd_router *router, bd_inquiry *inquiry, size_t more) {
    if (inquiry->exchange.body.size + more <= SMALL_BODY_BYTES)
        return true;
    inquiry->large_body_bytes += more;
    size_t held = atomic_fetch_add(&router->large_body_bytes, more) + more;
    return held / LARGEST_BODIES_AT_ONCE <= router->body_bytes ||
           bd_fail(&inquiry->refusal.error, BD_UNAVAILABLE, "too many large bodies are arriving; try again");
}

void bd_router_receive(bd_router *router, bd_inquiry *inquiry, bd_text part) {
    if (inquiry->refusal.status || !takes_body(inquiry))
        return;
    bd_buffer *body = &inquiry->exchange.body;
    if (!check_size(router, inquiry, body->size + part.size) ||
        !require(inquiry, MHD_HTTP_SERVICE_UNAVAILABLE,
                 claim_memory(router, inquiry, part.size) && (bd_buffer_append(body, part.data, part.size) ||
                                                              bd_fail_memory(&inquiry->refusal.error))))
        bd_router_end(router, inquiry);
}

enum MHD_Result bd_router_answer(bd_inquiry *inquiry, const char *path) {
    if (inquiry->refusal.status)
        return bd_respond_refusal(&inquiry->exchange, inquiry->refusal.status, &inquiry->refusal.error,
                                  inquiry->refusal.header, inquiry->refusal.value);
    if (inquiry->route)
        return inquiry->route->serve(&inquiry->exchange);
    const bd_asset *asset = find_asset(path);
    return bd_respond(
        &inquiry->exchange, MHD_HTTP_OK, asset->type,
        MHD_create_response_from_buffer(asset->size, (void *)asset->bytes, MHD_RESPMEM_PERSISTENT));
}

void bd_router_end(bd_router *router, bd_inquiry *inquiry) {
    bd_buffer_free(&inquiry->exchange.body);
    atomic_fetch_sub(&router->large_body_bytes, inquiry->large_body_bytes);
    inquiry->large_body_bytes = 0;
}
