/* bayesctl push: values from the command line, lines from stdin, or a file. */
#include "bayesctl/files/push_file.h"
#include "bayesctl/output.h"
#include "bayesctl/push_lines.h"
#include "bayesctl/reading_keys.h"

#include <inttypes.h>
#include <unistd.h>

static const ctl_option options[] = {
    {"name", "NAME", "the parameter, where the input does not name one"},
    {"var", "N|COLUMN", "the variance of the noise"},
    {"sd", "N|COLUMN", "or its standard deviation"},
    {"time", "TIME|COLUMN", "when it was measured, as Unix seconds or an ISO date (default: now)"},
    {"t", "N|COLUMN", "polynomial: the abscissa"},
    {"x", "N,N...|COLUMNS", "linear: the features"},
    {"trials", "N|COLUMN", "bernoulli: the trials that the value counts successes in"},
    {"exposure", "N|COLUMN", "poisson: the span that the value counts events in"},
    {"no-ack", NULL, "send to the ingest socket: no receipt, no retry, no errors (not for a file)"},
    {0},
};

static bool is_among(const ctl_option *option, const ctl_option *table) {
    while (table && table->name && table != option)
        table++;
    return table == option;
}

static bool refuse_file_options(ctl_call *call) {
    for (size_t i = 0; i < call->given_count; i++)
        if (is_among(call->given[i].option, call->command->shared_options))
            return ctl_misuse(call, "--%s needs a FILE; \"-\" is stdin", call->given[i].option->name);
    return true;
}

static void complain(void *log, const bayesd_rejection *rejection) {
    ctl_push_complain(log, rejection->tag, rejection->error.message);
}

/* Checks every argument before any value is sent. */
static bool read_arguments(ctl_call *call, ctl_reading *shared) {
    bd_error error = {0};
    size_t values = 0;
    if (shared->reading.name)
        return ctl_misuse(call, "the name is the first argument, so --name has no place");
    shared->reading.name = call->arguments[0];
    bool ok = bd_check_name(bd_text_of(shared->reading.name), BD_BAD_READING, &error);
    for (size_t i = 1; ok && i < call->argument_count; i++) {
        const char *word = call->arguments[i];
        if (ctl_parse_value(word, &shared->reading.value))
            values++;
        else if (bd_text_starts(bd_text_of(word), bd_text_of("time=")))
            ok = ctl_check_typed_time(word + strlen("time="), &error) &&
                 ctl_reading_assign(shared, word, &error);
        else if (strchr(word, '='))
            ok = ctl_reading_assign(shared, word, &error);
        else
            ok = bd_fail(&error, BD_BAD_READING, "the value \"%s\" is not a number", word);
    }
    return (ok && values > 0) || ctl_misuse(call, "%s", ok ? "no value is given" : error.message);
}

static bool push_arguments(ctl_call *call, bayesd_reading reading) {
    for (size_t i = 1; i < call->argument_count; i++) {
        if (!ctl_parse_value(call->arguments[i], &reading.value))
            continue;
        reading.tag++;
        if (!bayesd_add(call->client, &reading))
            return ctl_client_failed(call);
    }
    return true;
}

/* False where any reading was rejected. */
static bool report(const ctl_call *call, const ctl_push_log *log) {
    bayesd_counts counts = bayesd_count(call->client);
    counts.rejected += log->unreadable;
    if (call->connect.unacknowledged)
        printf(call->json ? "{\"sent\":%" PRIu64 ",\"rejected\":%" PRIu64 "}\n"
                          : "%" PRIu64 " sent, %" PRIu64 " rejected\n",
               counts.sent, counts.rejected);
    else
        printf(call->json ? "{\"accepted\":%" PRIu64 ",\"missing\":%" PRIu64 ",\"rejected\":%" PRIu64 "}\n"
                          : "%" PRIu64 " accepted, %" PRIu64 " missing, %" PRIu64 " rejected\n",
               counts.accepted, counts.missing, counts.rejected);
    if (counts.pending > 0)
        ctl_warn("%" PRIu64 " more had no receipt", counts.pending);
    return counts.rejected == 0;
}

static bool push_readings(ctl_call *call) {
    static ctl_push_log log; /* the client outlives this function */
    ctl_reading shared = {.reading.name = ctl_value(call, "name")};
    bool from_stdin = call->argument_count == 0;
    if (!refuse_file_options(call) || !ctl_reading_from_options(&shared, call) ||
        (!from_stdin && !read_arguments(call, &shared)))
        return false;
    log.place = from_stdin ? "line" : "value";
    call->connect.unacknowledged = ctl_flag(call, "no-ack");
    call->connect.on_rejection = complain;
    call->connect.context = &log;
    if (!ctl_client(call))
        return false;
    if (from_stdin)
        ctl_catch_stop();
    bool ok = from_stdin ? ctl_push_lines(call, &shared.reading, &log) : push_arguments(call, shared.reading);
    ok = ok && (bayesd_flush(call->client) || ctl_client_failed(call));
    if (ok && ctl_stopping())
        ok = bd_fail(&call->error, BD_UNAVAILABLE, "stopped before the end of the input");
    return report(call, &log) && ok;
}

static bool run_push(ctl_call *call) {
    if (call->argument_count != 1)
        return push_readings(call);
    if (ctl_flag(call, "no-ack"))
        return ctl_misuse(call, "a file is always acknowledged, so --no-ack has no place");
    const char *path = call->arguments[0];
    if (strcmp(path, "-") != 0 && !strchr(path, '.') && access(path, F_OK) != 0)
        return bd_fail(
            &call->error, BD_BAD_REQUEST,
            "there is no file \"%s\"; a parameter needs values after it, or --name before it to take "
            "them from stdin",
            path);
    return ctl_push_file(call);
}

const ctl_command ctl_push_command = {
    .name = "push",
    .usage = "NAME VALUE... [KEY=VALUE]...\n< LINES\nFILE",
    .summary = "Send readings, and wait until they are on disk",
    .details = "A line on stdin is NAME VALUE [KEY=VALUE]..., or a reading as a JSON object; with --name it "
               "starts at the VALUE. The keys are var, sd, time, t, x, trials and exposure, and the options "
               "of those names give their defaults. NA is a missing value.\n"
               "A FILE is CSV or JSON Lines, and for it those options name columns. Pushed again, it goes on "
               "where it stopped.\n"
               "Each reading counts once, also if the daemon restarts. The exit status is 0 only where none "
               "was rejected and all are on disk.",
    .example = "bayesctl push freezer/temp -18.2 -18.4 --sd 0.5\n"
               "echo 'shop/errors 3 trials=200' | bayesctl push\n"
               "./sensor | bayesctl push --name boiler/temp\n"
               "bayesctl push history.csv --name boiler/temp --time date --value temperature",
    .options = options,
    .shared_options = ctl_push_file_options,
    .most = SIZE_MAX,
    .run = run_push,
};
