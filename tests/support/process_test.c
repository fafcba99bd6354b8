#include "support/daemon.h"

#include <signal.h>
#include <zmq.h>

TestSuite(process, .timeout = 120);

Test(process, captures_both_streams_and_the_status) {
    run_result result = run_program("in\n", ARGS("sh", "-c", "cat; echo err >&2; exit 3"));
    cr_assert_eq(result.status, 3);
    cr_assert_str_eq(result.out, "in\n");
    cr_assert_str_eq(result.err, "err\n");
}

Test(process, follows_a_running_program) {
    process *child = process_start(ARGS("cat", scratch_file("first", "one\n"), "-"));
    process_write(child, "two\n");
    WAIT_UNTIL(strcmp(process_output(child), "one\ntwo\n") == 0);
    cr_assert_eq(process_stop(child, SIGKILL).status, 128 + SIGKILL);
}

Test(process, a_reserved_port_can_be_served) {
    const char *endpoint = text_of("tcp://127.0.0.1:%d", reserve_port());
    void *server = test_socket(ZMQ_PULL, NULL);
    cr_assert_eq(zmq_bind(server, endpoint), 0);
    send_json(test_socket(ZMQ_PUSH, endpoint), "{'a': [1, {'b': '%s'}]}", "it's");
    cr_assert_str_eq(string_at(receive_json(server), "a.1.b"), "it's");
}
