#include "engine/core.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_SUBSCRIPTIONS = 1000000, EPOCH_STEP = BD_HEARS_ANY + 1 };

static const bd_text roots[BD_FEEDS] = {
    [BD_FEED_EACH] = {"each/", 5},
    [BD_FEED_LATEST] = {"latest/", 7},
    [BD_FEED_EVENT] = {"event/", 6},
    [BD_FEED_BULK] = {"bulk/", 5},
};

bool bd_feeds_init(bd_feeds *feeds) {
    feeds->epoch = EPOCH_STEP;
    return bd_table_init(&feeds->subscriptions);
}

void bd_feeds_free(bd_feeds *feeds) {
    for (size_t id = 0; id < feeds->subscriptions.id_bound; id++)
        free(bd_table_at(&feeds->subscriptions, id));
    bd_table_free(&feeds->subscriptions);
    bd_bulk_free(&feeds->bulk);
    bd_writer_free(&feeds->body);
}

static bool could_match(bd_text prefix, bd_feed_kind kind) {
    return bd_text_starts(prefix, roots[kind]) || bd_text_starts(roots[kind], prefix);
}

static void count_subscription(bd_feeds *feeds, bd_text prefix, int change) {
    feeds->lengths.of_length[prefix.size] += (uint32_t)change;
    for (bd_feed_kind kind = 0; kind < BD_FEEDS; kind++)
        if (could_match(prefix, kind))
            feeds->listeners[kind] += (size_t)change;
    feeds->epoch += EPOCH_STEP;
}

static void add_subscription(bd_feeds *feeds, bd_text prefix) {
    bd_table *table = &feeds->subscriptions;
    uint32_t id = bd_table_next_id(table);
    bool has_room = table->count < MAX_SUBSCRIPTIONS && bd_table_reserve(table, id);
    bd_entry *entry = has_room ? bd_entry_new(sizeof *entry, prefix) : NULL;
    if (!entry) {
        feeds->overflowed = true;
        feeds->epoch += EPOCH_STEP;
        return;
    }
    entry->id = id;
    bd_table_insert(table, entry);
    count_subscription(feeds, prefix, 1);
}

void bd_engine_subscribe(bd_engine *engine, bd_text prefix) {
    if (prefix.size > BD_MAX_PREFIX)
        return;
    if (!bd_table_find(&engine->feeds.subscriptions, prefix))
        add_subscription(&engine->feeds, prefix);
    if (could_match(prefix, BD_FEED_LATEST)) {
        size_t root = roots[BD_FEED_LATEST].size < prefix.size ? roots[BD_FEED_LATEST].size : prefix.size;
        bd_latest_snapshot(engine, (bd_text){prefix.data + root, prefix.size - root});
    }
}

void bd_engine_unsubscribe(bd_engine *engine, bd_text prefix) {
    bd_entry *entry = bd_table_find(&engine->feeds.subscriptions, prefix);
    if (!entry)
        return;
    bd_table_remove(&engine->feeds.subscriptions, entry);
    count_subscription(&engine->feeds, prefix, -1);
    free(entry);
}

size_t bd_engine_subscriptions(const bd_engine *engine) {
    return engine->feeds.subscriptions.count;
}

void bd_engine_resume(bd_engine *engine) {
    engine->feeds.paused = false;
}

static void start_topic(bd_feeds *feeds, bd_feed_kind kind) {
    memcpy(feeds->topic, roots[kind].data, roots[kind].size);
    feeds->topic_size = roots[kind].size;
}

static void add_level(bd_feeds *feeds, bd_text level) {
    memcpy(feeds->topic + feeds->topic_size, level.data, level.size);
    feeds->topic_size += level.size;
    feeds->topic[feeds->topic_size++] = '/';
}

static bool topic_is_heard(const bd_feeds *feeds) {
    bd_text topic = {feeds->topic, feeds->topic_size};
    return feeds->overflowed || bd_longest_prefix(&feeds->subscriptions, &feeds->lengths, topic);
}

static bool name_is_heard(bd_feeds *feeds, bd_feed_kind kind, bd_text name) {
    if (!feeds->listeners[kind])
        return feeds->overflowed;
    start_topic(feeds, kind);
    if (kind != BD_FEED_BULK)
        add_level(feeds, name);
    return topic_is_heard(feeds);
}

