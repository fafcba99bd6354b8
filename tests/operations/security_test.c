#include "daemon/options.h"
#include "support/operator.h"
#include "wire/keys.h"

#include <sys/stat.h>
#include <zmq.h>

TestSuite(security, .timeout = 300);

static const char *key_file(const char *name, const char *ending) {
    return scratch_path(text_of("%s.%s", name, ending));
}

static void make_keys(void) {
    for (const char *const *name = ARGS("server", "read", "write", "admin", "stranger"); *name; name++)
        cr_assert_eq(run_program(NULL, ARGS(BAYESCTL, "keygen", scratch_path(*name))).status, 0);
    scratch_file("clients", text_of("# who may connect\n\nread %swrite\t%.40s a remark\r\nadmin %s",
                                    file_text(key_file("read", "pub")), file_text(key_file("write", "pub")),
                                    file_text(key_file("admin", "pub"))));
}

/* `client` NULL: no key at all. */
static void *keyed_socket(int type, const char *client, const char *server) {
    void *socket = test_socket(type, NULL);
    if (!client)
        return socket;
    bd_key secret, public, server_key;
    bd_error error = {0};
    cr_assert(bd_key_read_secret(key_file(client, "key"), &secret, &error) &&
                  bd_key_read_public(key_file(client, "pub"), &public, &error) &&
                  bd_key_read_public(key_file(server, "pub"), &server_key, &error),
              "%s", error.message);
    zmq_setsockopt(socket, ZMQ_CURVE_SECRETKEY, secret.z85, sizeof secret.z85);
    zmq_setsockopt(socket, ZMQ_CURVE_PUBLICKEY, public.z85, sizeof public.z85);
    zmq_setsockopt(socket, ZMQ_CURVE_SERVERKEY, server_key.z85, sizeof server_key.z85);
    return socket;
}

static void *connect_as(int type, const char *endpoint, const char *client) {
    void *socket = keyed_socket(type, client, "server");
    cr_assert_eq(zmq_connect(socket, endpoint), 0);
    return socket;
}

static void act_as(test_daemon *d, const char *client) {
    if (d->requests)
        zmq_close(d->requests);
    d->requests = connect_as(ZMQ_REQ, d->control, client);
}

static test_daemon *new_with_keys(void) {
    make_keys();
    return daemon_new(ARGS("--key", key_file("server", "key"), "--clients", scratch_path("clients")));
}

static test_daemon *start_with_keys(void) {
    test_daemon *d = new_with_keys();
    daemon_launch(d);
    act_as(d, "admin");
    daemon_await(d);
    return d;
}

/* How the first handshake ends. */
static bool is_admitted(int type, const char *endpoint, const char *client, const char *server) {
    static int attempts;
    const char *address = text_of("inproc://monitor-%d", attempts++);
    void *socket = keyed_socket(type, client, server);
    cr_assert_eq(zmq_socket_monitor(socket, address, ZMQ_EVENT_HANDSHAKE_SUCCEEDED | ZMQ_EVENT_DISCONNECTED),
                 0);
    void *monitor = test_socket(ZMQ_PAIR, address);
    cr_assert_eq(zmq_connect(socket, endpoint), 0);
    uint16_t event = 0;
    cr_assert_gt(zmq_recv(monitor, &event, sizeof event, 0), 0);
    zmq_socket_monitor(socket, NULL, 0);
    zmq_close(socket);
    zmq_close(monitor);
    return event == ZMQ_EVENT_HANDSHAKE_SUCCEEDED;
}

Test(security, each_socket_admits_only_listed_keys_with_its_role) {
    test_daemon *d = start_with_keys();
    const char *endpoints[] = {d->ingest, d->feed, d->control};
    const int types[] = {ZMQ_PUSH, ZMQ_SUB, ZMQ_DEALER};
    for (size_t i = 0; i < 3; i++) {
        cr_assert_not(is_admitted(types[i], endpoints[i], NULL, NULL));
        cr_assert_not(is_admitted(types[i], endpoints[i], "stranger", "server"));
        cr_assert_not(is_admitted(types[i], endpoints[i], "admin", "stranger"));
        cr_assert_eq(is_admitted(types[i], endpoints[i], "read", "server"), types[i] != ZMQ_PUSH);
        cr_assert(is_admitted(types[i], endpoints[i], "write", "server"));
    }
    expect_mention(daemon_log(d), text_of("refused the key %.40s", file_text(key_file("stranger", "pub"))));
    daemon_stop(d);
}

Test(security, a_role_bounds_the_requests) {
    test_daemon *d = start_with_keys();
    const char *define = "{\"op\": \"define\", \"name\": \"b\", \"spec\": {\"model\": \"gev\"}}";
    const char *const *admin_only =
        ARGS(define, "{\"op\": \"flush\"}", "{\"op\": \"reset\", \"name\": \"a\"}",
             "{\"op\": \"delete\", \"name\": \"a\"}");
    act_as(d, "write");
    observe_value(d, "a", 1);
    d->pusher = connect_as(ZMQ_PUSH, d->ingest, "write");
    daemon_push(d, "{'name': 'a', 'value': 3, 'var': 1}");
    WAIT_UNTIL(daemon_stat(d, "accepted") == 2);
    for (const char *const *role = ARGS("write", "read"); *role; role++) {
        act_as(d, *role);
        for (const char *const *request = admin_only; *request; request++)
            expect_code(daemon_ask(d, "%s", *request), "forbidden");
    }
    expect_code(observe_value(d, "a", 100), "forbidden");
    cr_assert_eq(number_at(daemon_get(d, "a"), "mean"), 2);
    act_as(d, "admin");
    for (const char *const *request = admin_only; *request; request++)
        daemon_ok(d, "%s", *request);
    daemon_stop(d);
}

