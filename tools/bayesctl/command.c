#include "bayesctl/command.h"

#include "bayesctl/output.h"

#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

const char *ctl_value_at(const ctl_call *call, const char *option, size_t index) {
    for (size_t i = 0; i < call->given_count; i++)
        if (strcmp(call->given[i].option->name, option) == 0 && index-- == 0)
            return call->given[i].value;
    return NULL;
}

const char *ctl_value(const ctl_call *call, const char *option) {
    for (size_t i = call->given_count; i-- > 0;)
        if (strcmp(call->given[i].option->name, option) == 0)
            return call->given[i].value;
    return NULL;
}

bool ctl_flag(const ctl_call *call, const char *option) {
    return ctl_value(call, option) != NULL;
}

bool ctl_parse_number(const char *text, double *number) {
    char *end = NULL;
    *number = strtod(text, &end);
    return end != text && *end == '\0';
}

bool ctl_number(ctl_call *call, const char *option, double *number) {
    const char *text = ctl_value(call, option);
    return !text || (ctl_parse_number(text, number) && !isnan(*number)) ||
           ctl_misuse(call, "--%s takes a number, not \"%s\"", option, text);
}

bool ctl_integer(ctl_call *call, const char *option, int64_t least, int64_t most, int64_t *integer) {
    const char *text = ctl_value(call, option);
    double number = 0;
    if (!text)
        return true;
    if (!ctl_parse_number(text, &number) || number != floor(number) || number < (double)least ||
        number > (double)most || fabs(number) > 0x1p53)
        return ctl_misuse(call, "--%s takes a whole number from %" PRId64 " to %" PRId64 ", not \"%s\"",
                          option, least, most, text);
    *integer = (int64_t)number;
    return true;
}

bool ctl_misuse(ctl_call *call, const char *format, ...) {
    char message[BD_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    call->misused = true;
    return bd_fail(&call->error, BD_BAD_REQUEST, "%s", message);
}

bayesd_client *ctl_client(ctl_call *call) {
    bayesd_error error;
    if (!call->client)
        call->client = bayesd_open(&call->connect, &error);
    if (!call->client)
        bd_fail(&call->error, BD_UNAVAILABLE, "%s", error.message);
    return call->client;
}

bool ctl_client_failed(ctl_call *call) {
    return bd_fail(&call->error, BD_UNAVAILABLE, "%s", bayesd_last_error(call->client)->message);
}

bool ctl_client_error_is(const ctl_call *call, bd_code code) {
    return strcmp(bayesd_last_error(call->client)->code, bd_code_name(code)) == 0;
}

bd_writer *ctl_request(ctl_call *call, const char *op) {
    bd_writer_clear(&call->request);
    bd_put_map(&call->request, NULL);
    bd_put_string(&call->request, "op", op);
    return &call->request;
}

bd_writer *ctl_request_about(ctl_call *call, const char *op) {
    bd_put_string(ctl_request(call, op), "name", call->arguments[0]);
    return &call->request;
}

static bool ask(ctl_call *call) {
    const bd_buffer *request = &call->request.bytes;
    bayesd_bytes reply;
    bd_put_end(&call->request);
    if (request->failed)
        return bd_fail_memory(&call->error);
    if (!ctl_client(call))
        return false;
    if (!bayesd_request(call->client, request->data, request->size, &reply))
        return ctl_client_failed(call);
    return bd_document_parse(&call->reply, reply.data, reply.size, &call->error);
}

const msgpack_object *ctl_ask(ctl_call *call) {
    return ask(call) ? &call->reply.root : NULL;
}

bool ctl_show(ctl_call *call, void (*print)(const msgpack_object *reply)) {
    const msgpack_object *reply = ctl_ask(call);
    if (reply && call->json)
        ctl_print_json(reply);
    else if (reply && print)
        print(reply);
    return reply != NULL;
}

static volatile sig_atomic_t stopping;

static void note_stop(int signal_number) {
    (void)signal_number;
    stopping = 1;
}

void ctl_catch_stop(void) {
    struct sigaction action = {.sa_handler = note_stop, .sa_flags = SA_RESETHAND};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

bool ctl_stopping(void) {
    return stopping;
}
