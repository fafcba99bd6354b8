/* bayesctl mqtt: messages become readings, and summaries go back as messages.
 *
 * One thread serves both sides. While the daemon is away, readings gather in the client's open batch; once
 * that is full the bridge stops reading, and the broker's queue takes over. */
#include "base/clock.h"
#include "bayesctl/mqtt/broker.h"
#include "bayesctl/mqtt/payload.h"
#include "bayesctl/output.h"
#include "bayesctl/reading_keys.h"
#include "wire/json.h"

#include <inttypes.h>
#include <math.h>

enum { BUSY_WAIT_MS = 5, PUBLISHING_WAIT_MS = 50, IDLE_WAIT_MS = 500, MOST_WARNED_TOPICS = 100 };

static const double tending_gap_s = 0.005;

typedef struct {
    ctl_call *call;
    ctl_broker broker;
    ctl_reading shared;
    const char *prefix;
    bd_text outlet;                          /* the topic that summaries go under; no data: none do */
    const struct mosquitto_message *message; /* the one being read */
    json_t *published, *warned;              /* sets of names */
    uint64_t skipped;
} bridge;

/* A device that sends something unusable does so again and again, so each is named once. */
static void warn_once(bridge *self, const char *subject, const char *verb, const char *cause) {
    if (json_object_get(self->warned, subject) || json_object_size(self->warned) >= MOST_WARNED_TOPICS)
        return;
    json_object_set_new_nocheck(self->warned, subject, json_null());
    ctl_warn("%s %.255s: %s", verb, subject, cause);
}

static void on_rejection(void *self, const bayesd_rejection *rejection) {
    warn_once(self, rejection->name, "the daemon rejected a reading of", rejection->error.message);
}

/* After a failure of the client: whether to try again. Otherwise the run has failed. */
static bool outlast(bridge *self) {
    ctl_call *call = self->call;
    if (ctl_stopping() ||
        !(ctl_client_error_is(call, BD_UNAVAILABLE) || ctl_client_error_is(call, BD_STORAGE)))
        return ctl_client_failed(call);
    ctl_warn("retrying the daemon: %s", bayesd_last_error(call->client)->message);
    return true;
}

/* A retained message may be an old one, and every new subscription brings it again. It counts only as a
 * parameter's first reading, which holds across restarts of the bridge too. */
static bool has_no_readings(bridge *self, const char *name) {
    ctl_call *call = self->call;
    bayesd_bytes reply;
    while (!bayesd_ask(call->client, "get", name, NULL, &reply)) {
        if (ctl_client_error_is(call, BD_UNKNOWN_NAME))
            return true;
        if (!outlast(self))
            return false;
    }
    return bayesd_number(reply, "n", 0) == 0;
}

static void follow(bridge *self, const char *name) {
    if (!self->outlet.data || json_object_get(self->published, name))
        return;
    char topic[BD_MAX_NAME + 16];
    snprintf(topic, sizeof topic, "latest/%.255s/", name);
    while (!bayesd_subscribe(self->call->client, topic))
        if (!outlast(self))
            return;
    if (json_object_set_new(self->published, name, json_null()) != 0)
        bd_fail_memory(&self->call->error);
}

static void skip(bridge *self, const char *cause) {
    self->skipped++;
    warn_once(self, self->message->topic, "skipped a message on", cause);
}

static void take_value(void *context, const char *field, double value) {
    bridge *self = context;
    char name[2 * BD_MAX_NAME];
    snprintf(name, sizeof name, "%s%s%s%s", self->prefix, self->message->topic, field ? "/" : "",
             field ? field : "");
    bd_error error = {0};
    if (self->call->error.code != BD_NO_ERROR)
        return;
    if (!bd_check_name(bd_text_of(name), BD_BAD_READING, &error)) {
        skip(self, error.message);
        return;
    }
    /* Stamped here, so that readings which wait for the daemon keep their spacing. */
    double now_s = bd_wall_seconds();
    bayesd_reading reading = self->shared.reading;
    reading.name = name;
    reading.value = value;
    reading.time = &now_s;
    if (!self->message->retain || (!isnan(value) && has_no_readings(self, name)))
        while (!bayesd_add(self->call->client, &reading) && outlast(self))
            continue;
    follow(self, name);
}

static bool is_under_outlet(const bridge *self, const char *topic) {
    bd_text outlet = self->outlet;
    return outlet.data && bd_text_starts(bd_text_of(topic), outlet) && topic[outlet.size] == '/';
}

static void take_message(void *context, const struct mosquitto_message *message) {
    bridge *self = context;
    /* An estimate must never come back as a reading. */
    if (is_under_outlet(self, message->topic))
        return;
    self->message = message;
    bd_error error = {0};
    if (!ctl_visit_payload(self->call, (bd_text){message->payload, (size_t)message->payloadlen}, take_value,
                           self, &error))
        skip(self, error.message);
}

static void publish_summary(bridge *self, const bayesd_message *summary) {
    size_t frame = strlen("latest/");
    bd_text name = {summary->topic.data + frame, summary->topic.size - frame - 1};
    if (!json_object_getn(self->published, name.data, name.size))
        return;
    char topic[2 * BD_MAX_NAME + 2];
    snprintf(topic, sizeof topic, "%.*s/%.*s", BD_TEXT_ARGS(self->outlet), BD_TEXT_ARGS(name));
    bd_buffer json = {0};
    bd_document *body = &self->call->reply;
    if (!bd_document_parse(body, summary->body.data, summary->body.size, &(bd_error){0}))
        return;
    bd_append_json(&json, &body->root);
    int result = json.failed ? MOSQ_ERR_NOMEM
                             : mosquitto_publish(self->broker.session, NULL, topic, (int)json.size, json.data,
                                                 0, true);
    if (result == MOSQ_ERR_INVAL || result == MOSQ_ERR_NOMEM)
        warn_once(self, topic, "cannot publish to", mosquitto_strerror(result));
    bd_buffer_free(&json);
}

