#include "http/hub.h"

#include "base/records.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>
#include <zmq.h>

#define TOPIC_START "latest/"

enum { MAILBOX_BYTES = 512 << 10, MESSAGES_PER_TURN = 256 };

struct bd_mailbox {
    bd_mailbox *next;
    bd_hub *hub;
    char topic[sizeof TOPIC_START + BD_MAX_NAME + 1];
    size_t name_size; /* of the prefix */
    bool whole_name;
    bool subscribed, closed, dropped;
    bd_buffer records;
    pthread_cond_t filled;
};

struct bd_hub {
    void *feed; /* only the thread uses it */
    int wake;   /* an eventfd: a mailbox opened or closed, or the hub was interrupted */
    pthread_t thread;
    pthread_mutex_t lock; /* over the rest, and the mailboxes */
    bd_mailbox *mailboxes;
    bool interrupted;
};

static void free_mailbox(bd_mailbox *mailbox) {
    bd_buffer_free(&mailbox->records);
    pthread_cond_destroy(&mailbox->filled);
    free(mailbox);
}

/* Subscribing again to a topic brings its summaries again, which is what a new stream starts with. */
static void update_subscriptions(bd_hub *hub) {
    for (bd_mailbox **place = &hub->mailboxes; *place;) {
        bd_mailbox *mailbox = *place;
        if (mailbox->subscribed == mailbox->closed)
            zmq_setsockopt(hub->feed, mailbox->closed ? ZMQ_UNSUBSCRIBE : ZMQ_SUBSCRIBE, mailbox->topic,
                           strlen(mailbox->topic));
        mailbox->subscribed = true;
        if (mailbox->closed) {
            *place = mailbox->next;
            free_mailbox(mailbox);
        } else {
            place = &mailbox->next;
        }
    }
}

static bool wants(const bd_mailbox *mailbox, bd_text topic) {
    size_t name_size = topic.size - strlen(TOPIC_START "/");
    return bd_text_starts(topic, bd_text_of(mailbox->topic)) &&
           (mailbox->whole_name ? name_size == mailbox->name_size : name_size >= mailbox->name_size);
}

static void post(bd_mailbox *mailbox, bd_text summary) {
    bd_buffer *records = &mailbox->records;
    if (records->size < MAILBOX_BYTES && bd_buffer_reserve(records, BD_RECORD_HEADER + summary.size)) {
        size_t start = bd_record_begin(records, 0);
        bd_buffer_append(records, summary.data, summary.size);
        bd_record_end(records, start);
    } else {
        records->failed = false;
        mailbox->dropped = true;
    }
    pthread_cond_signal(&mailbox->filled);
}

static bd_text text_of(zmq_msg_t *message) {
    return (bd_text){zmq_msg_data(message), zmq_msg_size(message)};
}

static void deliver_waiting(bd_hub *hub) {
    zmq_msg_t topic;
    zmq_msg_t summary;
    zmq_msg_init(&topic);
    zmq_msg_init(&summary);
    for (int turn = 0; turn < MESSAGES_PER_TURN && zmq_msg_recv(&topic, hub->feed, ZMQ_DONTWAIT) >= 0 &&
                       zmq_msg_recv(&summary, hub->feed, ZMQ_DONTWAIT) >= 0;
         turn++)
        for (bd_mailbox *mailbox = hub->mailboxes; mailbox; mailbox = mailbox->next)
            if (wants(mailbox, text_of(&topic)))
                post(mailbox, text_of(&summary));
    zmq_msg_close(&topic);
    zmq_msg_close(&summary);
}

static void *run(void *context) {
    bd_hub *hub = context;
    zmq_pollitem_t items[] = {{.socket = hub->feed, .events = ZMQ_POLLIN},
                              {.fd = hub->wake, .events = ZMQ_POLLIN}};
    for (bool running = true; running && (zmq_poll(items, 2, -1) >= 0 || errno == EINTR);) {
        eventfd_t wakes;
        pthread_mutex_lock(&hub->lock);
        if (items[1].revents && eventfd_read(hub->wake, &wakes) == 0)
            update_subscriptions(hub);
        deliver_waiting(hub);
        running = !hub->interrupted;
        pthread_mutex_unlock(&hub->lock);
    }
    zmq_close(hub->feed);
    return NULL;
}

