/* libmosquitto's own reconnecting loop gives up for good on DNS, TLS and login errors, hence this one. */
#include "bayesctl/mqtt/broker.h"

#include "base/clock.h"
#include "bayesctl/output.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>

enum { PLAIN_PORT = 1883, TLS_PORT = 8883, KEEPALIVE_S = 30, SUBSCRIPTION_REFUSED = 0x80 };

static const double retry_gap_s = 1;

const ctl_option ctl_broker_options[] = {
    {"host", "HOST", "the broker (default: localhost)"},
    {"port", "PORT", "default: 1883, or 8883 with TLS"},
    {"user", "NAME", "log in as this user"},
    {"password-file", "FILE",
     "whose first line is the password (default: the text of $BAYESD_MQTT_PASSWORD)"},
    {"tls", NULL, "use TLS, trusting the system's authorities"},
    {"ca-file", "FILE", "use TLS, trusting this authority alone"},
    {"cert", "FILE", "with --ca-file: this client's certificate"},
    {"cert-key", "FILE", "and its private key"},
    {"id", "ID",
     "the client id of a lasting session, for which the broker keeps messages while the bridge is away"},
    {"qos", "N", "of the subscriptions: 0, 1 or 2 (default: 1)"},
    {0},
};

static void note_trouble(ctl_broker *broker, const char *cause) {
    bd_fail(&broker->trouble, BD_UNAVAILABLE, "%s", cause);
}

static void on_connect(struct mosquitto *session, void *context, int result) {
    ctl_broker *broker = context;
    const ctl_call *call = broker->call;
    if (result != 0)
        note_trouble(broker, mosquitto_connack_string(result));
    else if (mosquitto_subscribe_multiple(session, NULL, (int)call->argument_count, call->arguments,
                                          (int)broker->qos, 0, NULL) != MOSQ_ERR_SUCCESS)
        mosquitto_disconnect(session);
}

static void on_subscribe(struct mosquitto *session, void *context, int id, int count, const int *granted) {
    (void)id;
    ctl_broker *broker = context;
    for (int i = 0; i < count && (size_t)i < broker->call->argument_count; i++) {
        if (granted[i] < SUBSCRIPTION_REFUSED)
            continue;
        bd_fail(&broker->trouble, BD_FORBIDDEN, "it refuses the topic %s", broker->call->arguments[i]);
        mosquitto_disconnect(session);
        return;
    }
    broker->subscribed = broker->worked = true;
    ctl_warn("subscribed at %s:%d", broker->host, (int)broker->port);
}

static void on_message(struct mosquitto *session, void *context, const struct mosquitto_message *message) {
    (void)session;
    ctl_broker *broker = context;
    /* A lasting session may still hold the subscriptions of an earlier run. */
    bool wanted = false;
    for (size_t i = 0; !wanted && i < broker->call->argument_count; i++)
        mosquitto_topic_matches_sub(broker->call->arguments[i], message->topic, &wanted);
    if (wanted)
        broker->on_message(broker->context, message);
}

/* The log alone says why TLS failed. */
static void on_log(struct mosquitto *session, void *context, int level, const char *line) {
    (void)session;
    if (level == MOSQ_LOG_ERR)
        note_trouble(context, line);
}

static const char *explain(int result) {
    return result == MOSQ_ERR_ERRNO ? strerror(errno) : mosquitto_strerror(result);
}

static bool check(ctl_broker *broker, int result, const char *subject) {
    return result == MOSQ_ERR_SUCCESS ||
           bd_fail(&broker->call->error, BD_BAD_REQUEST, "%s: %s", subject, explain(result));
}

static bool set_login(ctl_broker *broker) {
    ctl_call *call = broker->call;
    const char *user = ctl_value(call, "user"), *path = ctl_value(call, "password-file");
    if (!user)
        return !path || ctl_misuse(call, "--password-file needs --user");
    if (!path)
        return check(broker, mosquitto_username_pw_set(broker->session, user, getenv("BAYESD_MQTT_PASSWORD")),
                     "--user");
    FILE *file = fopen(path, "re");
    char *line = NULL;
    size_t capacity = 0;
    bool ok = (file && getline(&line, &capacity, file) > 0) ||
              bd_fail(&call->error, BD_BAD_REQUEST, "cannot read %s: %s", path,
                      file && feof(file) ? "it is empty" : strerror(errno));
    if (ok && line) {
        line[strcspn(line, "\r\n")] = '\0';
        ok = check(broker, mosquitto_username_pw_set(broker->session, user, line), "--user");
    }
    free(line);
    if (file)
        fclose(file);
    return ok;
}

