#include "engine/core.h"
#include "wire/scan.h"

#include <stdlib.h>

enum { MAX_TREE_BYTES = 64 << 10, MSGPACK_NIL = 0xc0 };

/* Returns the body with nil in place of its readings. */
static bd_text splice_readings(bd_request *request, bd_text body) {
    request->readings = bd_scan_find_unread(body, "readings");
    if (!request->readings.data)
        return body;
    const char *rest = request->readings.data + request->readings.size;
    bd_buffer *spliced = &request->spliced;
    bd_buffer_append(spliced, body.data, (size_t)(request->readings.data - body.data));
    bd_buffer_append(spliced, &(uint8_t){MSGPACK_NIL}, 1);
    bd_buffer_append(spliced, rest, (size_t)(body.data + body.size - rest));
    if (spliced->failed)
        bd_fail_memory(&request->error);
    return (bd_text){spliced->data, spliced->size};
}

static void parse(bd_request *request, bd_text body, size_t frame_limit) {
    bd_error *error = &request->error;
    bd_text tree = splice_readings(request, body);
    if (body.size > frame_limit)
        bd_fail(error, BD_LIMIT, "the request has %zu bytes; the limit is %zu", body.size, frame_limit);
    if (tree.size > MAX_TREE_BYTES && bd_scan_frame(tree, error))
        bd_fail(error, BD_LIMIT, "the request has %zu bytes beside its readings; the limit is %d", tree.size,
                MAX_TREE_BYTES);
    if (error->code || !bd_document_parse(&request->document, tree.data, tree.size, error))
        return;
    request->fields = bd_fields_open(&request->document.root, "request", BD_BAD_REQUEST, error);
    bd_field(&request->fields, "id");
    bd_op_admit(bd_object_text(bd_field(&request->fields, "op")), request->caller.role, &request->op, error);
}

static void open_reply(bd_request *request, bool ok) {
    bd_writer_clear(&request->reply);
    bd_put_map(&request->reply, NULL);
    bd_put_bool(&request->reply, "ok", ok);
    if (request->id.data)
        bd_put_packed(&request->reply, "id", request->id.data, request->id.size);
}

bd_request *bd_request_new(bd_caller caller, bd_text body, size_t frame_limit) {
    bd_request *request = calloc(1, sizeof *request);
    if (!request)
        return NULL;
    request->caller = caller;
    request->held_bytes = body.size;
    parse(request, body, frame_limit);
    /* From the bytes, so that even a request refused for its size gets its id back. */
    request->id = bd_scan_find(request->spliced.size > 0 && !request->spliced.failed
                                   ? (bd_text){request->spliced.data, request->spliced.size}
                                   : body,
                               "id");
    open_reply(request, true);
    return request;
}

bd_text bd_request_name(bd_request *request) {
    bd_text name = bd_object_text(bd_field(&request->fields, "name"));
    if (!name.data)
        bd_fields_fail(&request->fields, "name is required, as a string");
    return name;
}

bd_parameter *bd_request_parameter(bd_engine *engine, bd_request *request) {
    bd_text name = bd_request_name(request);
    return bd_fields_close(&request->fields) ? bd_parameter_find(engine, name, &request->error) : NULL;
}

void bd_request_answer(bd_engine *engine, bd_request *request) {
    bd_writer *reply = &request->reply;
    if (reply->bytes.failed)
        bd_fail_memory(&request->error);
    if (request->error.code) {
        open_reply(request, false);
        bd_put_string(reply, "code", bd_code_name(request->error.code));
        bd_put_string(reply, "error", request->error.message);
        if (request->error.code == BD_STALE_SEQ)
            bd_put_integer(reply, "last_seq", request->observe.seq);
        if (request->error.code == BD_STORAGE && request->commit > 0)
            bd_put_bool(reply, "applied", true);
    }
    bd_put_end(reply);
    engine->requests.held_bytes -= request->held_bytes;
    engine->requests.count--;
    bd_text body = reply->bytes.failed ? BD_NO_MEMORY_REPLY : (bd_text){reply->bytes.data, reply->bytes.size};
    engine->host.reply(engine->host.context, request->caller.handle, body);
    bd_writer_free(reply);
    bd_document_free(&request->document);
    bd_buffer_free(&request->spliced);
    free(request);
}
