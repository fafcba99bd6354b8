/* The bridge between a real mosquitto and a real daemon. */
#include "bayesctl/ctl.h"

#include <signal.h>

TestSuite(mqtt, .timeout = 300);

typedef struct {
    const char *port, *config;
    const char *const *login; /* for mosquitto_pub */
    process *process;
} broker;

static void launch(broker *b) {
    b->process = process_start(ARGS("/usr/sbin/mosquitto", "-c", b->config));
    WAIT_UNTIL(strstr(process_errors(b->process), " running"));
}

/* `user root` keeps a broker that root started able to read the test's private folder. */
static broker start_broker(const char *settings) {
    broker b = {.port = text_of("%d", reserve_port())};
    b.config =
        scratch_file("mosquitto.conf", text_of("user root\npersistence true\npersistence_location %s/\n"
                                               "listener %s 127.0.0.1\n%s\n",
                                               scratch_path(""), b.port, settings));
    launch(&b);
    return b;
}

static void publish(const broker *b, const char *topic, const char *payload, bool retained) {
    const char *const *words = ARGS("mosquitto_pub", "-h", "127.0.0.1", "-p", b->port, "-q", "2", "-t", topic,
                                    "-m", payload, retained ? "-r" : "--nodelay");
    succeeded(run_program(NULL, join_words(words, b->login)));
}

static const char *const *bridge_words(const broker *b, const char *const *words) {
    return join_words(PATIENTLY("mqtt", "--host", "127.0.0.1", "--port", b->port), words);
}

static void await_subscriptions(const process *bridge, int count) {
    const char *log = NULL;
    for (size_t seen = 0; count-- > 0; seen = (size_t)(strstr(log + seen, "subscribed") - log) + 1)
        WAIT_UNTIL(strstr((log = process_errors(bridge)) + seen, "subscribed"));
}

static process *start_bridge(test_daemon *d, const broker *b, const char *const *words) {
    process *bridge = daemon_ctl_start(d, bridge_words(b, words));
    await_subscriptions(bridge, 1);
    return bridge;
}

Test(mqtt, bare_numbers_and_json_fields_become_readings) {
    test_daemon *d = daemon_start(NULL);
    broker b = start_broker("allow_anonymous true");
    process *bridge = start_bridge(d, &b,
                                   ARGS("#", "--prefix", "home/", "--sd", "2", "--field", "temperature",
                                        "--field", "ENERGY.Power.1", "--field", "PMS.PM2.5"));
    publish(&b, "tank", " -3.5\r\n", false);
    publish(&b, "tank", "unavailable", false);
    publish(&b, "tank", "3,5", false);
    publish(&b, "tank", "{\"other\": 1}", false);
    publish(&b, "a*", "1", false);
    publish(&b, "door", "ON", false);
    publish(&b, "zigbee2mqtt/hall", "{\"battery\": 97, \"temperature\": 21.4}", false);
    publish(&b, "tele/plug/SENSOR", "{\"ENERGY\": {\"Power\": [1, \"45\"]}, \"PMS\": {\"PM2.5\": 8}}", false);
    WAIT_UNTIL(daemon_stat(d, "accepted") == 5);
    cr_assert_eq(number_at(daemon_get(d, "home/tank"), "mean"), -3.5);
    cr_assert_eq(number_at(daemon_get(d, "home/tank"), "var"), 4);
    cr_assert_eq(number_at(daemon_get(d, "home/door"), "mean"), 1);
    cr_assert_eq(number_at(daemon_get(d, "home/zigbee2mqtt/hall/temperature"), "mean"), 21.4);
    cr_assert_eq(number_at(daemon_get(d, "home/tele/plug/SENSOR/ENERGY.Power.1"), "mean"), 45);
    cr_assert_eq(number_at(daemon_get(d, "home/tele/plug/SENSOR/PMS.PM2.5"), "mean"), 8);
    run_result result = process_stop(bridge, SIGTERM);
    assert_holds(succeeded(result), "5 accepted, 1 missing, 0 rejected, 3 skipped");
    assert_holds(result.err, "skipped a message on tank: \"3,5\"");
    daemon_stop(d);
}

Test(mqtt, a_retained_message_counts_once_through_every_restart) {
    test_daemon *d = daemon_start(NULL);
    broker b = start_broker("allow_anonymous true");
    publish(&b, "s/kept", "7", true);
    process *bridge = start_bridge(d, &b, ARGS("s/+"));
    WAIT_UNTIL(readings_of(d, "s/kept") == 1);

    process_stop(b.process, SIGTERM);
    launch(&b);
    await_subscriptions(bridge, 2);
    publish(&b, "s/kept", "9", true);
    WAIT_UNTIL(number_at(daemon_get(d, "s/kept"), "mean") == 8);

    daemon_kill(d);
    publish(&b, "s/live", "1", false);
    daemon_restart(d);
    WAIT_UNTIL(readings_of(d, "s/live") == 1);
    succeeded(process_stop(bridge, SIGINT));

    start_bridge(d, &b, ARGS("s/+"));
    publish(&b, "s/live", "2", false);
    WAIT_UNTIL(readings_of(d, "s/live") == 2);
    cr_assert_eq(readings_of(d, "s/kept"), 2);
    daemon_stop(d);
}

