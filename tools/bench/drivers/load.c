/* Plays a tape into ingest, round and round, and times it until the last update has been read.
 *
 *   bench_load INGEST FEED TAPE BATCH SECONDS FRAMES PRODUCERS SUBSCRIBERS < TOPICS
 *
 * BATCH is the readings in a frame. It sends for SECONDS, and at least FRAMES frames. The topics, one a
 * line, are dealt out to the subscribers; if there are any, every update must come exactly once. */
#include "link.h"

#include "base/clock.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { PATIENCE_MS = 60000, READINGS_BETWEEN_CLOCKS = 256 };

typedef struct {
    tape tape;
    long batch, least_frames;
    double end_s;
    void **pushers;
    long producers;
    atomic_long readings_sent; /* set before the markers go */
} playback;

typedef struct {
    long updates, markers;
} tally;

static void *play(void *argument) {
    playback *job = argument;
    long sent = 0, stride = 1 + READINGS_BETWEEN_CLOCKS / job->batch;
    size_t frame = 0;
    for (long producer = 0; sent < job->least_frames || bd_steady_seconds() < job->end_s;)
        for (long i = 0; i < stride; i++, sent++) {
            send_frame(job->pushers[producer], job->tape.frames[frame]);
            frame = frame + 1 < job->tape.count ? frame + 1 : 0;
            producer = producer + 1 < job->producers ? producer + 1 : 0;
        }
    job->readings_sent = sent * job->batch;
    for (long producer = 0; producer < job->producers; producer++)
        send_marker(job->pushers[producer], "done");
    return NULL;
}

/* A body is a small map of equally long columns, so the header after the first key holds the count. */
static long bulk_updates(const unsigned char *body) {
    const unsigned char *array = body + 2 + (body[1] & 0x1f);
    if (array[0] < 0xdc)
        return array[0] & 0x0f;
    return array[0] == 0xdc ? array[1] << 8 | array[2] : array[2] << 16 | array[3] << 8 | array[4];
}

static void drain(void *subscriber, tally *seen) {
    zmq_msg_t topic, body;
    zmq_msg_init(&topic);
    zmq_msg_init(&body);
    while (zmq_msg_recv(&topic, subscriber, ZMQ_DONTWAIT) >= 0 && zmq_msg_recv(&body, subscriber, 0) >= 0) {
        bd_text name = {zmq_msg_data(&topic), zmq_msg_size(&topic)};
        if (name.data[0] == 'b')
            seen->updates += bulk_updates(zmq_msg_data(&body));
        else if (bd_text_is(name, DONE_TOPIC))
            seen->markers++;
        else
            seen->updates++;
    }
    zmq_msg_close(&topic);
    zmq_msg_close(&body);
}

static void receive_all(zmq_pollitem_t *subscribers, int count, playback *job, bool listening) {
    tally seen = {0};
    while (seen.markers < job->producers || (listening && seen.updates < job->readings_sent)) {
        double sending_s = job->end_s - bd_steady_seconds();
        if (zmq_poll(subscribers, count, PATIENCE_MS + (sending_s > 0 ? (long)sending_s * 1000 : 0)) <= 0)
            fail("updates were lost");
        for (int i = 0; i < count; i++)
            if (subscribers[i].revents)
                drain(subscribers[i].socket, &seen);
    }
}

/* Returns whether there were any. */
static bool deal_topics(zmq_pollitem_t *subscribers, int count) {
    char topic[512];
    int dealt = 0;
    while (scanf("%511s", topic) == 1)
        subscribe(subscribers[dealt++ % count].socket, topic);
    return dealt > 0;
}

int main(int argc, char **argv) {
    if (argc != 9)
        fail("usage: bench_load INGEST FEED TAPE BATCH SECONDS FRAMES PRODUCERS SUBSCRIBERS < TOPICS");
    playback job = {.tape = tape_read(argv[3]),
                    .batch = strtol(argv[4], NULL, 10),
                    .least_frames = strtol(argv[6], NULL, 10),
                    .producers = strtol(argv[7], NULL, 10)};
    int count = (int)strtol(argv[8], NULL, 10);
    if (job.batch < 1 || job.producers < 1 || count < 1)
        fail("the counts must be at least 1");

    job.pushers = checked(calloc(job.producers, sizeof *job.pushers));
    for (long i = 0; i < job.producers; i++) {
        job.pushers[i] = connect_socket(ZMQ_PUSH, argv[1]);
        /* What is queued when the time is up still has to be waited for. */
        long frames = 200000 / job.batch / job.producers + 2;
        set_option(job.pushers[i], ZMQ_SNDHWM, frames < 1000 ? (int)frames : 1000);
    }
    zmq_pollitem_t *subscribers = checked(calloc(count, sizeof *subscribers));
    for (int i = 0; i < count; i++)
        subscribers[i] = (zmq_pollitem_t){.socket = connect_socket(ZMQ_SUB, argv[2]), .events = ZMQ_POLLIN};
    bool listening = deal_topics(subscribers, count);
    subscribe(subscribers[0].socket, DONE_TOPIC);
    await_subscriptions(job.pushers[0], subscribers, count);

    double start_s = bd_steady_seconds();
    job.end_s = start_s + strtod(argv[5], NULL);
    pthread_t player;
    if (pthread_create(&player, NULL, play, &job) != 0)
        fail("cannot start a thread");
    receive_all(subscribers, count, &job, listening);
    printf("{\"readings\": %ld, \"seconds\": %.6f}\n", job.readings_sent, bd_steady_seconds() - start_s);
    fflush(stdout);
    _exit(0);
}
