/* libzmq asks a ZAP handler (ZeroMQ RFC 27) about each CURVE handshake. A socket's ZAP domain names the
 * role that it needs, and the handler's user id names the role that the key has; libzmq then attaches that
 * to every frame from the connection. */
#include "daemon/security.h"

#include "base/clock.h"
#include "base/log.h"
#include "daemon/endpoint.h"
#include "daemon/security_keys.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum {
    ZAP_VERSION,
    ZAP_REQUEST_ID,
    ZAP_DOMAIN,
    ZAP_ADDRESS,
    ZAP_IDENTITY,
    ZAP_MECHANISM,
    ZAP_KEY,
    ZAP_FRAMES
};

static const double refusal_log_gap_s = 1;

struct bd_guard {
    const bd_options *options;
    bd_keyring ring;
    void *handler; /* the REP socket; NULL without keys */
    int stop_event;
    pthread_t thread;
    bool running;
    double quiet_until_s;
};

typedef struct {
    char bytes[ZAP_FRAMES][BD_MAX_NAME];
    bd_text frames[ZAP_FRAMES];
} zap_request;

static bool receive_request(void *handler, zap_request *request) {
    int more = 1;
    for (size_t i = 0; more; i++) {
        bool kept = i < ZAP_FRAMES;
        int size = zmq_recv(handler, kept ? request->bytes[i] : NULL, kept ? BD_MAX_NAME : 0, ZMQ_DONTWAIT);
        size_t more_size = sizeof more;
        if (size < 0 || zmq_getsockopt(handler, ZMQ_RCVMORE, &more, &more_size) != 0)
            return false;
        if (kept)
            request->frames[i] =
                (bd_text){request->bytes[i], (size_t)(size < BD_MAX_NAME ? size : BD_MAX_NAME)};
    }
    return true;
}

/* The client, or NULL where it is refused. */
static const bd_client_key *admit(bd_guard *guard, const bd_text *frames) {
    bd_role needed = BD_ROLE_ADMIN;
    if (!bd_text_is(frames[ZAP_MECHANISM], "CURVE") || frames[ZAP_KEY].size != BD_KEY_BYTES ||
        !bd_role_parse(frames[ZAP_DOMAIN], &needed))
        return NULL;
    bd_key key;
    zmq_z85_encode(key.z85, (const uint8_t *)frames[ZAP_KEY].data, BD_KEY_BYTES);
    const bd_client_key *client = bd_keyring_find(&guard->ring, &key);
    if (client && client->role >= needed)
        return client;
    if (bd_steady_seconds() >= guard->quiet_until_s) {
        guard->quiet_until_s = bd_steady_seconds() + refusal_log_gap_s;
        bd_log("refused the key %s from %.*s: it is not in --clients with the role %s or above", key.z85,
               BD_TEXT_ARGS(frames[ZAP_ADDRESS]), bd_role_name(needed));
    }
    return NULL;
}

static void answer_request(bd_guard *guard) {
    zap_request request = {0};
    if (!receive_request(guard->handler, &request))
        return;
    const bd_client_key *client = admit(guard, request.frames);
    const bd_text reply[] = {bd_text_of("1.0"),
                             request.frames[ZAP_REQUEST_ID],
                             bd_text_of(client ? "200" : "400"),
                             bd_text_of(client ? "OK" : "key not allowed"),
                             bd_text_of(client ? bd_role_name(client->role) : ""),
                             bd_text_of("")};
    size_t count = sizeof reply / sizeof *reply;
    for (size_t i = 0; i < count; i++)
        zmq_send(guard->handler, reply[i].data, reply[i].size, i + 1 < count ? ZMQ_SNDMORE : 0);
}

static void *serve_handshakes(void *context) {
    bd_guard *guard = context;
    zmq_pollitem_t items[] = {{.socket = guard->handler, .events = ZMQ_POLLIN},
                              {.fd = guard->stop_event, .events = ZMQ_POLLIN}};
    while ((zmq_poll(items, 2, -1) >= 0 || errno == EINTR) && !items[1].revents)
        if (items[0].revents)
            answer_request(guard);
    return NULL;
}

