/* bayesctl watch: a feed, one line a message. */
#include "bayesctl/cells.h"
#include "bayesctl/command.h"
#include "bayesctl/figures.h"
#include "bayesctl/output.h"
#include "bayesctl/reply.h"

#include <math.h>
#include <stdio.h>

static const double idle_wait_s = 1;

/* The name without the slash that may end it. */
static bd_text watched_name(const ctl_call *call, size_t index) {
    bd_text name = bd_text_of(call->arguments[index]);
    name.size -= name.size > 0 && name.data[name.size - 1] == '/';
    return name;
}

static bool subscribe(ctl_call *call, const char *feed) {
    /* An event's topic has its kind before its name, so events are filtered here. */
    if (call->argument_count == 0 || ctl_flag(call, "events"))
        return bayesd_subscribe(call->client, feed) || ctl_client_failed(call);
    for (size_t i = 0; i < call->argument_count; i++) {
        char topic[BD_MAX_NAME + 16];
        snprintf(topic, sizeof topic, "%s%.*s/", feed, BD_TEXT_ARGS(watched_name(call, i)));
        if (!bayesd_subscribe(call->client, topic))
            return ctl_client_failed(call);
    }
    return true;
}

static bool is_watched(const ctl_call *call, bd_text name) {
    for (size_t i = 0; i < call->argument_count; i++) {
        bd_text watched = watched_name(call, i);
        if (bd_text_starts(name, watched) && (name.size == watched.size || name.data[watched.size] == '/'))
            return true;
    }
    return call->argument_count == 0;
}

static void add_estimate_cell(ctl_table *table, const msgpack_object *body) {
    bd_buffer text = {0};
    for (size_t i = 0; i < ctl_components(body); i++) {
        bd_text label = ctl_label(body, i);
        ctl_figure figure =
            ctl_plus_minus(ctl_component(body, "mean", i), sqrt(ctl_component(body, "var", i)));
        bd_buffer_append(&text, ", ", i > 0 ? 2 : 0);
        bd_buffer_append(&text, label.data, label.size);
        bd_buffer_append(&text, " ", label.size > 0);
        bd_buffer_append(&text, figure.text, strlen(figure.text));
    }
    if (text.failed)
        ctl_exit_out_of_memory();
    bd_text unit = ctl_unit(body);
    ctl_cell(table, "%.*s%s%.*s", (int)text.size, text.data, unit.size ? " " : "", BD_TEXT_ARGS(unit));
    bd_buffer_free(&text);
}

static void print_line(const ctl_call *call, ctl_table *table, const msgpack_object *body) {
    ctl_cell(table, "%s", ctl_date(ctl_number_at(body, "time")).text);
    ctl_cell(table, "%.*s", BD_TEXT_ARGS(ctl_text_at(body, "name")));
    if (ctl_flag(call, "events")) {
        ctl_value_cell(table, bd_object_get(body, "kind"), 0);
        ctl_cell(table, "%s", "");
        ctl_value_cell(table, bd_object_get(body, "message"), 0);
    } else {
        ctl_cell(table, "n=%.0f", ctl_number_at(body, "n"));
        if (!ctl_flag(call, "each"))
            ctl_status_cell(table, body);
        else if (bd_object_true(bd_object_get(body, "refit")))
            ctl_cell(table, "refit");
        else
            ctl_cell(table, "value=%.10g z=%s", ctl_number_at(body, "value"),
                     ctl_round(ctl_number_at(body, "z"), 0.1).text);
        add_estimate_cell(table, body);
    }
    ctl_table_print(table);
}

/* NULL at a stop or a failure. Output is flushed whenever the feed is quiet. */
static const msgpack_object *next_body(ctl_call *call) {
    for (bool flushed = false; !ctl_stopping(); flushed = true) {
        bayesd_message message;
        bayesd_received received = bayesd_receive(call->client, flushed ? idle_wait_s : 0, &message);
        if (received == BAYESD_MESSAGE)
            return bd_document_parse(&call->reply, message.body.data, message.body.size, &call->error)
                       ? &call->reply.root
                       : NULL;
        if (received == BAYESD_FAILED)
            ctl_client_failed(call);
        if (received == BAYESD_FAILED || fflush(stdout) != 0)
            break;
        if (received == BAYESD_DISCONNECTED)
            ctl_warn("the daemon went away; waiting for it");
    }
    return NULL;
}

static bool run_watch(ctl_call *call) {
    int64_t left = INT64_MAX;
    bool each = ctl_flag(call, "each"), events = ctl_flag(call, "events");
    if (each && events)
        return ctl_misuse(call, "give --each or --events, not both");
    for (size_t i = 0; i < call->argument_count; i++) {
        bd_error error = {0};
        if (!bd_check_name(watched_name(call, i), BD_BAD_REQUEST, &error))
            return ctl_misuse(call, "%s", error.message);
    }
    const char *feed = each ? "each/" : "latest/";
    if (!ctl_integer(call, "count", 1, INT32_MAX, &left) || !ctl_client(call) ||
        !subscribe(call, events ? "event/" : feed))
        return false;
    ctl_catch_stop();
    /* Later lines are not known yet: columns start at the usual widths, and only grow. */
    ctl_table table = {.layout = "lllll", .widths = {19, 20, 8, events ? 0 : 7}};
    for (const msgpack_object *body; left > 0 && (body = next_body(call));) {
        if (!is_watched(call, ctl_text_at(body, "name")))
            continue;
        left--;
        if (call->json)
            ctl_print_json(body);
        else
            print_line(call, &table, body);
    }
    return call->error.code == BD_NO_ERROR;
}

const ctl_command ctl_watch_command = {
    .name = "watch",
    .usage = "[NAME]...",
    .summary = "Follow estimates as they change",
    .details = "A NAME takes that parameter and all below it; none takes all. It starts with their present "
               "state, then shows each at most ten times a second. Times are UTC.",
    .example = "bayesctl watch boiler\nbayesctl watch --events --json",
    .options = (const ctl_option[]){{"each", NULL, "show the update after every reading"},
                                    {"events", NULL, "show alerts, changes of status, steps and rejections"},
                                    {"count", "N", "end after so many lines"},
                                    {0}},
    .most = SIZE_MAX,
    .run = run_watch,
};
