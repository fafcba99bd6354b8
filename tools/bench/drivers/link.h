/* What the drivers share: a tape of ready-made frames, and sockets to anything that speaks the protocol. */
#ifndef BENCH_LINK_H
#define BENCH_LINK_H

#include "base/text.h"

#include <zmq.h>

#define DONE_TOPIC "each/done/"

/* In its file, each frame follows its size: four bytes in this machine's order. */
typedef struct {
    bd_text *frames;
    size_t count;
} tape;

tape tape_read(const char *path);

void send_frame(void *pusher, bd_text frame);

/* One reading of the parameter of that name. */
void send_marker(void *pusher, const char *name);

void *connect_socket(int type, const char *endpoint);
void set_option(void *socket, int option, int value);
void subscribe(void *subscriber, const char *topic);

/* Returns once all that the subscribers asked for has arrived, and their queues are empty. */
void await_subscriptions(void *pusher, zmq_pollitem_t *subscribers, int count);

_Noreturn void fail(const char *why);
void *checked(void *allocation);

#endif
