#include "http/exchange.h"

#include "base/courtesy.h"
#include "wire/json.h"

#include <stdio.h>

enum { BLOCK_BYTES = 64 << 10 };

static const char *const common_headers[][2] = {
    {"Cache-Control", "no-store"},
    {"Content-Security-Policy",
     "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
     "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"X-Content-Type-Options", "nosniff"},
};

bd_text bd_exchange_argument(const bd_exchange *exchange, const char *key) {
    bd_text value = {0};
    MHD_lookup_connection_value_n(exchange->connection, MHD_GET_ARGUMENT_KIND, key, strlen(key), &value.data,
                                  &value.size);
    return value;
}

bool bd_exchange_name(const bd_exchange *exchange, const char *key, char name[BD_MAX_NAME + 1],
                      bd_error *error) {
    bd_text value = bd_exchange_argument(exchange, key);
    name[0] = '\0';
    if (value.size == 0)
        return true;
    snprintf(name, BD_MAX_NAME + 1, "%.*s", BD_TEXT_ARGS(value));
    return bd_check_name(value, BD_BAD_REQUEST, error);
}

enum MHD_Result bd_respond(const bd_exchange *exchange, unsigned status, const char *type,
                           struct MHD_Response *response) {
    if (!response)
        return MHD_NO;
    bool ok = MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, type);
    for (size_t i = 0; i < sizeof common_headers / sizeof *common_headers; i++)
        ok = ok && MHD_add_response_header(response, common_headers[i][0], common_headers[i][1]);
    enum MHD_Result result = ok ? MHD_queue_response(exchange->connection, status, response) : MHD_NO;
    MHD_destroy_response(response);
    return result;
}

static unsigned status_of(bd_code code) {
    switch (code) {
    case BD_NO_ERROR:
        return MHD_HTTP_OK;
    case BD_FORBIDDEN:
        return MHD_HTTP_FORBIDDEN;
    case BD_UNKNOWN_NAME:
        return MHD_HTTP_NOT_FOUND;
    case BD_NO_POSTERIOR:
    case BD_CONFLICT:
    case BD_STALE_SEQ:
        return MHD_HTTP_CONFLICT;
    case BD_LIMIT:
        return MHD_HTTP_CONTENT_TOO_LARGE;
    case BD_STORAGE:
    case BD_UNAVAILABLE:
        return MHD_HTTP_SERVICE_UNAVAILABLE;
    default:
        return MHD_HTTP_BAD_REQUEST;
    }
}

/* NULL: out of memory. */
static struct MHD_Response *json_response(const msgpack_object *value) {
    bd_buffer text = {0};
    bd_append_json(&text, value);
    bd_append_string(&text, "\n");
    struct MHD_Response *response =
        text.failed ? NULL : MHD_create_response_from_buffer(text.size, text.data, MHD_RESPMEM_MUST_FREE);
    if (!response)
        bd_buffer_free(&text);
    return response;
}

enum MHD_Result bd_respond_reply(const bd_exchange *exchange, const bd_reply *reply) {
    return bd_respond(exchange, status_of(bd_reply_code(reply)), "application/json",
                      json_response(&reply->document.root));
}

enum MHD_Result bd_respond_refusal(const bd_exchange *exchange, unsigned status, const bd_error *error,
                                   const char *header, const char *value) {
    msgpack_object_kv entries[] = {
        {bd_string_object("ok"), {MSGPACK_OBJECT_BOOLEAN, {.boolean = false}}},
        {bd_string_object("code"), bd_string_object(bd_code_name(error->code))},
        {bd_string_object("error"), bd_string_object(error->message)},
    };
    msgpack_object refusal = {MSGPACK_OBJECT_MAP, {.map = {sizeof entries / sizeof *entries, entries}}};
    struct MHD_Response *response = json_response(&refusal);
    if (response && header)
        MHD_add_response_header(response, header, value);
    return bd_respond(exchange, status, "application/json", response);
}

enum MHD_Result bd_respond_error(const bd_exchange *exchange, const bd_error *error) {
    return bd_respond_refusal(exchange, status_of(error->code), error, NULL, NULL);
}

static ssize_t read_source(void *context, uint64_t position, char *block, size_t room) {
    (void)position;
    bd_source *source = context;
    bd_give_way();
    while (source->sent == source->piece.size) {
        if (source->last)
            return MHD_CONTENT_READER_END_OF_STREAM;
        bd_buffer_clear(&source->piece);
        source->sent = 0;
        if (!source->refill(source) || source->piece.failed)
            return MHD_CONTENT_READER_END_WITH_ERROR;
    }
    size_t left = source->piece.size - source->sent;
    size_t size = left < room ? left : room;
    memcpy(block, source->piece.data + source->sent, size);
    source->sent += size;
    return (ssize_t)size;
}

static void release_source(void *context) {
    bd_source *source = context;
    bd_buffer_free(&source->piece);
    source->release(source);
}

enum MHD_Result bd_respond_source(const bd_exchange *exchange, const char *type, bd_source *source) {
    struct MHD_Response *response = NULL;
    if (!source->piece.failed)
        response = MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, BLOCK_BYTES, read_source, source,
                                                     release_source);
    if (response)
        MHD_add_response_header(response, "X-Accel-Buffering", "no"); /* or nginx holds events back */
    else
        release_source(source);
    return bd_respond(exchange, MHD_HTTP_OK, type, response);
}