static bool tend_daemon(bridge *self) {
    bayesd_client *client = self->call->client;
    if (!bayesd_pump(client) && !outlast(self))
        return false;
    bayesd_message summary;
    bayesd_received received = BAYESD_NOTHING;
    while (json_object_size(self->published) > 0 &&
           (received = bayesd_receive(client, 0, &summary)) == BAYESD_MESSAGE)
        publish_summary(self, &summary);
    return received != BAYESD_FAILED || ctl_client_failed(self->call);
}

static bool serve(bridge *self) {
    ctl_call *call = self->call;
    int quiet_wait_ms = self->outlet.data ? PUBLISHING_WAIT_MS : IDLE_WAIT_MS;
    for (double tend_s = 0; !ctl_stopping();) {
        int wait_ms = bayesd_count(call->client).pending > 0 ? BUSY_WAIT_MS : quiet_wait_ms;
        if (!ctl_broker_serve(&self->broker, wait_ms) || call->error.code != BD_NO_ERROR)
            return false;
        if (bd_steady_seconds() < tend_s)
            continue;
        if (!tend_daemon(self))
            return false;
        tend_s = bd_steady_seconds() + tending_gap_s;
    }
    return true;
}

static bool read_options(bridge *self) {
    ctl_call *call = self->call;
    const char *outlet = ctl_value(call, "publish"), *field = NULL;
    self->prefix = ctl_flag(call, "prefix") ? ctl_value(call, "prefix") : "";
    if (outlet) {
        self->outlet = bd_text_of(outlet);
        self->outlet.size -= *outlet && outlet[self->outlet.size - 1] == '/';
        if (self->outlet.size == 0 || self->outlet.size > BD_MAX_NAME ||
            mosquitto_pub_topic_check(outlet) != MOSQ_ERR_SUCCESS)
            return ctl_misuse(call, "--publish takes a topic without + or #, such as \"bayesd\"");
    }
    for (size_t i = 0; i < call->argument_count; i++)
        if (is_under_outlet(self, call->arguments[i]))
            return ctl_misuse(call, "%s lies under --publish, where no message is read", call->arguments[i]);
    for (size_t i = 0; (field = ctl_value_at(call, "field", i)); i++)
        for (size_t earlier = 0; earlier < i; earlier++)
            if (strcmp(field, ctl_value_at(call, "field", earlier)) == 0)
                return ctl_misuse(call, "--field %s is given twice", field);
    return ctl_reading_from_options(&self->shared, call);
}

static void report(const bridge *self) {
    bayesd_counts counts = bayesd_count(self->call->client);
    printf(self->call->json ? "{\"accepted\":%" PRIu64 ",\"missing\":%" PRIu64 ",\"rejected\":%" PRIu64
                              ",\"skipped\":%" PRIu64 "}\n"
                            : "%" PRIu64 " accepted, %" PRIu64 " missing, %" PRIu64 " rejected, %" PRIu64
                              " skipped\n",
           counts.accepted, counts.missing, counts.rejected, self->skipped);
}

static bool run_mqtt(ctl_call *call) {
    static bridge self; /* the client outlives this function */
    self = (bridge){.call = call,
                    .broker = {.call = call, .on_message = take_message, .context = &self},
                    .published = json_object(),
                    .warned = json_object()};
    call->connect.on_rejection = on_rejection;
    call->connect.context = &self;
    ctl_request(call, "stats"); /* to learn at once of a daemon that is not there */
    bool ok = ctl_broker_open(&self.broker) && read_options(&self) && ctl_ask(call);
    if (ok)
        ctl_catch_stop();
    ok = ok && serve(&self);
    ctl_broker_close(&self.broker);
    ok = ok && (bayesd_flush(call->client) || ctl_client_failed(call));
    if (ok)
        report(&self);
    json_decref(self.published);
    json_decref(self.warned);
    return ok;
}

const ctl_command ctl_mqtt_command = {
    .name = "mqtt",
    .usage = "TOPIC...",
    .summary = "Bridge an MQTT broker",
    .details =
        "Each TOPIC is a filter, in which + and # are wildcards. A bare number becomes a reading that is "
        "named after its topic, and a field of a JSON payload one named TOPIC/FIELD. A retained message "
        "counts only as a parameter's first reading.\n"
        "It runs until SIGINT or SIGTERM, through restarts of the broker and of the daemon.",
    .example = "bayesctl mqtt 'sensors/#' --host broker.lan --publish bayesd\n"
               "bayesctl mqtt 'zigbee2mqtt/+' --field temperature --field humidity\n"
               "bayesctl mqtt 'tele/+/SENSOR' --field ENERGY.Power",
    .options =
        (const ctl_option[]){{"field", "PATH", "a number in JSON payloads; dots nest; may be repeated"},
                             {"prefix", "TEXT", "goes before every name"},
                             {"var", "N", "the variance of every reading's noise"},
                             {"sd", "N", "or its standard deviation"},
                             {"publish", "TOPIC", "publish summaries as retained JSON, to TOPIC/NAME"},
                             {0}},
    .shared_options = ctl_broker_options,
    .least = 1,
    .most = SIZE_MAX,
    .run = run_mqtt,
};
