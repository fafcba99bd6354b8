/* Times single readings from their push to their update.
 *
 *   bench_latency INGEST FEED TAPE TOPIC READINGS BURST
 *
 * BURST readings go out every 200 microseconds, whether or not earlier ones have come back. */
#include "link.h"

#include "base/clock.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { TICK_NS = 200000, SECOND_NS = 1000000000 };

typedef struct {
    tape tape;
    void *pusher;
    long readings, burst;
    _Atomic double *sent_s;
} schedule;

static void *play(void *argument) {
    const schedule *plan = argument;
    struct timespec tick;
    clock_gettime(CLOCK_MONOTONIC, &tick);
    for (long i = 0; i < plan->readings; i++) {
        if (i % plan->burst == 0) {
            tick.tv_sec += (tick.tv_nsec + TICK_NS) / SECOND_NS;
            tick.tv_nsec = (tick.tv_nsec + TICK_NS) % SECOND_NS;
            clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &tick, NULL);
        }
        plan->sent_s[i] = bd_steady_seconds();
        send_frame(plan->pusher, plan->tape.frames[i % plan->tape.count]);
    }
    return NULL;
}

static int ascending(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

int main(int argc, char **argv) {
    if (argc != 7)
        fail("usage: bench_latency INGEST FEED TAPE TOPIC READINGS BURST");
    schedule plan = {.tape = tape_read(argv[3]),
                     .pusher = connect_socket(ZMQ_PUSH, argv[1]),
                     .readings = strtol(argv[5], NULL, 10),
                     .burst = strtol(argv[6], NULL, 10)};
    if (plan.readings < 1 || plan.burst < 1)
        fail("the counts must be at least 1");
    plan.sent_s = checked(malloc(plan.readings * sizeof *plan.sent_s));
    double *waits_us = checked(malloc(plan.readings * sizeof *waits_us));
    /* In a virtual machine, the first touch of a page can stall this driver for milliseconds. */
    for (long i = 0; i < plan.readings; i++)
        plan.sent_s[i] = waits_us[i] = NAN;
    zmq_pollitem_t subscriber = {.socket = connect_socket(ZMQ_SUB, argv[2]), .events = ZMQ_POLLIN};
    subscribe(subscriber.socket, argv[4]);
    await_subscriptions(plan.pusher, &subscriber, 1);

    pthread_t player;
    if (pthread_create(&player, NULL, play, &plan) != 0)
        fail("cannot start a thread");
    /* Updates keep the order of their readings. */
    for (long i = 0; i < plan.readings; i++) {
        for (int part = 0; part < 2; part++)
            if (zmq_recv(subscriber.socket, NULL, 0, 0) < 0)
                fail("updates were lost");
        waits_us[i] = (bd_steady_seconds() - plan.sent_s[i]) * 1e6;
    }
    qsort(waits_us, plan.readings, sizeof *waits_us, ascending);
    printf("{\"p50_us\": %.1f, \"p99_us\": %.1f}\n", waits_us[plan.readings / 2],
           waits_us[plan.readings * 99 / 100]);
    fflush(stdout);
    _exit(0);
}
