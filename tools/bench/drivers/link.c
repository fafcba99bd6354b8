#include "link.h"

#include "base/buffer.h"
#include "wire/pack.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define HELLO_TOPIC "each/hello/"

enum { QUIET_MS = 20, MOST_GREETINGS = 3000 };

void fail(const char *why) {
    fprintf(stderr, "%s\n", why);
    _exit(1);
}

void *checked(void *allocation) {
    if (!allocation)
        fail("out of memory");
    return allocation;
}

tape tape_read(const char *path) {
    struct stat status;
    int file = open(path, O_RDONLY);
    if (file < 0 || fstat(file, &status) != 0)
        fail("cannot open the tape");
    const char *bytes = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, file, 0);
    if (bytes == MAP_FAILED)
        fail("cannot map the tape");
    bd_buffer frames = {0};
    uint32_t size;
    for (const char *at = bytes; at < bytes + status.st_size; at += sizeof size + size) {
        memcpy(&size, at, sizeof size);
        bd_buffer_append(&frames, &(bd_text){at + sizeof size, size}, sizeof(bd_text));
    }
    return (tape){checked(frames.failed ? NULL : frames.data), frames.size / sizeof(bd_text)};
}

void send_frame(void *pusher, bd_text frame) {
    /* Small frames are quicker copied than shared. */
    if ((frame.size < 1024 ? zmq_send : zmq_send_const)(pusher, frame.data, frame.size, 0) < 0)
        fail("cannot send");
}

void send_marker(void *pusher, const char *name) {
    bd_buffer reading = {0};
    bd_pack_map(&reading, 3);
    bd_pack_text(&reading, bd_text_of("name"));
    bd_pack_text(&reading, bd_text_of(name));
    bd_pack_text(&reading, bd_text_of("value"));
    bd_pack_double(&reading, 0);
    bd_pack_text(&reading, bd_text_of("var"));
    bd_pack_double(&reading, 1);
    send_frame(pusher, (bd_text){reading.data, reading.size});
    bd_buffer_free(&reading);
}

void set_option(void *socket, int option, int value) {
    zmq_setsockopt(socket, option, &value, sizeof value);
}

void *connect_socket(int type, const char *endpoint) {
    static void *context;
    if (!context)
        context = checked(zmq_ctx_new());
    void *socket = checked(zmq_socket(context, type));
    set_option(socket, ZMQ_RECONNECT_IVL, 10);
    set_option(socket, ZMQ_RCVTIMEO, 60000);
    set_option(socket, ZMQ_SNDTIMEO, 60000);
    /* A subscription is a message too, and is dropped at the high-water mark. */
    if (type == ZMQ_SUB)
        set_option(socket, ZMQ_SNDHWM, 0);
    if (zmq_connect(socket, endpoint) != 0)
        fail("cannot connect");
    return socket;
}

void subscribe(void *subscriber, const char *topic) {
    zmq_setsockopt(subscriber, ZMQ_SUBSCRIBE, topic, strlen(topic));
}

/* Reads up to the update of a marker; false where the socket falls quiet first. */
static bool marker_came(zmq_pollitem_t *subscriber, const char *marker_topic, long patience_ms) {
    while (zmq_poll(subscriber, 1, patience_ms) > 0) {
        char topic[32] = "";
        zmq_recv(subscriber->socket, topic, sizeof topic - 1, 0);
        zmq_recv(subscriber->socket, NULL, 0, 0);
        if (strcmp(topic, marker_topic) == 0)
            return true;
    }
    return false;
}

void await_subscriptions(void *pusher, zmq_pollitem_t *subscribers, int count) {
    for (int i = 0; i < count; i++) {
        subscribe(subscribers[i].socket, "each/ready/");
        subscribe(subscribers[i].socket, HELLO_TOPIC);
    }
    for (int i = 0, greetings = 0; i < count; i++)
        while (!marker_came(&subscribers[i], HELLO_TOPIC, greetings ? QUIET_MS : 2)) {
            if (++greetings > MOST_GREETINGS)
                fail("the feed stays silent");
            send_marker(pusher, "hello");
        }
    send_marker(pusher, "ready");
    for (int i = 0; i < count; i++)
        if (!marker_came(&subscribers[i], "each/ready/", (long)QUIET_MS * MOST_GREETINGS))
            fail("the feed fell silent");
}
