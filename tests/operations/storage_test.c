#include "support/operator.h"

#include <signal.h>
#include <sys/resource.h>

TestSuite(storage, .timeout = 300);

/* A limit on file size, below one page of the store and above the daemon's log, stands in for a full disk. */
static void set_disk_full(const test_daemon *d, bool full) {
    struct rlimit limit;
    cr_assert_eq(prlimit(d->process->pid, RLIMIT_FSIZE, NULL, &limit), 0);
    limit.rlim_cur = full ? 12000 : limit.rlim_max;
    cr_assert_eq(prlimit(d->process->pid, RLIMIT_FSIZE, &limit, NULL), 0);
}

static json_t *observe_numbered(test_daemon *d, int seq) {
    return daemon_ask(
        d, "{'op': 'observe', 'producer': 'p', 'seq': %d, 'readings': {'name': 'a', 'value': %d, 'var': 1}}",
        seq, seq);
}

static bool storage_is(test_daemon *d, const char *state) {
    return strcmp(string_at(daemon_ok(d, "{'op': 'stats'}"), "storage"), state) == 0;
}

static test_daemon *start_and_fill_disk(void) {
    test_daemon *d = daemon_start(NULL);
    observe_numbered(d, 1);
    set_disk_full(d, true);
    json_t *refusal = observe_numbered(d, 2);
    expect_code(refusal, "storage");
    cr_assert(json_is_true(value_at(refusal, "applied")));
    return d;
}

Test(storage, a_full_disk_refuses_changes_serves_estimates_and_recovers) {
    test_daemon *d = start_and_fill_disk();
    expect_code(observe_numbered(d, 2), "storage");
    expect_code(observe_value(d, "b", 1), "storage");
    expect_code(daemon_ask(d, "{'op': 'define', 'name': 'c', 'spec': {'model': 'gev'}}"), "storage");
    expect_code(daemon_ask(d, "{'op': 'delete', 'name': 'a'}"), "storage");
    cr_assert(storage_is(d, "failing"));
    cr_assert_eq(number_at(daemon_get(d, "a"), "mean"), 1.5);
    WAIT_UNTIL(strstr(daemon_log(d), "bayesd.db: disk"));
    daemon_push(d, "{'name': 'a', 'value': 9, 'var': 1}");
    WAIT_UNTIL(number_at(daemon_get(d, "a"), "n") == 3);

    set_disk_full(d, false);
    WAIT_UNTIL(storage_is(d, "ok"));
    cr_assert_eq(value_at(observe_numbered(d, 2), "duplicate"), json_true());
    cr_assert_eq(number_at(observe_numbered(d, 3), "accepted"), 1);
    daemon_kill(d);
    daemon_restart(d);
    cr_assert_eq(number_at(daemon_get(d, "a"), "n"), 4);
    cr_assert_eq(daemon_stat(d, "parameters"), 1);
    daemon_stop(d);
}

Test(storage, a_stop_on_a_full_disk_fails_and_a_retry_counts_once) {
    test_daemon *d = start_and_fill_disk();
    cr_assert_eq(process_stop(d->process, SIGTERM).status, 1);
    daemon_restart(d);
    cr_assert_eq(number_at(daemon_get(d, "a"), "n"), 1);
    cr_assert_eq(number_at(observe_numbered(d, 2), "accepted"), 1);
    cr_assert_eq(number_at(daemon_get(d, "a"), "mean"), 1.5);
    daemon_stop(d);
}

Test(storage, a_second_daemon_on_the_folder_is_refused) {
    test_daemon *first = daemon_start(NULL), *second = daemon_new(NULL);
    second->state = first->state;
    expect_no_start(second, "in use by another bayesd");
    cr_assert_eq(number_at(observe_value(first, "a", 1), "accepted"), 1);
    cr_assert_str_eq(run_shell("find %s -perm /077", first->state).out, "");
    daemon_stop(first);
}

Test(storage, a_newer_or_damaged_store_is_refused_untouched) {
    static const char *const cases[][2] = {
        {"printf '\\2' | dd of=bayesd.db bs=1 seek=63 conv=notrunc", "needs a newer bayesd"},
        {"LC_ALL=C sed -i s/boiler/broilr/ bayesd.db", "damaged"},
        {"truncate -s 20000 bayesd.db", "damaged"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        test_daemon *d = daemon_start(NULL);
        observe_value(d, "boiler", 1);
        daemon_stop(d);
        run_result before = run_shell("cd %s && %s && md5sum *", d->state, cases[i][0]);
        cr_assert_eq(before.status, 0);
        expect_no_start(d, cases[i][1]);
        cr_assert_str_eq(run_shell("cd %s && md5sum *", d->state).out, before.out);
    }
}

static test_daemon *restore(const char *backup) {
    test_daemon *d = daemon_new(NULL);
    cr_assert_eq(run_shell("install -D -m 600 %s %s/bayesd.db", backup, d->state).status, 0);
    daemon_launch(d);
    return d;
}

Test(storage, a_backup_holds_what_was_accepted_and_restores) {
    test_daemon *d = daemon_start(NULL);
    observe_numbered(d, 1);
    daemon_push(d, "{'name': 'a', 'value': 3, 'var': 1}");
    WAIT_UNTIL(daemon_stat(d, "accepted") == 2);
    const char *live = scratch_path("live.db"), *stopped = scratch_path("stopped.db");
    run_result backup = daemon_ctl(d, NULL, ARGS("backup", live, "--json"));
    cr_assert_eq(backup.status, 0, "%s", backup.err);
    cr_assert_str_eq(string_at(parse_json(backup.out), "backup"), live);
    cr_assert_str_eq(run_shell("stat -c %%a %s*", live).out, "600\n");
    expect_mention(daemon_ctl(d, NULL, ARGS("backup", live)).err, "exists already");
    observe_numbered(d, 5);
    daemon_kill(d);
    cr_assert_eq(daemon_ctl(d, NULL, ARGS("backup", stopped, "--state", d->state)).status, 0);

    d = restore(live);
    cr_assert_eq(number_at(daemon_get(d, "a"), "mean"), 2);
    cr_assert_eq(value_at(observe_numbered(d, 1), "duplicate"), json_true());
    daemon_stop(d);
    d = restore(stopped);
    cr_assert_float_eq(number_at(daemon_get(d, "a"), "mean"), 3, 1e-12);
    daemon_stop(d);
}

Test(storage, a_backup_under_load_is_one_cut) {
    test_daemon *d = daemon_start(NULL);
    process *backup = daemon_ctl_start(d, ARGS("backup", scratch_path("busy.db")));
    int seq = 0;
    do
        observe_numbered(d, ++seq);
    while (process_running(backup));
    cr_assert_eq(process_wait(backup).status, 0);
    daemon_stop(d);

    d = restore(scratch_path("busy.db"));
    for (int again = 1; again <= seq; again++)
        observe_numbered(d, again);
    cr_assert_eq(number_at(daemon_get(d, "a"), "n"), seq);
    daemon_stop(d);
}

Test(storage, a_backup_of_nothing_says_why) {
    test_daemon *d = daemon_start(ARGS("--ephemeral"));
    const char *file = scratch_path("copy.db");
    expect_mention(daemon_ctl(d, NULL, ARGS("backup", file)).err, "--ephemeral");
    expect_mention(daemon_ctl(d, NULL, ARGS("backup", file, "--state", scratch_path(""))).err,
                   "No such file");
    cr_assert_neq(run_shell("ls %s*", file).status, 0);
    daemon_stop(d);
}