static run_result push_as(const test_daemon *d, const char *client) {
    return daemon_ctl(
        d, NULL,
        ARGS("push", "a", "1", "--key", key_file(client, "key"), "--server-key", key_file("server", "pub")));
}

Test(security, bayesctl_takes_keys_and_says_why_it_is_refused) {
    test_daemon *d = start_with_keys();
    cr_assert_eq(push_as(d, "write").status, 0);
    const run_result refused[] = {push_as(d, "read"), push_as(d, "stranger"),
                                  daemon_ctl(d, NULL, ARGS("push", "a", "1"))};
    for (size_t i = 0; i < 3; i++) {
        cr_assert_eq(refused[i].status, 1);
        expect_mention(refused[i].err, i == 0 ? "role" : "key");
    }
    cr_assert_eq(number_at(daemon_get(d, "a"), "n"), 1);
    daemon_stop(d);
}

Test(security, keygen_keeps_the_secret_private_and_replaces_nothing) {
    umask(0);
    run_result made = run_program(NULL, ARGS((BAYESCTL), "keygen", scratch_path("k"), "--json"));
    cr_assert_str_eq(text_of("%s\n", string_at(parse_json(made.out), "public_key")),
                     file_text(key_file("k", "pub")));
    cr_assert_str_eq(run_shell("stat -c %%a %s", key_file("k", "key")).out, "600\n");
    const char *secret = file_text(key_file("k", "key"));
    cr_assert_eq(run_program(NULL, ARGS(BAYESCTL, "keygen", scratch_path("k"))).status, 1);
    cr_assert_str_eq(file_text(key_file("k", "key")), secret);
}

Test(security, bad_key_files_stop_the_start) {
    test_daemon *d = new_with_keys();
    const char *key = file_text(key_file("read", "pub"));
    const char *const cases[][2] = {
        {"# nobody\n", "lists no key"},
        {key, "clients:1: a line starts with"},
        {"\nread short\n", "clients:2: the 40 characters"},
        {text_of("read %sadmin %s", key, key), "clients:2: this key is listed twice"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        scratch_file("clients", cases[i][0]);
        expect_no_start(d, cases[i][1]);
    }
    chmod(key_file("server", "key"), 0644);
    expect_no_start(d, "chmod");
    d->flags = ARGS("--key", key_file("server", "pub"), "--clients", scratch_path("clients"));
    expect_no_start(d, "holds a public key");
}

/* --check-config applies the same rule as a start, and binds nothing. */
Test(security, beyond_loopback_needs_keys_or_insecure) {
    make_keys();
    const char *check = text_of("cd %s && %s --ephemeral --check-config --config %s", scratch_path(""),
                                BAYESD, scratch_file("empty.ini", ""));
    for (const char *const *flag =
             ARGS("--ingest 'tcp://*:7000'", "--feed tcp://0.0.0.0:7000", "--control 'tcp://[::]:7000'");
         *flag; flag++) {
        expect_mention(run_shell("%s %s", check, *flag).err, "open to other machines");
        cr_assert_eq(run_shell("%s %s --insecure", check, *flag).status, 0);
        cr_assert_eq(run_shell("%s %s --key server.key --clients clients", check, *flag).status, 0);
    }
    cr_assert_eq(run_shell("%s --feed 'tcp://[::1]:7000' --ingest tcp://127.1.2.3:7000", check).status, 0);
    test_daemon *d = daemon_new(NULL);
    d->feed = text_of("tcp://*:%d", reserve_port());
    expect_no_start(d, "--feed");
}

Test(security, keys_without_tokens_turn_the_default_http_off) {
    char *words[] = {"bayesd", "--ephemeral", "--key=k", "--clients=c", "--tokens=t"};
    for (int count = 4; count <= 5; count++) {
        bd_options options;
        cr_assert(bd_options_parse(&options, count, words, &(bd_error){0}));
        cr_assert_eq(options.http != NULL, count == 5);
        bd_options_free(&options);
    }
}

Test(security, a_port_in_use_names_its_flag) {
    test_daemon *first = daemon_start(ARGS("--ephemeral")), *second = daemon_new(NULL);
    second->feed = text_of("tcp://localhost%s", strrchr(first->feed, ':'));
    expect_no_start(second, text_of("--feed %s: Address already in use", second->feed));
    daemon_stop(first);
}

Test(security, ipc_replaces_only_its_own_stale_socket) {
    umask(0);
    test_daemon *d = daemon_new(NULL), *other = daemon_new(NULL);
    d->control = other->control = text_of("ipc://%s", scratch_path("socket"));
    daemon_launch(d);
    observe_value(d, "a", 1);
    cr_assert_str_eq(run_shell("find %s -perm /007", scratch_path("socket")).out, "");
    expect_no_start(other, "in use");
    daemon_kill(d);
    daemon_restart(d);
    cr_assert_eq(number_at(daemon_get(d, "a"), "n"), 1);
    daemon_stop(d);

    const char *notes = scratch_file("notes", "keep me");
    d->control = text_of("ipc://%s", notes);
    expect_no_start(d, "not a socket");
    cr_assert_str_eq(file_text(notes), "keep me");
}
