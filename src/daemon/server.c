#include "daemon/server.h"

#include "base/log.h"
#include "daemon/config.h"
#include "daemon/parts.h"

#include <math.h>
#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

/* After a signal, what has arrived counts as drained once the daemon has been idle for so long in all.
 * Against a sender that never leaves it idle, there is a limit. Waits for subscribers have a limit of their
 * own and do not count towards that one, so that a slow subscriber costs updates and never readings. */
#define DRAINED_IDLE_S 0.15
#define DRAIN_LIMIT_S 10.0
#define PATIENCE_S 10.0

#define LONGEST_WAIT_S 0.99

typedef struct {
    bd_parts parts;
    enum { SERVING, DRAINING, SETTLING } phase;
    double idle_s;                      /* while draining */
    double drain_end_s, patience_end_s; /* steady */
} server;

static void reload(server *self, bd_now now) {
    const char *config = self->parts.options->config;
    bd_error error = {0};
    if (!config)
        bd_log("SIGHUP: there is no --config to reload");
    else if (bd_config_apply(config, self->parts.engine, now, &error))
        bd_log("reloaded %s", config);
    else
        bd_log("reload failed, so the old specs stay: %s", error.message);
}

static void take_signal(server *self, bd_now now) {
    struct signalfd_siginfo signal;
    if (read(self->parts.signals, &signal, sizeof signal) != sizeof signal)
        return;
    if (signal.ssi_signo == SIGHUP) {
        reload(self, now);
    } else if (self->phase == SERVING) {
        bd_log("stopping: draining what has arrived");
        self->phase = DRAINING;
        self->drain_end_s = now.steady_s + DRAIN_LIMIT_S;
        self->patience_end_s = now.steady_s + PATIENCE_S;
    } else {
        self->drain_end_s = self->patience_end_s = now.steady_s;
    }
}

static bool wants_frames(const server *self) {
    return self->phase != SETTLING && bd_engine_takes_frames(self->parts.engine);
}

static bool wants_requests(const server *self) {
    return self->phase != SETTLING && bd_engine_takes_requests(self->parts.engine);
}

/* Returns the steady time when the next turn is due, if nothing arrives before. */
static double take_turn(server *self, bd_now now) {
    bd_parts *parts = &self->parts;
    if (wants_frames(self))
        bd_feed_gather(&parts->feed, parts->engine, bd_ingest_read(&parts->ingest, parts->engine, now), now);
    bd_feed_send(&parts->feed);
    if (wants_requests(self))
        bd_control_read(&parts->control, parts->guard, parts->engine, now);
    double next_s = bd_engine_work(parts->engine, now);
    next_s = fmin(next_s, bd_committer_retry(&parts->committer, now));
    next_s = fmin(next_s, bd_feed_work(&parts->feed, parts->engine, now));
    bool unread = (parts->ingest.socket.readable && wants_frames(self)) ||
                  (parts->control.readable && wants_requests(self));
    return unread ? now.steady_s : next_s;
}

static int watched(const bd_socket *socket, bool wanted) {
    return wanted ? socket->descriptor : -1;
}

/* Returns the time when the wait ended. */
static bd_now await_input(server *self, double wait_s) {
    enum { INGEST, CONTROL, FEED, WAKE, SIGNALS, SOURCES };
    bd_parts *parts = &self->parts;
    struct pollfd sources[SOURCES] = {
        [INGEST] = {watched(&parts->ingest.socket, wants_frames(self)), POLLIN, 0},
        [CONTROL] = {watched(&parts->control, wants_requests(self)), POLLIN, 0},
        [FEED] = {parts->feed.socket.descriptor, POLLIN, 0},
        [WAKE] = {parts->wake, POLLIN, 0},
        [SIGNALS] = {parts->signals, POLLIN, 0},
    };
    ppoll(sources, SOURCES, &(struct timespec){.tv_nsec = (long)ceil(1e9 * fmin(wait_s, LONGEST_WAIT_S))},
          NULL);
    bd_now now = bd_read_now();
    parts->ingest.socket.readable |= sources[INGEST].revents != 0;
    parts->control.readable |= sources[CONTROL].revents != 0;
    parts->feed.socket.readable |= sources[FEED].revents != 0;
    /* Subscriptions go first, so that they cover the readings that came after them. */
    if (sources[FEED].revents)
        bd_feed_work(&parts->feed, parts->engine, now);
    if (sources[WAKE].revents)
        bd_parts_collect(parts, now);
    if (sources[SIGNALS].revents)
        take_signal(self, now);
    return now;
}

static void end_drain_if_done(server *self, bd_now now) {
    if (self->idle_s < DRAINED_IDLE_S && now.steady_s < self->drain_end_s)
        return;
    if (self->idle_s < DRAINED_IDLE_S)
        bd_log("stopping although readings may still be arriving");
    self->phase = SETTLING;
    bd_engine_stop(self->parts.engine);
}

/* As await_input(), counting the wait as idle or as a subscriber's. */
static bd_now await_while_draining(server *self, double wait_s) {
    const double longest_s = DRAINED_IDLE_S / 10;
    bool idle = wait_s > 0 && wants_frames(self);
    bool held_up = bd_feed_waits(&self->parts.feed);
    double before_s = bd_steady_seconds();
    bd_now now = await_input(self, fmin(wait_s, longest_s));
    if (idle)
        self->idle_s += fmin(now.steady_s - before_s, longest_s);
    if (held_up && now.steady_s < self->patience_end_s)
        self->drain_end_s += now.steady_s - before_s;
    return now;
}

static void end_patience_if_due(server *self, bd_now now) {
    if (now.steady_s < self->patience_end_s || !bd_feed_waits(&self->parts.feed))
        return;
    bd_log("stopping: no longer waiting for subscribers");
    bd_feed_stop_waiting(&self->parts.feed);
}

static bool serve(server *self, bd_error *error) {
    bd_parts *parts = &self->parts;
    for (bd_now now = bd_read_now();;) {
        end_patience_if_due(self, now);
        double wait_s = fmax(take_turn(self, now) - now.steady_s, 0);
        if (self->phase == SETTLING && bd_engine_settled(parts->engine) && !bd_feed_holds(&parts->feed))
            return true;
        const bd_error *failure = bd_engine_storage_failure(parts->engine);
        if (self->phase == SETTLING && failure && now.steady_s >= self->drain_end_s)
            return bd_fail(error, BD_STORAGE, "the latest changes could not be stored: %s", failure->message);
        if (self->phase != DRAINING) {
            now = await_input(self, wait_s);
            continue;
        }
        now = await_while_draining(self, wait_s);
        end_drain_if_done(self, now);
    }
}

bool bd_serve(const bd_options *options, bd_error *error) {
    server self = {.phase = SERVING, .patience_end_s = INFINITY};
    bool served = bd_parts_start(&self.parts, options, error);
    if (served) {
        bd_log("bayesd %s is ready: ingest %s, feed %s, control %s, http %s, state %s", BAYESD_VERSION,
               options->ingest, options->feed, options->control, options->http ? options->http : "off",
               options->state ? options->state : "not stored");
        served = serve(&self, error);
    }
    bd_parts_stop(&self.parts);
    if (served)
        bd_log("stopped");
    return served;
}
