/* Requests that are sent once. */
#include "client/state.h"

static bd_writer *begin_request(bayesd_client *client, bayesd_bytes *reply) {
    if (reply)
        *reply = (bayesd_bytes){0};
    return bd_client_begin(client);
}

static bool complete_request(bayesd_client *client, bayesd_bytes *reply) {
    return bd_exchange_start(&client->control, false) && bd_exchange_finish(&client->control, reply);
}

bool bayesd_request(bayesd_client *client, const void *request, size_t size, bayesd_bytes *reply) {
    bd_writer *writer = begin_request(client, reply);
    if (!writer)
        return false;
    bd_put_packed(writer, NULL, request, size);
    return complete_request(client, reply);
}

// NOLINTNEXTLINE(misc-no-recursion): at most BD_MAX_NESTING deep
static bool put_fields(bd_dialer *dialer, bd_writer *writer, const bayesd_field *fields, bool keyed) {
    if (writer->depth > BD_MAX_NESTING)
        return bd_dialer_fail(dialer, BD_LIMIT, "the fields are nested over %d deep", BD_MAX_NESTING);
    for (const bayesd_field *field = fields; field && field->type != BAYESD_END; field++) {
        const char *key = keyed ? field->key : NULL;
        if (keyed && !key)
            return bd_dialer_fail(dialer, BD_BAD_REQUEST, "a field of a map has no key");
        if (field->type == BAYESD_NUMBER) {
            bd_put_number(writer, key, field->number);
        } else if (field->type == BAYESD_FLAG) {
            bd_put_bool(writer, key, field->number != 0);
        } else if (field->type == BAYESD_TEXT) {
            bd_put_string(writer, key, field->text ? field->text : "");
        } else {
            (field->type == BAYESD_MAP ? bd_put_map : bd_put_array)(writer, key);
            if (!put_fields(dialer, writer, field->fields, field->type == BAYESD_MAP))
                return false;
            bd_put_end(writer);
        }
    }
    return true;
}

bool bayesd_ask(bayesd_client *client, const char *op, const char *name, const bayesd_field *fields,
                bayesd_bytes *reply) {
    bd_writer *writer = begin_request(client, reply);
    if (!writer)
        return false;
    bd_put_map(writer, NULL);
    bd_put_string(writer, "op", op);
    if (name)
        bd_put_string(writer, "name", name);
    if (!put_fields(&client->dialer, writer, fields, true))
        return false;
    bd_put_end(writer);
    return complete_request(client, reply);
}

bool bayesd_define(bayesd_client *client, const char *name, const bayesd_field *spec) {
    return bayesd_ask(client, "define", name, (bayesd_field[]){{BAYESD_MAP, "spec", .fields = spec}, {0}},
                      NULL);
}
