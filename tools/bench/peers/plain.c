/* Two yardsticks, neither of which checks or stores anything.
 *
 *   bench_plain INGEST FEED         the loop that a C programmer would write: unpack, hash, update, publish
 *   bench_plain INGEST FEED relay   forwards without decoding: the ceiling of one message in and one out */
#include <msgpack.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <zmq.h>

enum { SLOTS = 1 << 22 };

typedef struct {
    char *name;
    size_t size;
    double precision, weighted;
    long n;
} parameter;

static parameter table[SLOTS];
static void *feed;
static msgpack_sbuffer update;

static parameter *find(msgpack_object_str name) {
    uint64_t hash = 14695981039346656037U; /* FNV-1a */
    for (uint32_t i = 0; i < name.size; i++)
        hash = (hash ^ (unsigned char)name.ptr[i]) * 1099511628211U;
    for (;; hash++) {
        parameter *slot = &table[hash % SLOTS];
        if (!slot->name)
            *slot = (parameter){.name = strndup(name.ptr, name.size), .size = name.size};
        if (!slot->name)
            abort();
        if (slot->size == name.size && memcmp(slot->name, name.ptr, name.size) == 0)
            return slot;
    }
}

static void send_topic(const char *name, size_t size) {
    char topic[300] = "each/";
    memcpy(topic + 5, name, size);
    topic[5 + size] = '/';
    zmq_send(feed, topic, size + 6, ZMQ_SNDMORE);
}

static void pack_string(msgpack_packer *packer, const char *string) {
    msgpack_pack_str_with_body(packer, string, strlen(string));
}

static void pack_entry(msgpack_packer *packer, const char *key, double value) {
    pack_string(packer, key);
    msgpack_pack_double(packer, value);
}

static void observe(msgpack_object_str name, double value, double var) {
    parameter *known = find(name);
    known->precision += 1 / var;
    known->weighted += value / var;
    known->n++;

    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    msgpack_packer packer;
    msgpack_sbuffer_clear(&update);
    msgpack_packer_init(&packer, &update, msgpack_sbuffer_write);
    msgpack_pack_map(&packer, 5);
    pack_string(&packer, "name");
    pack_string(&packer, known->name);
    pack_string(&packer, "n");
    msgpack_pack_long(&packer, known->n);
    pack_entry(&packer, "time", (double)now.tv_sec + (double)now.tv_nsec * 1e-9);
    pack_entry(&packer, "mean", known->weighted / known->precision);
    pack_entry(&packer, "var", 1 / known->precision);
    send_topic(name.ptr, name.size);
    zmq_send(feed, update.data, update.size, 0);
}

static bool is_key(const msgpack_object_kv *entry, const char *key) {
    return entry->key.via.str.size == strlen(key) && memcmp(entry->key.via.str.ptr, key, strlen(key)) == 0;
}

static void take_map(msgpack_object_map map) {
    msgpack_object name = {0}, value = {0}, var = {0};
    for (const msgpack_object_kv *entry = map.ptr; entry < map.ptr + map.size; entry++)
        if (is_key(entry, "name"))
            name = entry->val;
        else if (is_key(entry, "value"))
            value = entry->val;
        else if (is_key(entry, "var"))
            var = entry->val;
    if (name.type != MSGPACK_OBJECT_STR || var.type != value.type)
        return;
    if (value.type != MSGPACK_OBJECT_ARRAY)
        observe(name.via.str, value.via.f64, var.via.f64);
    else
        for (uint32_t i = 0; i < value.via.array.size; i++)
            observe(name.via.str, value.via.array.ptr[i].via.f64, var.via.array.ptr[i].via.f64);
}

static void decode(zmq_msg_t *frame, msgpack_unpacked *tree) {
    if (msgpack_unpack_next(tree, zmq_msg_data(frame), zmq_msg_size(frame), NULL) != MSGPACK_UNPACK_SUCCESS)
        return;
    if (tree->data.type == MSGPACK_OBJECT_MAP)
        take_map(tree->data.via.map);
    else
        for (uint32_t i = 0; i < tree->data.via.array.size; i++)
            take_map(tree->data.via.array.ptr[i].via.map);
}

/* The drivers send `name` first, and a short one: its header is the frame's seventh byte. */
static void relay(zmq_msg_t *frame) {
    const char *bytes = zmq_msg_data(frame);
    send_topic(bytes + 7, bytes[6] & 0x1f);
    zmq_msg_send(frame, feed, 0);
}

int main(int argc, char **argv) {
    void *context = zmq_ctx_new(), *ingest = zmq_socket(context, ZMQ_PULL);
    feed = zmq_socket(context, ZMQ_PUB);
    int lossless = 1; /* as bayesd is, so that both do the same work */
    zmq_setsockopt(feed, ZMQ_XPUB_NODROP, &lossless, sizeof lossless);
    if (argc < 3 || zmq_bind(ingest, argv[1]) != 0 || zmq_bind(feed, argv[2]) != 0)
        return 1;
    msgpack_unpacked tree;
    msgpack_unpacked_init(&tree);
    zmq_msg_t frame;
    zmq_msg_init(&frame);
    while (zmq_msg_recv(&frame, ingest, 0) >= 0)
        if (argc > 3)
            relay(&frame);
        else
            decode(&frame, &tree);
    return 1;
}
