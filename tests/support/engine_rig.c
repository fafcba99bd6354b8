#include "support/engine_rig.h"

#include "wire/json.h"

#include <stdio.h>

static json_t *decoded(bd_text body) {
    bd_document document = {0};
    bd_error error = {0};
    cr_assert(bd_document_parse(&document, body.data, body.size, &error), "%s", error.message);
    json_t *value = bd_object_to_json(&document.root);
    bd_document_free(&document);
    return value;
}

static void keep_reply(void *rig, void *handle, bd_text body) {
    (void)handle;
    json_array_append_new(((engine_rig *)rig)->replies, decoded(body));
}

static bool keep_message(void *context, bd_text topic, bd_text body) {
    engine_rig *rig = context;
    json_array_append_new(rig->messages, json_pack("[s%o]", topic.data, topic.size, decoded(body)));
    return !rig->feed_full;
}

static void keep_job(void *context, bd_job *job) {
    engine_rig *rig = context;
    cr_assert_lt(rig->job_count, RIG_JOBS);
    rig->jobs[rig->job_count++] = job;
}

static void keep_commit(void *context, bd_segment *segments) {
    engine_rig *rig = context;
    cr_assert_null(rig->committing, "two commits at once");
    rig->committing = segments;
}

static void restore(engine_rig *rig, bd_record_kind kind, const json_t *records) {
    rig->disk[kind] = records ? json_deep_copy(records) : json_object();
    const char *id;
    json_t *body;
    json_object_foreach(rig->disk[kind], id, body) {
        bd_record record = {(uint32_t)strtoul(id, NULL, 10),
                            {json_string_value(body), json_string_length(body)}};
        bd_error error = {0};
        cr_assert(bd_engine_restore(rig->engine, kind, &record, &error), "%s", error.message);
    }
}

engine_rig *engine_rig_new(const engine_rig *stored) {
    engine_rig *rig = calloc(1, sizeof *rig);
    rig->now = stored ? stored->now : (bd_now){.wall_s = 1.7e9, .steady_s = 1000};
    rig->replies = json_array();
    rig->messages = json_array();
    bd_host host = {.context = rig,
                    .reply = keep_reply,
                    .publish = keep_message,
                    .start_job = keep_job,
                    .commit = keep_commit,
                    .workers = 1};
    rig->engine = bd_engine_new(&BD_DEFAULT_LIMITS, &host);
    for (bd_record_kind kind = 0; kind < BD_RECORD_KINDS; kind++)
        restore(rig, kind, stored ? stored->disk[kind] : NULL);
    bd_engine_start(rig->engine, rig->now);
    return rig;
}

void engine_rig_free(engine_rig *rig) {
    bd_engine_stop(rig->engine);
    while (rig->job_count > 0)
        engine_rig_finish_job(rig, 0);
    bd_engine_free(rig->engine);
    bd_segments_free(rig->committing);
    json_decref(rig->replies);
    json_decref(rig->messages);
    for (size_t kind = 0; kind < BD_RECORD_KINDS; kind++)
        json_decref(rig->disk[kind]);
    free(rig);
}

void engine_rig_send(engine_rig *rig, uint64_t connection, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    bd_caller caller = {.connection = connection, .role = BD_ROLE_ADMIN};
    bd_engine_request(rig->engine, caller, packed_json_list(format, arguments), rig->now);
    va_end(arguments);
}

json_t *engine_rig_ask(engine_rig *rig, const char *format, ...) {
    size_t before = json_array_size(rig->replies);
    va_list arguments;
    va_start(arguments, format);
    bd_engine_request(rig->engine, (bd_caller){.role = BD_ROLE_ADMIN}, packed_json_list(format, arguments),
                      rig->now);
    va_end(arguments);
    engine_rig_run(rig, 0);
    cr_assert_gt(json_array_size(rig->replies), before, "no reply to %s", format);
    return json_array_get(rig->replies, json_array_size(rig->replies) - 1);
}

void engine_rig_push(engine_rig *rig, const char *format, ...) {
    cr_assert(bd_engine_takes_frames(rig->engine));
    va_list arguments;
    va_start(arguments, format);
    bd_engine_ingest(rig->engine, packed_json_list(format, arguments), rig->now);
    va_end(arguments);
}

void engine_rig_run(engine_rig *rig, double seconds) {
    rig->now.wall_s += seconds;
    rig->now.steady_s += seconds;
    for (bool busy = true; busy;) {
        busy = bd_engine_work(rig->engine, rig->now) <= rig->now.steady_s;
        if (rig->committing && !rig->slow_disk) {
            engine_rig_commit(rig);
            busy = true;
        }
    }
}

void engine_rig_commit(engine_rig *rig) {
    cr_assert_not_null(rig->committing);
    for (const bd_segment *segment = rig->committing; segment; segment = segment->next) {
        bd_codec loader = bd_codec_loader(segment->records.data, segment->records.size);
        for (bd_record record; bd_record_next(&loader, &record); rig->records_written++) {
            char id[16];
            snprintf(id, sizeof id, "%u", record.id);
            if (record.body.size == 0)
                json_object_del(rig->disk[segment->kind], id);
            else
                json_object_set_new(rig->disk[segment->kind], id,
                                    json_stringn_nocheck(record.body.data, record.body.size));
        }
    }
    bd_segments_free(rig->committing);
    rig->committing = NULL;
    bd_engine_committed(rig->engine, NULL);
}

void engine_rig_finish_job(engine_rig *rig, size_t index) {
    cr_assert_lt(index, rig->job_count);
    bd_job *job = rig->jobs[index];
    memmove(rig->jobs + index, rig->jobs + index + 1, (--rig->job_count - index) * sizeof(bd_job *));
    bd_job_run(job);
    bd_engine_finish_job(rig->engine, job, rig->now);
}

json_t *engine_rig_heard(const engine_rig *rig, const char *topic) {
    json_t *bodies = keep_for_test(json_array());
    for (size_t i = 0; i < json_array_size(rig->messages); i++) {
        json_t *message = json_array_get(rig->messages, i);
        if (strcmp(string_at(message, "0"), topic) == 0)
            json_array_append(bodies, json_array_get(message, 1));
    }
    return bodies;
}