static bool connect_feed(bd_hub *hub, void *zmq_context) {
    int linger_ms = 0;
    hub->feed = zmq_socket(zmq_context, ZMQ_SUB);
    return hub->feed && zmq_setsockopt(hub->feed, ZMQ_LINGER, &linger_ms, sizeof linger_ms) == 0 &&
           zmq_connect(hub->feed, "inproc://feed") == 0;
}

bd_hub *bd_hub_start(void *zmq_context, bd_error *error) {
    bd_hub *hub = malloc(sizeof *hub);
    if (!hub) {
        bd_fail_memory(error);
        return NULL;
    }
    *hub = (bd_hub){.wake = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), .lock = PTHREAD_MUTEX_INITIALIZER};
    int failure = hub->wake >= 0 && connect_feed(hub, zmq_context)
                      ? pthread_create(&hub->thread, NULL, run, hub)
                      : errno;
    if (!failure)
        return hub;
    bd_fail(error, BD_UNAVAILABLE, "cannot start the HTTP streams: %s", zmq_strerror(failure));
    if (hub->feed)
        zmq_close(hub->feed);
    if (hub->wake >= 0)
        close(hub->wake);
    free(hub);
    return NULL;
}

void bd_hub_interrupt(bd_hub *hub) {
    pthread_mutex_lock(&hub->lock);
    hub->interrupted = true;
    for (bd_mailbox *mailbox = hub->mailboxes; mailbox; mailbox = mailbox->next)
        pthread_cond_signal(&mailbox->filled);
    pthread_mutex_unlock(&hub->lock);
    eventfd_write(hub->wake, 1);
}

void bd_hub_free(bd_hub *hub) {
    bd_hub_interrupt(hub);
    pthread_join(hub->thread, NULL);
    while (hub->mailboxes) {
        bd_mailbox *mailbox = hub->mailboxes;
        hub->mailboxes = mailbox->next;
        free_mailbox(mailbox);
    }
    close(hub->wake);
    free(hub);
}

bd_mailbox *bd_mailbox_open(bd_hub *hub, const char *prefix, bool whole_name) {
    bd_mailbox *mailbox = malloc(sizeof *mailbox);
    if (!mailbox)
        return NULL;
    *mailbox = (bd_mailbox){.hub = hub,
                            .name_size = strlen(prefix),
                            .whole_name = whole_name,
                            .filled = PTHREAD_COND_INITIALIZER};
    snprintf(mailbox->topic, sizeof mailbox->topic, TOPIC_START "%s%s", prefix, whole_name ? "/" : "");
    pthread_mutex_lock(&hub->lock);
    mailbox->next = hub->mailboxes;
    hub->mailboxes = mailbox;
    pthread_mutex_unlock(&hub->lock);
    eventfd_write(hub->wake, 1);
    return mailbox;
}

void bd_mailbox_close(bd_mailbox *mailbox) {
    bd_hub *hub = mailbox->hub;
    pthread_mutex_lock(&hub->lock);
    mailbox->closed = true;
    pthread_mutex_unlock(&hub->lock);
    eventfd_write(hub->wake, 1);
}

bool bd_mailbox_take(bd_mailbox *mailbox, int wait_s, bd_buffer *records, bool *dropped) {
    bd_hub *hub = mailbox->hub;
    struct timespec deadline;
    clock_gettime(CLOCK_MONOTONIC, &deadline);
    deadline.tv_sec += wait_s;
    bd_buffer emptied = *records;
    bd_buffer_clear(&emptied);

    pthread_mutex_lock(&hub->lock);
    while (mailbox->records.size == 0 && !hub->interrupted &&
           pthread_cond_clockwait(&mailbox->filled, &hub->lock, CLOCK_MONOTONIC, &deadline) == 0) {
    }
    *records = mailbox->records;
    mailbox->records = emptied;
    *dropped |= mailbox->dropped;
    mailbox->dropped = false;
    bool running = !hub->interrupted;
    pthread_mutex_unlock(&hub->lock);
    return running;
}
