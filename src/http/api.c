/* Control requests as JSON, and the shortcuts that stand for them. */
#include "http/routes.h"
#include "wire/json.h"
#include "wire/scan.h"

/* The engine takes this side for an admin, so the token's role is held against the finished request. */
static bool admit(const bd_writer *request, bd_role role, bd_error *error) {
    if (request->bytes.failed)
        return bd_fail_memory(error);
    bd_text packed = bd_scan_find((bd_text){request->bytes.data, request->bytes.size}, "op");
    bd_document name = {0};
    bd_op op;
    bool ok = (!packed.data || bd_document_parse(&name, packed.data, packed.size, error)) &&
              bd_op_admit(bd_object_text(&name.root), role, &op, error);
    bd_document_free(&name);
    return ok;
}

/* Answers with the engine's reply, or with the error if making the request failed. Frees the request. */
static enum MHD_Result relay(bd_exchange *exchange, bd_writer *request, bd_error *error) {
    bd_buffer_free(&exchange->body);
    bd_reply reply = {0};
    bool answered = error->code == BD_NO_ERROR &&
                    (exchange->role == BD_ROLE_ADMIN || admit(request, exchange->role, error)) &&
                    bd_channel_ask(exchange->channel, request, &reply, error);
    enum MHD_Result result =
        answered ? bd_respond_reply(exchange, &reply) : bd_respond_error(exchange, error);
    bd_writer_free(request);
    bd_reply_free(&reply);
    return result;
}

static void put_body(bd_writer *request, const char *key, const bd_exchange *exchange, bd_error *error) {
    bd_buffer_reserve(&request->bytes, exchange->body.size);
    bd_put_json_text(request, key, (bd_text){exchange->body.data, exchange->body.size}, error);
}

static void put_text_argument(bd_writer *request, const char *key, const bd_exchange *exchange) {
    bd_text value = bd_exchange_argument(exchange, key);
    if (value.data)
        bd_put_text(request, key, value);
}

/* A number or a boolean. Anything else goes as text, for the engine to say what it wanted. */
static void put_value_argument(bd_writer *request, const char *key, const bd_exchange *exchange) {
    bd_text value = bd_exchange_argument(exchange, key);
    bd_writer parsed = {0};
    bd_error ignored = {0};
    if (value.size > 0 && bd_put_json_text(&parsed, NULL, value, &ignored) && !parsed.bytes.failed)
        bd_put_packed(request, key, parsed.bytes.data, parsed.bytes.size);
    else
        put_text_argument(request, key, exchange);
    bd_writer_free(&parsed);
}

enum MHD_Result bd_serve_request(bd_exchange *exchange) {
    bd_error error = {0};
    bd_writer request = {0};
    put_body(&request, NULL, exchange, &error);
    return relay(exchange, &request, &error);
}

enum MHD_Result bd_serve_readings(bd_exchange *exchange) {
    bd_error error = {0};
    bd_writer request = bd_channel_request("observe");
    put_text_argument(&request, "producer", exchange);
    put_value_argument(&request, "seq", exchange);
    put_body(&request, "readings", exchange, &error);
    bd_put_end(&request);
    return relay(exchange, &request, &error);
}

enum MHD_Result bd_serve_parameters(bd_exchange *exchange) {
    bd_writer request = bd_channel_request("list");
    put_text_argument(&request, "prefix", exchange);
    put_text_argument(&request, "contains", exchange);
    put_text_argument(&request, "status", exchange);
    put_text_argument(&request, "after", exchange);
    put_value_argument(&request, "firing", exchange);
    put_value_argument(&request, "limit", exchange);
    bd_put_end(&request);
    return relay(exchange, &request, &(bd_error){0});
}

enum MHD_Result bd_serve_parameter(bd_exchange *exchange) {
    bd_writer request = bd_channel_request("get");
    put_text_argument(&request, "name", exchange);
    bd_put_end(&request);
    return relay(exchange, &request, &(bd_error){0});
}

/* It needs no token, so it tells only that the engine answers. */
enum MHD_Result bd_serve_health(bd_exchange *exchange) {
    static char healthy[] = "{\"ok\":true}\n";
    bd_error error = {0};
    bd_reply reply = {0};
    bool ok = bd_channel_stats(exchange->channel, &reply, &error);
    bd_reply_free(&reply);
    if (!ok)
        return bd_respond_error(exchange, &error);
    return bd_respond(exchange, MHD_HTTP_OK, "application/json",
                      MHD_create_response_from_buffer(strlen(healthy), healthy, MHD_RESPMEM_PERSISTENT));
}
