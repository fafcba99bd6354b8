#include "bayesctl/files/push_file.h"

#include "bayesctl/files/batch.h"
#include "bayesctl/files/progress.h"
#include "bayesctl/files/resume.h"
#include "bayesctl/output.h"
#include "bayesctl/reply.h"

const ctl_option ctl_push_file_options[] = {
    FILE_OPTIONS,
    {"after", "TIME", "only the rows after this time; \"last\" is the newest that this file has given"},
    {"again", NULL, "send every row, whatever was loaded before"},
    {0},
};

static bool read_after(ctl_call *call, file_source *source, const file_ledger *ledger) {
    const char *given = ctl_value(call, "after");
    time_format format = source->options.time;
    double after_s = 0;
    if (!given)
        return true;
    if (!plan_has(&source->plan, ROLE_TIME))
        return ctl_misuse(call, "--after needs a column of times; name it with --time");
    if (strcmp(given, "last") == 0) {
        source->after_ms = ledger_newest_ms(ledger);
        return !source->table.file.piped || ctl_misuse(call, "--after last needs a file, not a stream");
    }
    if (time_parse(&format, bd_text_of(given), &after_s) != TIME_READ)
        return ctl_misuse(call, "--after takes a time such as 2024-01-31T12:00Z, or last, not \"%s\"", given);
    source->after_ms = to_milliseconds(after_s);
    return true;
}

typedef struct {
    ctl_call *call;
    file_ledger *ledger;
    file_reader *reader;
    file_batch batches[2]; /* one is read while the daemon has the other */
    bd_buffer packed;
} file_push;

static bool submit(file_push *push, const file_batch *batch) {
    ctl_call *call = push->call;
    ledger_entry *load = &push->ledger->load;
    load->seq = ledger_seq(push->reader);
    bd_buffer_clear(&push->packed);
    return batch_pack(batch, push->reader, &push->packed, &call->error) &&
           (bayesd_submit(call->client, load->producer, load->seq, push->packed.data, push->packed.size) ||
            ctl_client_failed(call));
}

static bool settle(file_push *push, const file_batch *batch) {
    ctl_call *call = push->call;
    bayesd_bytes reply;
    if (!bayesd_settle(call->client, &reply)) {
        if (ctl_client_error_is(call, BD_STALE_SEQ))
            bd_fail(&call->error, BD_CONFLICT, "another push is loading the same file");
        return ctl_client_failed(call);
    }
    if (!bd_document_parse(&call->reply, reply.data, reply.size, &call->error))
        return false;
    batch_account(batch, &call->reply.root, &push->reader->tally);
    return true;
}

static bool send_batches(file_push *push) {
    bd_error *error = &push->call->error;
    file_batch *current = &push->batches[0];
    file_batch *next = &push->batches[1];
    ctl_request(push->call, "stats");
    const msgpack_object *stats = ctl_ask(push->call);
    size_t frame_bytes = (size_t)fmax(ctl_number_at(stats, "max_frame"), BD_LEAST_FRAME);
    bool ok = stats && batch_fill(current, push->reader, frame_bytes, error);
    while (ok && current->count > 0 && reader_check(push->reader, error)) {
        if (ctl_stopping())
            return bd_fail(error, BD_UNAVAILABLE, "stopped; the same command will go on from here");
        ok = submit(push, current) && batch_fill(next, push->reader, frame_bytes, error) &&
             settle(push, current) && (next->count == 0 || ledger_note_begun(push->ledger));
        progress_show(push->reader);
        file_batch *sent = current;
        current = next;
        next = sent;
    }
    return ok && reader_check(push->reader, error) &&
           ledger_note_finished(push->ledger, to_milliseconds(push->reader->newest_s));
}

static bool print_json(ctl_call *call, const file_tally *tally) {
    bd_writer writer = {0};
    bd_put_map(&writer, NULL);
    tally_put(tally, &writer);
    bd_put_end(&writer);
    bool ok = (!writer.bytes.failed || bd_fail_memory(&call->error)) &&
              bd_document_parse(&call->reply, writer.bytes.data, writer.bytes.size, &call->error);
    if (ok)
        ctl_print_json(&call->reply.root);
    bd_writer_free(&writer);
    return ok;
}

static bool report(ctl_call *call, const file_reader *reader) {
    const file_source *source = reader->source;
    tally_warn(&reader->tally, source->options.path);
    if (call->json)
        return print_json(call, &reader->tally);
    plan_print(&source->plan, &source->table);
    if (source->only_name.data)
        printf("The parameter is %.*s.\n", BD_TEXT_ARGS(source->only_name));
    tally_print(&reader->tally);
    return true;
}

static bool push_source(ctl_call *call, file_source *source) {
    file_ledger ledger;
    if (!ledger_open(&ledger, call, source) || !read_after(call, source, &ledger))
        return false;
    file_push push = {
        .call = call, .ledger = &ledger, .reader = resume_reading(&ledger, source, ctl_flag(call, "again"))};
    if (!push.reader)
        return false;
    ctl_catch_stop();
    bool ok = send_batches(&push);
    progress_clear();
    ok = report(call, push.reader) && ok && push.reader->tally.rejected == 0;
    batch_free(&push.batches[0]);
    batch_free(&push.batches[1]);
    bd_buffer_free(&push.packed);
    reader_free(push.reader);
    return ok;
}

bool ctl_push_file(ctl_call *call) {
    file_source source;
    bool ok = source_open(&source, call) && push_source(call, &source);
    source_close(&source);
    return ok;
}
