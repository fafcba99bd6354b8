#include "daemon/parts.h"

#include "base/budget.h"
#include "base/log.h"
#include "daemon/config.h"
#include "daemon/memory.h"
#include "http/http.h"

#include <errno.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/signalfd.h>
#include <unistd.h>

static void host_reply(void *parts, void *handle, bd_text body) {
    bd_control_reply(&((bd_parts *)parts)->control, handle, body);
}

static bool host_publish(void *parts, bd_text topic, bd_text body) {
    return bd_feed_publish(&((bd_parts *)parts)->feed, topic, body);
}

static void host_start_job(void *parts, bd_job *job) {
    bd_workers_submit(((bd_parts *)parts)->workers[job->lane], job);
}

static void host_commit(void *parts, bd_segment *segments) {
    bd_committer_submit(&((bd_parts *)parts)->committer, segments);
}

static const char *host_store_path(void *parts) {
    return bd_store_path(((bd_parts *)parts)->committer.store);
}

static void host_log(void *parts, const char *line) {
    (void)parts;
    bd_log("%s", line);
}

static void host_report(void *parts, bd_writer *stats) {
    bd_put_integer(stats, "feed_overruns", (int64_t)((bd_parts *)parts)->feed.overruns);
}

/* Before any thread starts, so that all inherit the mask. */
static bool open_descriptors(bd_parts *parts, bd_error *error) {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    parts->signals = signalfd(-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC);
    parts->wake = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
    return (parts->signals >= 0 && parts->wake >= 0) ||
           bd_fail(error, BD_UNAVAILABLE, "cannot open a descriptor: %s", strerror(errno));
}

static bool start_engine(bd_parts *parts, bd_error *error) {
    const bd_options *options = parts->options;
    bd_host host = {.context = parts,
                    .reply = host_reply,
                    .publish = host_publish,
                    .start_job = host_start_job,
                    .commit = options->state ? host_commit : NULL,
                    .store_path = host_store_path,
                    .log = host_log,
                    .report = host_report,
                    .workers = options->workers};
    parts->engine = bd_engine_new(&options->limits, &host);
    if (!parts->engine)
        return bd_fail_memory(error);
    size_t memory_share = bd_memory_share();
    bd_ingest_fit_queue(&parts->ingest, memory_share);
    if (options->state &&
        !bd_committer_start(&parts->committer, options->state, parts->engine, parts->wake, error))
        return false;
    bd_budget_limit(memory_share); /* only now, so that a lowered limit drops nothing */
    bd_engine_start(parts->engine, bd_read_now());
    return !options->config || bd_config_apply(options->config, parts->engine, bd_read_now(), error);
}

static bool start_workers(bd_parts *parts, bd_error *error) {
    static const struct {
        const char *name;
        int niceness;
    } lanes[BD_LANES] = {[BD_LANE_QUICK] = {"quick fits", 10}, [BD_LANE_SLOW] = {"slow fits", 15}};
    for (size_t lane = 0; lane < BD_LANES && !error->code; lane++)
        parts->workers[lane] = bd_workers_start(parts->options->workers, lanes[lane].niceness,
                                                lanes[lane].name, parts->wake, error);
    return !error->code;
}

static bool open_sockets(bd_parts *parts, bd_error *error) {
    const bd_options *options = parts->options;
    size_t frame_limit = options->limits.frame_bytes;
    parts->context = zmq_ctx_new();
    if (!parts->context)
        return bd_fail_memory(error);
    parts->guard = bd_guard_start(parts->context, options, error);
    return parts->guard && bd_ingest_open(&parts->ingest, parts->context, frame_limit, error) &&
           bd_feed_open(&parts->feed, parts->context, options->feed_wait_s, error) &&
           bd_socket_open(&parts->control, parts->context, ZMQ_ROUTER, frame_limit, error);
}

static bool start_http(bd_parts *parts, bd_error *error) {
    const bd_options *options = parts->options;
    if (!options->http)
        return true;
    if (zmq_bind(parts->control.zmq, "inproc://control") < 0 ||
        zmq_bind(parts->feed.socket.zmq, "inproc://feed") < 0)
        return bd_fail(error, BD_UNAVAILABLE, "cannot bind inside the process: %s",
                       zmq_strerror(zmq_errno()));
    bd_http_options http = {.address = options->http,
                            .tokens = options->tokens,
                            .insecure = options->insecure,
                            .body_bytes = options->limits.frame_bytes};
    parts->http = bd_http_start(parts->context, &http, error);
    return parts->http;
}

static bool bind_sockets(bd_parts *parts, bd_error *error) {
    const bd_options *options = parts->options;
    bd_guard *guard = parts->guard;
    return bd_guard_bind(guard, parts->feed.socket.zmq, "--feed", options->feed, BD_ROLE_READ, error) &&
           bd_guard_bind(guard, parts->ingest.socket.zmq, "--ingest", options->ingest, BD_ROLE_WRITE,
                         error) &&
           bd_guard_bind(guard, parts->control.zmq, "--control", options->control, BD_ROLE_READ, error);
}

/* The store comes before the ports: a daemon that cannot start must not have taken anybody's readings. */
bool bd_parts_start(bd_parts *parts, const bd_options *options, bd_error *error) {
    *parts = (bd_parts){.options = options};
    bd_memory_prepare();
    return open_descriptors(parts, error) && open_sockets(parts, error) && start_engine(parts, error) &&
           start_workers(parts, error) && start_http(parts, error) && bind_sockets(parts, error);
}

void bd_parts_collect(bd_parts *parts, bd_now now) {
    eventfd_t count;
    eventfd_read(parts->wake, &count);
    for (size_t lane = 0; lane < BD_LANES; lane++)
        for (bd_job *job; parts->workers[lane] && (job = bd_workers_take(parts->workers[lane]));)
            bd_engine_finish_job(parts->engine, job, now);
    bd_committer_collect(&parts->committer, parts->engine, now);
}

void bd_parts_stop(bd_parts *parts) {
    if (parts->engine) {
        bd_engine_stop(parts->engine);
        for (size_t lane = 0; lane < BD_LANES; lane++)
            bd_workers_finish(parts->workers[lane]);
        bd_parts_collect(parts, bd_read_now());
        bd_engine_free(parts->engine);
    }
    if (parts->http)
        bd_http_stop(parts->http);
    for (size_t lane = 0; lane < BD_LANES; lane++)
        bd_workers_free(parts->workers[lane]);
    bd_committer_stop(&parts->committer);
    bd_ingest_close(&parts->ingest);
    bd_feed_close(&parts->feed);
    bd_socket_close(&parts->control);
    bd_guard_stop(parts->guard);
    if (parts->context)
        zmq_ctx_term(parts->context);
    close(parts->signals);
    close(parts->wake);
}
