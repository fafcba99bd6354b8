/* Retries, against a stand-in daemon that answers as the test tells it to. */
#include "bayesd/client.h"

#include "support/daemon.h"

#include <zmq.h>

TestSuite(retry, .timeout = 300);

static void *stand_in(const test_daemon *d) {
    void *socket = test_socket(ZMQ_REP, NULL);
    cr_assert_eq(zmq_bind(socket, d->control), 0);
    return socket;
}

Test(retry, storage_brings_the_same_batch_again) {
    test_daemon *d = daemon_new(NULL);
    void *daemon = stand_in(d);
    process *push = daemon_ctl_start(d, ARGS("push", "a", "1", "2", "--timeout", "60"));
    json_t *first = receive_json(daemon);
    send_json(daemon, "{'ok': false, 'code': 'storage', 'error': 'the disk is full', 'applied': true}");
    cr_assert(json_equal(receive_json(daemon), first));
    send_json(daemon, "{'ok': true, 'accepted': 2, 'missing': 0, 'rejected': 0, 'duplicate': true}");
    json_t *last = receive_json(daemon);
    cr_assert_str_eq(string_at(last, "op"), "retire");
    cr_assert_str_eq(string_at(last, "producer"), string_at(first, "producer"));
    send_json(daemon, "{'ok': true}");
    run_result result = process_wait(push);
    cr_assert_eq(result.status, 0);
    cr_assert_str_eq(result.out, "2 accepted, 0 missing, 0 rejected\n");
}

Test(retry, time_between_calls_is_not_held_against_the_daemon) {
    test_daemon *d = daemon_new(NULL);
    bayesd_client *client =
        bayesd_open(&(bayesd_options){.control = d->control, .timeout_s = PATIENCE_S}, NULL);
    cr_assert(bayesd_add(client, &(bayesd_reading){.name = "a"}) && bayesd_pump(client));
    void *daemon = stand_in(d);
    zmq_pollitem_t request = {.socket = daemon, .events = ZMQ_POLLIN};
    bayesd_set_timeout(client, 3);
    cr_assert_eq(zmq_poll(&request, 1, 3100), 0, "nothing leaves between calls");
    cr_assert(bayesd_pump(client), "%s", bayesd_last_error(client)->message);
    cr_assert_str_eq(string_at(receive_json(daemon), "op"), "observe");
    bayesd_abandon(client);
}

Test(retry, a_plain_request_is_never_sent_twice) {
    test_daemon *d = daemon_new(NULL);
    void *daemon = stand_in(d);
    process *reset = daemon_ctl_start(d, ARGS("reset", "a", "--timeout", "60"));
    receive_json(daemon);
    zmq_close(daemon);
    run_result result = process_wait(reset);
    cr_assert_eq(result.status, 1);
    cr_assert_not_null(strstr(result.err, "went away before it answered"), "%s", result.err);
}

Test(retry, a_daemons_text_cannot_steer_the_terminal) {
    test_daemon *d = daemon_new(NULL);
    void *daemon = stand_in(d);
    process *get = daemon_ctl_start(d, ARGS("get", "a", "--timeout", "60"));
    receive_json(daemon);
    send_json(daemon, "{'ok': true, 'name': 'a\\u001b[2J', 'message': 'b\\u009b', 'unit': '\\r', 'mean': 1}");
    run_result result = process_wait(get);
    cr_assert_not_null(strstr(result.out, "a?[2J"));
    cr_assert_null(strpbrk(result.out, "\x1b\x9b\r"));
}
