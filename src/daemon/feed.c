#include "daemon/feed.h"

#include <math.h>

/* Half of it is what a subscriber must read within one wait: 100 ms at 100,000 messages a second. The rest of
 * the wait is for TCP, whose window reopens in steps of up to megabytes. */
enum { QUEUE_MESSAGES = 20000 };
enum { UNSUBSCRIBE, SUBSCRIBE };
enum { NOTICES_PER_TURN = 256, MAX_NOTICE_BYTES = 4096, BURST_BYTES = 128 << 10 };

#define HELD_POLL_S 0.005
#define LONGEST_LINGER_S 10.0

/* Gathering begins with a turn of so many frames, under so many subscriptions. It ends when the frames pause,
 * after the longest time, or at so many bytes. */
enum { FLOOD_FRAMES = 64, MANY_SUBSCRIPTIONS = 16, GATHERED_BYTES = 1536 << 10 };
#define GATHER_PAUSE_S 0.0004
#define GATHER_LONGEST_S 0.01

/* A subscriber that keeps up reads half of its queue within a wait, so at the end it may need two. */
static int linger_ms(double wait_s) {
    return (int)fmax(BD_LINGER_MS, 1000 * fmin(2 * wait_s, LONGEST_LINGER_S));
}

bool bd_feed_open(bd_feed *feed, void *context, double wait_s, bd_error *error) {
    if (!bd_socket_open(&feed->socket, context, ZMQ_XPUB, 0, error))
        return false;
    feed->wait_s = wait_s;
    /* A subscriber sends nothing but topics, and ZeroMQ spends memory on each of their bytes. */
    zmq_setsockopt(feed->socket.zmq, ZMQ_MAXMSGSIZE, &(int64_t){MAX_NOTICE_BYTES}, sizeof(int64_t));
    bd_socket_set(&feed->socket, ZMQ_SNDHWM, QUEUE_MESSAGES);
    bd_socket_set(&feed->socket, ZMQ_LINGER, linger_ms(wait_s));
    bd_socket_set(&feed->socket, ZMQ_XPUB_VERBOSE, 1); /* every subscriber to latest/ gets its snapshot */
    bd_socket_set(&feed->socket, ZMQ_XPUB_NODROP, 1);
    return true;
}

void bd_feed_close(bd_feed *feed) {
    bd_socket_close(&feed->socket);
    bd_buffer_free(&feed->held);
}

static bool try_send(bd_feed *feed, bd_text topic, bd_text body) {
    feed->socket.readable = true;
    if (zmq_send(feed->socket.zmq, topic.data, topic.size, ZMQ_SNDMORE | ZMQ_DONTWAIT) < 0)
        return false;
    /* A message that has begun must end, or the next would be joined to it. */
    if (zmq_send(feed->socket.zmq, body.data, body.size, ZMQ_DONTWAIT) < 0)
        zmq_send(feed->socket.zmq, NULL, 0, ZMQ_DONTWAIT);
    return true;
}

static void send_regardless(bd_feed *feed, bd_text topic, bd_text body) {
    bd_socket_set(&feed->socket, ZMQ_XPUB_NODROP, 0);
    try_send(feed, topic, body);
    bd_socket_set(&feed->socket, ZMQ_XPUB_NODROP, 1);
    feed->overruns++;
}

/* Starts the wait for a full subscriber, if it has not begun. Returns whether it goes on. */
static bool keep_waiting(bd_feed *feed) {
    double now_s = bd_steady_seconds();
    if (!bd_feed_waits(feed))
        feed->give_up_s = now_s + feed->wait_s;
    return now_s < feed->give_up_s;
}

static void send_held(bd_feed *feed) {
    feed->gather_end_s = 0;
    bd_codec loader = bd_codec_loader(feed->held.data + feed->held_sent, feed->held.size - feed->held_sent);
    for (bd_record record; bd_record_next(&loader, &record);) {
        bd_text topic = {record.body.data, record.id};
        bd_text body = {record.body.data + record.id, record.body.size - record.id};
        if (!try_send(feed, topic, body)) {
            if (keep_waiting(feed))
                return;
            send_regardless(feed, topic, body);
        }
        feed->give_up_s = 0;
        feed->held_sent = feed->held.size - loader.left;
    }
    bd_buffer_clear(&feed->held);
    feed->held_sent = 0;
}

void bd_feed_gather(bd_feed *feed, const bd_engine *engine, size_t frames, bd_now now) {
    if (frames < FLOOD_FRAMES || bd_engine_subscriptions(engine) < MANY_SUBSCRIPTIONS ||
        !bd_feed_holds(feed) || bd_feed_waits(feed))
        return;
    if (feed->gather_end_s == 0)
        feed->gather_start_s = now.steady_s;
    feed->gather_end_s = fmin(bd_steady_seconds() + GATHER_PAUSE_S, feed->gather_start_s + GATHER_LONGEST_S);
}

void bd_feed_send(bd_feed *feed) {
    if (bd_feed_holds(feed) && (feed->gather_end_s == 0 || bd_steady_seconds() >= feed->gather_end_s))
        send_held(feed);
}

bool bd_feed_publish(bd_feed *feed, bd_text topic, bd_text body) {
    if (bd_buffer_reserve(&feed->held, BD_RECORD_HEADER + topic.size + body.size)) {
        size_t start = bd_record_begin(&feed->held, (uint32_t)topic.size);
        bd_buffer_append(&feed->held, topic.data, topic.size);
        bd_buffer_append(&feed->held, body.data, body.size);
        bd_record_end(&feed->held, start);
    } else {
        feed->held.failed = false;
        feed->overruns++;
    }
    if (feed->held.size > (feed->gather_end_s == 0 ? BURST_BYTES : GATHERED_BYTES) && !bd_feed_waits(feed))
        send_held(feed);
    feed->paused_engine |= bd_feed_waits(feed);
    return !feed->paused_engine;
}

/* Returns whether there were any. */
static bool read_notices(bd_feed *feed, bd_engine *engine) {
    zmq_msg_t notice;
    zmq_msg_init(&notice);
    size_t count = 0;
    for (; count < NOTICES_PER_TURN && bd_socket_receive(&feed->socket, &notice); count++) {
        bd_text bytes = bd_frame_bytes(&notice);
        if (bytes.size > 0 && bytes.data[0] == SUBSCRIBE)
            bd_engine_subscribe(engine, (bd_text){bytes.data + 1, bytes.size - 1});
        else if (bytes.size > 0 && bytes.data[0] == UNSUBSCRIBE)
            bd_engine_unsubscribe(engine, (bd_text){bytes.data + 1, bytes.size - 1});
    }
    zmq_msg_close(&notice);
    return count > 0;
}

double bd_feed_work(bd_feed *feed, bd_engine *engine, bd_now now) {
    bd_feed_send(feed);
    if (read_notices(feed, engine)) /* they may have given the engine work */
        return now.steady_s;
    /* The receive may have taken in the news that a subscriber has made room. */
    bd_feed_send(feed);
    if (feed->gather_end_s != 0)
        return feed->socket.readable ? now.steady_s : feed->gather_end_s;
    if (bd_feed_holds(feed)) /* and those sends may have used up a signal, so look again soon in any case */
        return fmin(feed->give_up_s, now.steady_s + HELD_POLL_S);
    if (!feed->paused_engine && !feed->socket.readable)
        return INFINITY;
    feed->paused_engine = false;
    bd_engine_resume(engine);
    return now.steady_s;
}