static bool set_tls(ctl_broker *broker) {
    ctl_call *call = broker->call;
    const char *authority = ctl_value(call, "ca-file");
    const char *certificate = ctl_value(call, "cert"), *key = ctl_value(call, "cert-key");
    if ((certificate || key) && !(authority && certificate && key))
        return ctl_misuse(call, "--cert, --cert-key and --ca-file go together");
    if (authority)
        return mosquitto_tls_set(broker->session, authority, NULL, certificate, key, NULL) ==
                   MOSQ_ERR_SUCCESS ||
               bd_fail(&call->error, BD_BAD_REQUEST, "cannot read %s%s", authority,
                       key ? ", the --cert or the --cert-key" : "");
    return !ctl_flag(call, "tls") ||
           check(broker, mosquitto_int_option(broker->session, MOSQ_OPT_TLS_USE_OS_CERTS, 1), "--tls");
}

bool ctl_broker_open(ctl_broker *broker) {
    ctl_call *call = broker->call;
    mosquitto_lib_init();
    broker->host = ctl_flag(call, "host") ? ctl_value(call, "host") : "localhost";
    broker->port = ctl_flag(call, "tls") || ctl_flag(call, "ca-file") ? TLS_PORT : PLAIN_PORT;
    broker->qos = 1;
    if (!ctl_integer(call, "port", 1, UINT16_MAX, &broker->port) ||
        !ctl_integer(call, "qos", 0, 2, &broker->qos))
        return false;
    for (size_t i = 0; i < call->argument_count; i++)
        if (!*call->arguments[i] || mosquitto_sub_topic_check(call->arguments[i]) != MOSQ_ERR_SUCCESS)
            return ctl_misuse(call, "\"%s\" is not an MQTT topic filter", call->arguments[i]);
    broker->session = mosquitto_new(ctl_value(call, "id"), !ctl_flag(call, "id"), broker);
    if (!broker->session)
        return bd_fail(&call->error, BD_BAD_REQUEST, "cannot make an MQTT client: %s", strerror(errno));
    mosquitto_connect_callback_set(broker->session, on_connect);
    mosquitto_subscribe_callback_set(broker->session, on_subscribe);
    mosquitto_message_callback_set(broker->session, on_message);
    mosquitto_log_callback_set(broker->session, on_log);
    return set_login(broker) && set_tls(broker);
}

static bool lose(ctl_broker *broker, int result) {
    note_trouble(broker, explain(result));
    const char *cause = broker->trouble.message;
    if (!broker->worked)
        return bd_fail(&broker->call->error, BD_UNAVAILABLE, "cannot use the broker at %s:%d: %s",
                       broker->host, (int)broker->port, cause);
    if (broker->subscribed || strcmp(cause, broker->reported.message) != 0)
        ctl_warn("retrying the broker at %s:%d: %s", broker->host, (int)broker->port, cause);
    broker->reported = broker->trouble;
    broker->linked = broker->subscribed = false;
    broker->retry_s = bd_steady_seconds() + retry_gap_s;
    return true;
}

bool ctl_broker_serve(ctl_broker *broker, int wait_ms) {
    int result = MOSQ_ERR_SUCCESS;
    if (broker->linked) {
        result = mosquitto_loop(broker->session, wait_ms, 1);
    } else if (bd_steady_seconds() >= broker->retry_s) {
        broker->trouble = (bd_error){0};
        broker->linked = true;
        result = mosquitto_connect(broker->session, broker->host, (int)broker->port, KEEPALIVE_S);
    } else {
        poll(NULL, 0, wait_ms);
    }
    return result == MOSQ_ERR_SUCCESS || ctl_stopping() || lose(broker, result);
}

void ctl_broker_close(ctl_broker *broker) {
    if (broker->subscribed)
        mosquitto_disconnect(broker->session);
    mosquitto_destroy(broker->session);
    mosquitto_lib_cleanup();
}