Test(mqtt, a_lasting_session_brings_what_came_meanwhile) {
    test_daemon *d = daemon_start(NULL);
    broker b = start_broker("allow_anonymous true");
    succeeded(process_stop(start_bridge(d, &b, ARGS("old", "a", "--id", "bridge", "--qos", "2")), SIGTERM));
    publish(&b, "old", "1", false);
    publish(&b, "a", "1", true);
    process *bridge = start_bridge(d, &b, ARGS("a", "--id", "bridge", "--qos", "2"));
    publish(&b, "a", "3", false);
    WAIT_UNTIL(number_at(daemon_ask(d, "{'op': 'get', 'name': 'a'}"), "mean") == 2);
    assert_holds(succeeded(process_stop(bridge, SIGTERM)), "2 accepted");
    daemon_stop(d);
}

Test(mqtt, estimates_are_published_and_never_read_back) {
    test_daemon *d = daemon_start(NULL);
    broker b = start_broker("allow_anonymous true");
    process *bridge = start_bridge(d, &b, ARGS("#", "--publish", "out", "--field", "mean", "--var", "1"));
    publish(&b, "tank", "4", false);
    json_t *summary =
        parse_json(succeeded(run_program(NULL, ARGS("mosquitto_sub", "-h", "127.0.0.1", "-p", b.port, "-t",
                                                    "out/tank", "-C", "1", "-W", "60"))));
    cr_assert_eq(number_at(summary, "mean"), 4);
    publish(&b, "last", "1", false);
    WAIT_UNTIL(readings_of(d, "last") == 1);
    succeeded(process_stop(bridge, SIGTERM));
    cr_assert_eq(daemon_stat(d, "parameters"), 2);
    daemon_stop(d);
}

static const char *make_certificate(const char *name, const char *address) {
    const char *path = scratch_path(text_of("%s.pem", name));
    succeeded(
        run_shell("openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=%s "
                  "-addext subjectAltName=IP:%s -keyout %s.key -out %s",
                  name, address, path, path));
    return path;
}

Test(mqtt, a_password_and_tls_are_used_and_checked) {
    test_daemon *d = daemon_start(NULL);
    const char *own = make_certificate("broker", "127.0.0.1"),
               *other = make_certificate("other", "127.0.0.1");
    const char *users = scratch_path("users"), *password = scratch_file("password", "open sesame\r\n");
    succeeded(run_program(NULL, ARGS("mosquitto_passwd", "-b", "-c", users, "ann", "open sesame")));
    broker b = start_broker(text_of("password_file %s\ncertfile %s\nkeyfile %s.key", users, own, own));
    b.login = ARGS("--cafile", own, "-u", "ann", "-P", "open sesame");

    setenv("BAYESD_MQTT_PASSWORD", "wrong", 1);
    assert_fails(daemon_ctl(d, NULL, bridge_words(&b, ARGS("a", "--ca-file", own, "--user", "ann"))), 1,
                 "not authorised");
    assert_fails(daemon_ctl(d, NULL, bridge_words(&b, ARGS("a", "--ca-file", other))), 1,
                 "certificate verify failed");
    assert_fails(daemon_ctl(d, NULL, bridge_words(&b, ARGS("a", "--tls"))), 1, "certificate verify failed");
    assert_fails(daemon_ctl(d, NULL, bridge_words(&b, ARGS("a"))), 1, "cannot use the broker");

    process *bridge =
        start_bridge(d, &b, ARGS("a", "--ca-file", own, "--user", "ann", "--password-file", password));
    process_stop(b.process, SIGTERM);
    WAIT_UNTIL(strstr(process_errors(bridge), "refused"));
    launch(&b);
    await_subscriptions(bridge, 2);
    publish(&b, "a", "1", false);
    WAIT_UNTIL(readings_of(d, "a") == 1);
    succeeded(process_stop(bridge, SIGTERM));
    daemon_stop(d);
}

Test(mqtt, a_client_certificate_is_presented) {
    test_daemon *d = daemon_start(NULL);
    const char *own = make_certificate("broker", "127.0.0.1"),
               *client = make_certificate("client", "127.0.0.1");
    broker b = start_broker(text_of("allow_anonymous true\nrequire_certificate true\ncafile %s\ncertfile %s\n"
                                    "keyfile %s.key",
                                    client, own, own));
    assert_fails(daemon_ctl(d, NULL, bridge_words(&b, ARGS("a", "--ca-file", own))), 1,
                 "cannot use the broker");
    const char *key = text_of("%s.key", client);
    succeeded(process_stop(
        start_bridge(d, &b, ARGS("a", "--ca-file", own, "--cert", client, "--cert-key", key)), SIGTERM));
    daemon_stop(d);
}

Test(mqtt, a_certificate_for_another_host_is_refused) {
    test_daemon *d = daemon_start(NULL);
    const char *certificate = make_certificate("elsewhere", "127.0.0.2");
    broker b =
        start_broker(text_of("allow_anonymous true\ncertfile %s\nkeyfile %s.key", certificate, certificate));
    assert_fails(daemon_ctl(d, NULL, bridge_words(&b, ARGS("a", "--ca-file", certificate))), 1, "host name");
    daemon_stop(d);
}

Test(mqtt, a_broker_that_is_not_there_ends_the_bridge) {
    test_daemon *d = daemon_start(NULL);
    broker b = {.port = text_of("%d", reserve_port())};
    assert_fails(daemon_ctl(d, NULL, bridge_words(&b, ARGS("a"))), 1, "Connection refused");
    assert_fails(daemon_ctl(d, NULL, bridge_words(&b, ARGS("a/#", "--publish", "a"))), 2, "lies under");
    assert_fails(daemon_ctl(d, NULL, bridge_words(&b, ARGS("a/#/b"))), 2, "not an MQTT topic filter");
    assert_fails(daemon_ctl(d, NULL, bridge_words(&b, ARGS("a", "--tls"))), 1, "cannot use the broker");
    daemon_stop(d);
}
