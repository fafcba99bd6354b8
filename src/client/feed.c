/* Subscriptions. */
#include "client/state.h"

#include "base/clock.h"

#include <errno.h>

bool bayesd_subscribe(bayesd_client *client, const char *topic) {
    bd_link *link = &client->feed;
    /* Only the first waits for the daemon: ZeroMQ repeats subscriptions whenever it reconnects. */
    if (!link->socket && !bd_link_connect(link)) {
        bd_link_close(link);
        return false;
    }
    return zmq_setsockopt(link->socket, ZMQ_SUBSCRIBE, topic, strlen(topic)) == 0 ||
           bd_dialer_fail(link->dialer, BD_BAD_REQUEST, "cannot subscribe: %s", zmq_strerror(errno));
}

static bayesd_bytes bytes_of(zmq_msg_t *frame) {
    return (bayesd_bytes){zmq_msg_data(frame), zmq_msg_size(frame)};
}

static bool take_message(bayesd_client *client, bayesd_message *message) {
    void *socket = client->feed.socket;
    if (zmq_msg_recv(&client->topic, socket, ZMQ_DONTWAIT) < 0 || !zmq_msg_more(&client->topic))
        return false;
    while (zmq_msg_recv(&client->body, socket, ZMQ_DONTWAIT) < 0)
        if (errno != EINTR)
            return false;
    *message = (bayesd_message){bytes_of(&client->topic), bytes_of(&client->body)};
    return true;
}

bayesd_received bayesd_receive(bayesd_client *client, double timeout_s, bayesd_message *message) {
    bd_link *link = &client->feed;
    if (!link->socket) {
        bd_dialer_fail(link->dialer, BD_BAD_REQUEST, "there is no subscription");
        return BAYESD_FAILED;
    }
    if (take_message(client, message))
        return BAYESD_MESSAGE;
    double deadline_s = bd_steady_seconds() + timeout_s;
    for (;;) {
        bd_link_event event = bd_link_wait(link, deadline_s);
        if (event == BD_LINK_READABLE && take_message(client, message))
            return BAYESD_MESSAGE;
        if (event == BD_LINK_DOWN && !link->hung_up)
            return BAYESD_DISCONNECTED;
        if (event == BD_LINK_FAILED)
            return BAYESD_FAILED;
        if (event == BD_LINK_IDLE)
            return BAYESD_NOTHING;
    }
}
