/* A connection to an MQTT broker that, once it has worked, comes back by itself. */
#ifndef BAYESCTL_MQTT_BROKER_H
#define BAYESCTL_MQTT_BROKER_H

#include "bayesctl/command.h"

#include <mosquitto.h>

extern const ctl_option ctl_broker_options[];

/* Set the first three, whose call's arguments are the topic filters; release with ctl_broker_close(). */
typedef struct {
    ctl_call *call;
    void (*on_message)(void *context, const struct mosquitto_message *message);
    void *context;

    struct mosquitto *session;
    const char *host;
    int64_t port, qos;
    bool linked;             /* there is a socket */
    bool subscribed, worked; /* on this connection; on any */
    double retry_s;          /* steady */
    bd_error trouble;        /* the first cause of this connection's end */
    bd_error reported;       /* the last that the user was told of */
} ctl_broker;

bool ctl_broker_open(ctl_broker *broker);

/* Connects or serves the connection, waiting at most about so long. False where it has never worked. */
bool ctl_broker_serve(ctl_broker *broker, int wait_ms);

void ctl_broker_close(ctl_broker *broker);

#endif