static bool start_handler(bd_guard *guard, void *zmq_context, bd_error *error) {
    int linger_ms = 0;
    guard->stop_event = eventfd(0, EFD_CLOEXEC);
    guard->handler = zmq_socket(zmq_context, ZMQ_REP);
    if (guard->stop_event < 0 || !guard->handler ||
        zmq_setsockopt(guard->handler, ZMQ_LINGER, &linger_ms, sizeof linger_ms) != 0 ||
        zmq_bind(guard->handler, "inproc://zeromq.zap.01") != 0)
        return bd_fail(error, BD_UNAVAILABLE, "cannot check keys: %s", zmq_strerror(errno));
    int failure = pthread_create(&guard->thread, NULL, serve_handshakes, guard);
    guard->running = failure == 0;
    return guard->running || bd_fail(error, BD_UNAVAILABLE, "cannot check keys: %s", strerror(failure));
}

static bool may_bind(const bd_options *options, const char *flag, const char *endpoint, bd_error *error) {
    return options->key || options->insecure || bd_endpoint_is_local(endpoint) ||
           bd_fail(error, BD_FORBIDDEN,
                   "%s %s is open to other machines; give --key and --clients, or --insecure", flag,
                   endpoint);
}

bool bd_guard_check(const bd_options *options, bd_error *error) {
    bd_keyring ring = {0};
    bool ok = may_bind(options, "--ingest", options->ingest, error) &&
              may_bind(options, "--feed", options->feed, error) &&
              may_bind(options, "--control", options->control, error) &&
              (!options->key || bd_keyring_read(&ring, options->key, options->clients, error));
    bd_keyring_free(&ring);
    return ok;
}

bd_guard *bd_guard_start(void *zmq_context, const bd_options *options, bd_error *error) {
    bd_guard *guard = malloc(sizeof *guard);
    if (!guard) {
        bd_fail_memory(error);
        return NULL;
    }
    *guard = (bd_guard){.options = options, .stop_event = -1};
    if (!options->key || (bd_keyring_read(&guard->ring, options->key, options->clients, error) &&
                          start_handler(guard, zmq_context, error)))
        return guard;
    bd_guard_stop(guard);
    return NULL;
}

static bool require_key(const bd_guard *guard, void *socket, bd_role needed, bd_error *error) {
    int yes = 1;
    const char *domain = bd_role_name(needed);
    return (zmq_setsockopt(socket, ZMQ_CURVE_SERVER, &yes, sizeof yes) == 0 &&
            zmq_setsockopt(socket, ZMQ_CURVE_SECRETKEY, guard->ring.secret.z85,
                           sizeof guard->ring.secret.z85) == 0 &&
            zmq_setsockopt(socket, ZMQ_ZAP_DOMAIN, domain, strlen(domain)) == 0) ||
           bd_fail(error, BD_UNAVAILABLE, "cannot use --key: %s", zmq_strerror(errno));
}

bool bd_guard_bind(bd_guard *guard, void *socket, const char *flag, const char *endpoint, bd_role needed,
                   bd_error *error) {
    if (!may_bind(guard->options, flag, endpoint, error) ||
        (guard->handler && !require_key(guard, socket, needed, error)))
        return false;
    bd_error cause = {0};
    if (!bd_endpoint_bind(socket, endpoint, &cause))
        return bd_fail(error, cause.code, "cannot bind %s %s: %s", flag, endpoint, cause.message);
    if (!guard->handler && !bd_endpoint_is_local(endpoint))
        bd_log("warning: whoever can reach %s %s is let in", flag, endpoint);
    return true;
}

bd_role bd_guard_role(const bd_guard *guard, zmq_msg_t *frame) {
    /* The handler's user id takes precedence over a property of that name from the peer. */
    const char *user = guard->handler ? zmq_msg_gets(frame, "User-Id") : NULL;
    if (!user)
        return BD_ROLE_ADMIN;
    bd_role role = BD_ROLE_READ;
    return bd_role_parse(bd_text_of(user), &role) ? role : BD_ROLE_READ;
}

void bd_guard_stop(bd_guard *guard) {
    if (!guard)
        return;
    if (guard->running) {
        eventfd_write(guard->stop_event, 1);
        pthread_join(guard->thread, NULL);
    }
    if (guard->handler)
        zmq_close(guard->handler);
    if (guard->stop_event >= 0)
        close(guard->stop_event);
    bd_keyring_free(&guard->ring);
    free(guard);
}
