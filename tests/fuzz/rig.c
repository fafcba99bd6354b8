#include "rig.h"

#include "wire/json.h"
#include "wire/scan.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_TURNS = 100000 };

void require(bool promise, const char *broken) {
    if (!promise) {
        fprintf(stderr, "broken promise: %s\n", broken);
        abort();
    }
}

static void require_well_formed(bd_text body) {
    bd_error error = {0};
    require(bd_scan_frame(body, &error) || error.code == BD_LIMIT, error.message);
}

static void on_reply(void *context, void *handle, bd_text body) {
    fuzz_rig *rig = context;
    require(handle == rig && rig->waiting, "a reply that nobody waits for");
    require_well_formed(body);
    rig->waiting = false;
    bd_buffer_clear(&rig->reply);
    bd_buffer_append(&rig->reply, body.data, body.size);
}

static bool on_publish(void *context, bd_text topic, bd_text body) {
    (void)context;
    require(bd_text_printable(topic) && topic.data[topic.size - 1] == '/', "a malformed topic");
    require_well_formed(body);
    return true;
}

static void on_job(void *context, bd_job *job) {
    fuzz_rig *rig = context;
    STAILQ_INSERT_TAIL(&rig->jobs, job, link);
}

static void store(fuzz_rig *rig, stored_record new) {
    require(bd_buffer_reserve(&rig->store, sizeof new), "out of memory");
    stored_record *at = (stored_record *)rig->store.data, *end = at + rig->store.size / sizeof new;
    while (at < end && (at->kind < new.kind || (at->kind == new.kind && at->record.id < new.record.id)))
        at++;
    if (at == end || at->kind != new.kind || at->record.id != new.record.id) {
        memmove(at + 1, at, (end - at) * sizeof new);
        rig->store.size += sizeof new;
    }
    *at = new;
}

static void on_commit(void *context, bd_segment *segments) {
    fuzz_rig *rig = context;
    rig->committing = true;
    while (segments) {
        bd_segment *segment = segments;
        segments = segment->next;
        bd_codec loader = bd_codec_loader(segment->records.data, segment->records.size);
        for (bd_record record; bd_record_next(&loader, &record);)
            store(rig, (stored_record){segment->kind, record});
        segment->next = rig->segments;
        rig->segments = segment;
    }
}

static void on_log(void *context, const char *line) {
    (void)context;
    require(bd_text_printable(bd_text_of(line)), "a log line that is not printable");
}

static void on_report(void *context, bd_writer *stats) {
    (void)context, (void)stats;
}

static const char *store_path(void *context) {
    (void)context;
    return "nowhere";
}

void rig_open(fuzz_rig *rig) {
    bd_limits limits = BD_DEFAULT_LIMITS;
    limits.parameters = 64;
    limits.templates = limits.producers = 4;
    limits.history_bytes = 64 << 10;
    bd_host host = {.context = rig,
                    .reply = on_reply,
                    .publish = on_publish,
                    .start_job = on_job,
                    .commit = on_commit,
                    .log = on_log,
                    .report = on_report,
                    .workers = 1,
                    .store_path = store_path};
    *rig = (fuzz_rig){.engine = bd_engine_new(&limits, &host), .now = {.wall_s = 1.7e9, .steady_s = 1000}};
    require(rig->engine, "out of memory");
    STAILQ_INIT(&rig->jobs);
    bd_engine_subscribe(rig->engine, bd_text_of(""));
}

static void advance(fuzz_rig *rig, double seconds) {
    rig->now.wall_s += seconds;
    rig->now.steady_s += seconds;
}

/* Does what a host owes the engine, and returns the time until it is next needed. */
static double turn(fuzz_rig *rig) {
    for (bd_job *job; (job = bd_job_dequeue(&rig->jobs));) {
        bd_job_run(job);
        bd_engine_finish_job(rig->engine, job, rig->now);
    }
    if (rig->committing) {
        rig->committing = false;
        bd_engine_committed(rig->engine, NULL);
    }
    double wait_s = bd_engine_work(rig->engine, rig->now) - rig->now.steady_s;
    return !STAILQ_EMPTY(&rig->jobs) || rig->committing ? 0 : fmax(wait_s, 0);
}

static void settle(fuzz_rig *rig, bool stopping) {
    for (int turns = 0; turns < MOST_TURNS; turns++) {
        double wait_s = turn(rig);
        if (stopping ? bd_engine_settled(rig->engine)
                     : wait_s > 0 && !rig->waiting && bd_engine_takes_frames(rig->engine))
            return;
        advance(rig, fmin(wait_s, 1));
    }
    require(false, "the engine never comes to rest");
}

void rig_pass_time(fuzz_rig *rig, double seconds) {
    advance(rig, seconds);
    settle(rig, false);
}

void rig_ingest(fuzz_rig *rig, bd_text frame) {
    bd_engine_ingest(rig->engine, frame, rig->now);
    settle(rig, false);
}

bool rig_request(fuzz_rig *rig, bd_text body) {
    rig->waiting = true;
    bd_engine_request(rig->engine, (bd_caller){.handle = rig, .role = BD_ROLE_ADMIN}, body, rig->now);
    settle(rig, false);
    bd_text ok = bd_scan_find((bd_text){rig->reply.data, rig->reply.size}, "ok");
    return bd_text_is(ok, "\xc3");
}

double rig_reply_number(const fuzz_rig *rig, const char *key) {
    bd_document reply = {0};
    bd_error error = {0};
    require(bd_document_parse(&reply, rig->reply.data, rig->reply.size, &error), error.message);
    double number = bd_object_number(bd_object_get(&reply.root, key));
    bd_document_free(&reply);
    return number;
}

void rig_stop(fuzz_rig *rig) {
    bd_engine_stop(rig->engine);
    settle(rig, true);
}

void rig_check_restart(fuzz_rig *rig) {
    rig_stop(rig);
    fuzz_rig next;
    rig_open(&next);
    const stored_record *records = (const stored_record *)rig->store.data;
    for (size_t i = 0; i < rig->store.size / sizeof *records; i++) {
        bd_error error = {0};
        if (records[i].record.body.size > 0)
            require(bd_engine_restore(next.engine, records[i].kind, &records[i].record, &error),
                    error.message);
    }
    rig_close(&next);
}

void rig_close(fuzz_rig *rig) {
    rig_stop(rig);
    bd_engine_free(rig->engine);
    bd_segments_free(rig->segments);
    bd_buffer_free(&rig->store);
    bd_buffer_free(&rig->reply);
}

bool next_piece(bd_text *input, bd_text *piece) {
    if (input->size == 0)
        return false;
    const char *end = memmem(input->data, input->size, SEPARATOR, strlen(SEPARATOR));
    size_t size = end ? (size_t)(end - input->data) : input->size,
           taken = end ? size + strlen(SEPARATOR) : size;
    char *copy = malloc(size);
    require(copy, "out of memory");
    *piece = (bd_text){memcpy(copy, input->data, size), size};
    *input = (bd_text){input->data + taken, input->size - taken};
    return true;
}

bd_text packed_json(const char *format, ...) {
    static bd_writer packed;
    char text[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    bd_error error = {0};
    bd_writer_clear(&packed);
    require(bd_put_json_text(&packed, NULL, bd_text_of(text), &error), text);
    return (bd_text){packed.bytes.data, packed.bytes.size};
}
