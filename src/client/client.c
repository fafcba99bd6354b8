/* A client's life. */
#include "client/state.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <sys/random.h>

static const double default_first_contact_s = 3, default_timeout_s = 60, retire_timeout_s = 2;

static const char *setting(const char *given, const char *variable, const char *fallback) {
    const char *value = given ? given : getenv(variable);
    return value && *value ? value : fallback;
}

static bool load_keys(bd_dialer *dialer, const bayesd_options *options) {
    const char *key = setting(options->key, "BAYESD_KEY", NULL);
    const char *server_key = setting(options->server_key, "BAYESD_SERVER_KEY", NULL);
    if (!key && !server_key)
        return true;
    if (!key || !server_key)
        return bd_dialer_fail(dialer, BD_BAD_REQUEST,
                              "a key and a server key go together, and the %s is missing",
                              key ? "server key" : "key");
    bd_error error = {0};
    if (!bd_key_read_secret(key, &dialer->secret_key, &error) ||
        !bd_key_read_public(server_key, &dialer->server_key, &error))
        return bd_dialer_report(dialer, &error);
    return zmq_curve_public(dialer->public_key.z85, dialer->secret_key.z85) == 0 ||
           bd_dialer_fail(dialer, BD_UNSUPPORTED, "cannot use the key: %s", zmq_strerror(errno));
}

static bd_link link_to(bayesd_client *client, int type, const char *endpoint) {
    return (bd_link){.dialer = &client->dialer, .type = type, .endpoint = strdup(endpoint)};
}

static bool set_up(bayesd_client *client, const bayesd_options *options) {
    bd_dialer *dialer = &client->dialer;
    dialer->first_contact_s = options->timeout_s > 0 ? options->timeout_s : default_first_contact_s;
    dialer->timeout_s = options->timeout_s > 0 ? options->timeout_s : default_timeout_s;
    client->unacknowledged = options->unacknowledged;
    client->small_frames = options->unacknowledged;
    client->on_rejection = options->on_rejection;
    client->context = options->context;
    zmq_msg_init(&client->control.reply);
    zmq_msg_init(&client->topic);
    zmq_msg_init(&client->body);
    client->control.link =
        link_to(client, ZMQ_REQ, setting(options->control, "BAYESD_CONTROL", "tcp://127.0.0.1:7752"));
    client->ingest =
        link_to(client, ZMQ_PUSH, setting(options->ingest, "BAYESD_INGEST", "tcp://127.0.0.1:7750"));
    client->feed = link_to(client, ZMQ_SUB, setting(options->feed, "BAYESD_FEED", "tcp://127.0.0.1:7751"));

    uint64_t nonce[2];
    dialer->context = zmq_ctx_new();
    if (!dialer->context || !client->control.link.endpoint || !client->ingest.endpoint ||
        !client->feed.endpoint || getentropy(nonce, sizeof nonce) != 0)
        return bd_dialer_fail(dialer, BD_LIMIT, "cannot make a client: %s", zmq_strerror(errno));
    snprintf(client->producer, sizeof client->producer, "client-%016" PRIx64 "%016" PRIx64, nonce[0],
             nonce[1]);
    return load_keys(dialer, options);
}

static void release(bayesd_client *client) {
    bd_exchange_free(&client->control);
    bd_link_close(&client->ingest);
    bd_link_close(&client->feed);
    zmq_msg_close(&client->topic);
    zmq_msg_close(&client->body);
    while (client->dialer.context && zmq_ctx_term(client->dialer.context) != 0 && errno == EINTR)
        continue;
    free(client->control.link.endpoint);
    free(client->ingest.endpoint);
    free(client->feed.endpoint);
    bd_buffer_free(&client->open.rows);
    bd_buffer_free(&client->open.notes);
    bd_buffer_free(&client->in_flight.rows);
    bd_buffer_free(&client->in_flight.notes);
    explicit_bzero(client, sizeof *client);
    free(client);
}

bayesd_client *bayesd_open(const bayesd_options *options, bayesd_error *error) {
    bayesd_client *client = calloc(1, sizeof *client);
    if (client && set_up(client, options ? options : &(bayesd_options){0}))
        return client;
    if (error)
        *error = client ? client->dialer.error : (bayesd_error){"limit", "out of memory"};
    if (client)
        release(client);
    return NULL;
}

/* A courtesy: the daemon also forgets a producer that stays idle. */
static void retire(bayesd_client *client) {
    client->dialer.timeout_s = fmin(client->dialer.timeout_s, retire_timeout_s);
    bayesd_ask(client, "retire", NULL,
               (bayesd_field[]){{BAYESD_TEXT, "producer", .text = client->producer}, {0}}, NULL);
}

bool bayesd_close(bayesd_client *client, bayesd_error *error) {
    if (!client)
        return true;
    bool ok = bayesd_flush(client);
    if (!ok && error)
        *error = client->dialer.error;
    /* A stray copy of a batch would count again once its producer is forgotten. */
    if (ok && client->seq > 0 && !client->control.strayed)
        retire(client);
    release(client);
    return ok;
}

void bayesd_abandon(bayesd_client *client) {
    if (!client)
        return;
    if (client->ingest.socket)
        zmq_setsockopt(client->ingest.socket, ZMQ_LINGER, &(int){0}, sizeof(int));
    release(client);
}

void bayesd_set_timeout(bayesd_client *client, double timeout_s) {
    client->dialer.timeout_s = timeout_s;
}

const bayesd_error *bayesd_last_error(const bayesd_client *client) {
    return &client->dialer.error;
}
