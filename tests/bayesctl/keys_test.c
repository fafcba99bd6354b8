/* The client's side of CURVE: it gets in with the right keys, and says what is wrong with others. */
#include "bayesctl/ctl.h"

TestSuite(keys, .timeout = 300);

static void use_keys(const char *client, const char *server) {
    setenv("BAYESD_KEY", client ? scratch_path(client) : "", 1);
    setenv("BAYESD_SERVER_KEY", server ? scratch_path(server) : "", 1);
}

Test(keys, each_mistake_has_its_own_message) {
    succeeded(
        run_shell("cd %s && for name in server writer reader stranger; do " BAYESCTL " keygen $name; done && "
                  "echo \"write $(cat writer.pub)\" >clients && echo \"read $(cat reader.pub)\" >>clients",
                  scratch_path("")));
    test_daemon *d =
        daemon_new(ARGS("--key", scratch_path("server.key"), "--clients", scratch_path("clients")));
    daemon_launch(d);

    use_keys("writer.key", "server.pub");
    CTL(d, "push", "a", "1");
    CTL(d, "push", "b", "2", "--no-ack");
    use_keys("reader.key", "server.pub");
    assert_holds(CTL(d, "watch", "b", "--count", "1"), "n=1");
    assert_fails(daemon_ctl(d, NULL, PATIENTLY("push", "a", "1")), 1, "needs the role write");
    use_keys("stranger.key", "server.pub");
    assert_fails(daemon_ctl(d, NULL, PATIENTLY("push", "a", "1")), 1, "does not allow the key");
    assert_fails(daemon_ctl(d, NULL, PATIENTLY("watch")), 1, "does not allow the key");
    use_keys("writer.key", "stranger.pub");
    WAIT_UNTIL(strstr(daemon_ctl(d, NULL, ARGS("stats", "--timeout", "1")).err, "and the server key"));
    use_keys(NULL, NULL);
    WAIT_UNTIL(strstr(daemon_ctl(d, NULL, ARGS("stats", "--timeout", "1")).err, "needs a key"));
    use_keys("writer.key", NULL);
    assert_fails(daemon_ctl(d, NULL, ARGS("stats")), 1, "the server key is missing");
    daemon_stop(d);
}