void bd_feeds_count_audience(bd_feeds *feeds, bd_parameter *parameter) {
    bd_text name = bd_name(parameter);
    parameter->audience = feeds->epoch | (name_is_heard(feeds, BD_FEED_EACH, name) ? BD_HEARS_EACH : 0) |
                          (name_is_heard(feeds, BD_FEED_BULK, name) ? BD_HEARS_BULK : 0) |
                          (name_is_heard(feeds, BD_FEED_LATEST, name) ? BD_HEARS_LATEST : 0);
}

static void publish(bd_engine *engine) {
    bd_feeds *feeds = &engine->feeds;
    const bd_buffer *body = &feeds->body.bytes;
    if (!body->failed &&
        !engine->host.publish(engine->host.context, (bd_text){feeds->topic, feeds->topic_size},
                              (bd_text){body->data, body->size}))
        feeds->paused = true;
    bd_writer_clear(&feeds->body);
}

void bd_feeds_flush_bulk(bd_engine *engine) {
    bd_feeds *feeds = &engine->feeds;
    if (feeds->bulk.count == 0)
        return;
    start_topic(feeds, BD_FEED_BULK);
    bd_bulk_pack(&feeds->body.bytes, &feeds->bulk);
    publish(engine);
}

void bd_feeds_update(bd_engine *engine, bd_parameter *parameter, const bd_reading *reading, double z) {
    bd_feeds *feeds = &engine->feeds;
    unsigned audience = bd_audience(engine, parameter);
    if (audience & BD_HEARS_LATEST)
        bd_latest_note(engine, parameter);
    if (!(audience & (BD_HEARS_EACH | BD_HEARS_BULK)))
        return;

    const bd_spec *spec = parameter->spec;
    double mean[BD_MAX_COMPONENTS];
    double var[BD_MAX_COMPONENTS];
    spec->model->estimate(spec->options, bd_state(parameter), -INFINITY, mean, var);
    bd_update update = {.name = bd_name(parameter),
                        .n = parameter->n,
                        .time_s = parameter->n > 0 ? parameter->time_s : NAN,
                        .mean = mean,
                        .var = var,
                        .components = spec->model->components ? spec->components : 0,
                        .refit = !reading,
                        .value = reading ? reading->value : NAN,
                        .z = z};
    if (audience & BD_HEARS_BULK) {
        if (!bd_bulk_has_room(&feeds->bulk, &update))
            bd_feeds_flush_bulk(engine);
        bd_bulk_add(&feeds->bulk, &update);
    }
    if (audience & BD_HEARS_EACH) {
        start_topic(feeds, BD_FEED_EACH);
        add_level(feeds, update.name);
        bd_update_pack(&feeds->body.bytes, &update);
        publish(engine);
    }
}

void bd_feeds_summary(bd_engine *engine, const bd_parameter *parameter, bd_now now) {
    bd_feeds *feeds = &engine->feeds;
    start_topic(feeds, BD_FEED_LATEST);
    add_level(feeds, bd_name(parameter));
    bd_put_map(&feeds->body, NULL);
    bd_summary_put(&feeds->body, parameter, now.wall_s);
    bd_put_end(&feeds->body);
    publish(engine);
}

bd_writer *bd_event_open(bd_engine *engine, const char *kind, bd_text name, bd_now now) {
    bd_feeds *feeds = &engine->feeds;
    if (!feeds->listeners[BD_FEED_EVENT] && !feeds->overflowed)
        return NULL;
    start_topic(feeds, BD_FEED_EVENT);
    add_level(feeds, bd_text_of(kind));
    if (name.size > 0)
        add_level(feeds, name);
    if (!topic_is_heard(feeds))
        return NULL;
    bd_put_map(&feeds->body, NULL);
    bd_put_string(&feeds->body, "kind", kind);
    if (name.size > 0)
        bd_put_text(&feeds->body, "name", name);
    else
        bd_put_nil(&feeds->body, "name");
    bd_put_number(&feeds->body, "time", now.wall_s);
    return &feeds->body;
}

void bd_event_send(bd_engine *engine, const char *format, ...) {
    char message[2 * BD_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    bd_put_string(&engine->feeds.body, "message", message);
    bd_put_end(&engine->feeds.body);
    engine->feeds.events_sent++;
    publish(engine);
}
