/* bayesctl fit: a file through an engine of our own. */
#include "base/clock.h"
#include "bayesctl/files/batch.h"
#include "bayesctl/files/progress.h"
#include "bayesctl/output.h"
#include "bayesctl/reply.h"
#include "bayesctl/summary.h"
#include "engine/local.h"
#include "models/refit/options.h"
#include "wire/settings.h"

/* Each sets the spec's key of the same name. A placeholder with a comma marks a list. */
static const ctl_option spec_options[] = {
    {"model", "MODEL", "default: normal"},
    {"method", "METHOD", "mle, map, laplace (default), svi or mcmc"},
    {"prior", "PRIOR", "weak (default), empirical, or a map as JSON"},
    {"quantiles", "P,P...", "the quantiles of the readings to report"},
    {"return-periods", "N,N...", "extremes: the return levels to report (default: 10,100)"},
    {"tail", "SIDE", "extremes: upper (default) or lower"},
    {"block", "BLOCK", "gev, gumbel: fit the maximum of each day, month, year or so many seconds"},
    {"block-start", "MM-DD", "gev, gumbel: the day that a year starts on"},
    {"threshold", "N", "gpd: fit the excesses over this"},
    {"decluster", "SECONDS", "gpd: excesses as close as this are one event"},
    {"period", "BLOCK", "gpd: what return periods are counted in"},
    {"per-period", "N", "gpd: or how many readings make a period"},
    {"degree", "N", "polynomial: the highest power"},
    {"noise-var", "N", "the variance of the noise, where it is known"},
    {"seed", "N", "for svi and mcmc"},
    {"unit", "TEXT", "the readings' unit"},
    {0},
};

typedef struct {
    ctl_call *call;
    bd_local *engine;
    bd_settings spec;
    double now_s; /* for the engine */
} file_fit;

/* Sends the call's request. NULL on a refusal, which is then the call's error. */
static const msgpack_object *ask(file_fit *fit) {
    ctl_call *call = fit->call;
    const bd_buffer *request = &call->request.bytes;
    bd_put_end(&call->request);
    if (request->failed) {
        bd_fail_memory(&call->error);
        return NULL;
    }
    bd_text reply = bd_local_request(fit->engine, (bd_text){request->data, request->size}, fit->now_s);
    if (!bd_document_parse(&call->reply, reply.data, reply.size, &call->error))
        return NULL;
    const msgpack_object *root = &call->reply.root;
    if (bd_object_true(bd_object_get(root, "ok")))
        return root;
    bool unsupported = bd_text_is(ctl_text_at(root, "code"), bd_code_name(BD_UNSUPPORTED));
    bd_text cause = ctl_text_at(root, "error");
    bd_fail(&call->error, unsupported ? BD_UNSUPPORTED : BD_BAD_REQUEST, "%.*s", (int)cause.size, cause.data);
    return NULL;
}

static bool set_from_option(file_fit *fit, const ctl_option *option, bd_error *error) {
    const char *value = ctl_value(fit->call, option->name);
    char list[BD_MESSAGE_SIZE];
    if (value && strchr(option->value, ',') && *value != '[') {
        snprintf(list, sizeof list, "[%s]", value);
        value = list;
    }
    return !value || bd_settings_set(&fit->spec, bd_text_of(option->name), value, error);
}

static bool set_if_absent(file_fit *fit, const char *key, const char *value, bd_error *error) {
    return json_object_get(fit->spec.map, key) || bd_settings_set(&fit->spec, bd_text_of(key), value, error);
}

static bool read_spec(file_fit *fit, size_t features) {
    ctl_call *call = fit->call;
    bd_error error = {0};
    bool ok = true;
    for (const ctl_option *option = spec_options; ok && option->name; option++)
        ok = set_from_option(fit, option, &error);
    for (size_t i = 1; ok && i < call->argument_count; i++)
        ok = i == 1 && !strchr(call->arguments[i], '=')
                 ? bd_settings_set(&fit->spec, bd_text_of("model"), call->arguments[i], &error)
                 : bd_settings_assign(&fit->spec, call->arguments[i], &error);
    char count[sizeof "18446744073709551615"];
    snprintf(count, sizeof count, "%zu", features);
    ok = ok && set_if_absent(fit, "model", features > 0 ? "linear" : "normal", &error) &&
         (features == 0 || set_if_absent(fit, "features", count, &error));
    return ok || ctl_misuse(call, "%s", error.message);
}

static bool define(file_fit *fit) {
    bd_writer *request = ctl_request(fit->call, "define");
    bd_put_string(request, "name", "*");
    return bd_put_settings(request, "spec", &fit->spec, &fit->call->error) && ask(fit);
}

/* Sets an option that suits a file better than a stream, where the user has not and the model has it. */
static void offer(file_fit *fit, const char *key, json_int_t value) {
    if (json_object_get(fit->spec.map, key))
        return;
    json_object_set_new(fit->spec.map, key, json_integer(value));
    if (!define(fit))
        json_object_del(fit->spec.map, key);
    fit->call->error.code = BD_NO_ERROR;
}

static bool observe(file_fit *fit, const file_batch *batch, file_reader *reader) {
    bd_writer *request = ctl_request(fit->call, "observe");
    bd_put_packed(request, "readings", "", 0);
    const msgpack_object *reply =
        batch_pack(batch, reader, &request->bytes, &fit->call->error) ? ask(fit) : NULL;
    if (reply)
        batch_account(batch, reply, &reader->tally);
    return reply;
}

static bool observe_all(file_fit *fit, file_reader *reader) {
    bd_error *error = &fit->call->error;
    file_batch batch = {0};
    while (batch_fill(&batch, reader, BD_DEFAULT_LIMITS.frame_bytes, error) && batch.count > 0 &&
           observe(fit, &batch, reader))
        progress_show(reader);
    progress_clear();
    batch_free(&batch);
    return error->code == BD_NO_ERROR && reader_check(reader, error);
}

static bool show_parameter(file_fit *fit, const char *name) {
    ctl_call *call = fit->call;
    bd_put_string(ctl_request(call, "refit"), "name", name);
    const msgpack_object *summary = ask(fit);
    if (!summary && call->error.code == BD_UNSUPPORTED) {
        call->error.code = BD_NO_ERROR;
        bd_put_string(ctl_request(call, "get"), "name", name);
        summary = ask(fit);
    }
    if (summary && call->json) {
        ctl_print_json(summary);
    } else if (summary) {
        putchar('\n');
        ctl_print_summary(summary);
    }
    return summary;
}

static bool show_parameters(file_fit *fit) {
    for (char name[BD_MAX_NAME + 1] = "";;) {
        bd_writer *request = ctl_request(fit->call, "list");
        bd_put_integer(request, "limit", 1);
        if (*name)
            bd_put_string(request, "after", name);
        const msgpack_object *page = ask(fit);
        const msgpack_object *next = bd_object_at(bd_object_get(page, "parameters"), 0);
        if (!next)
            return page;
        snprintf(name, sizeof name, "%.*s", BD_TEXT_ARGS(ctl_text_at(next, "name")));
        /* A value that moves is reported as of its last reading, and not blurred by the years since. */
        if (isfinite(ctl_number_at(next, "time")))
            fit->now_s = ctl_number_at(next, "time");
        if (!show_parameter(fit, name))
            return false;
    }
}

static bool report(file_fit *fit, const file_reader *reader) {
    const file_source *source = reader->source;
    tally_warn(&reader->tally, source->options.path);
    if (!fit->call->json) {
        plan_print(&source->plan, &source->table);
        if (!plan_has(&source->plan, ROLE_TIME))
            puts("With no times, the rows are taken one second apart, from the start of 1970.");
        tally_print(&reader->tally);
    }
    if (reader->tally.accepted == 0)
        return bd_fail(&fit->call->error, BD_BAD_REQUEST, "%s: there is no reading to fit",
                       source->options.path);
    return show_parameters(fit) && reader->tally.rejected == 0;
}

static bool fit_source(file_fit *fit, file_source *source) {
    if (!read_spec(fit, source->plan.roles[ROLE_X].count) || !define(fit))
        return false;
    offer(fit, "keep", BD_MAX_KEEP);
    offer(fit, "refit_every", 0);
    source->count_time = true;
    file_reader *reader = reader_new(source, &fit->call->error);
    bool ok = reader && observe_all(fit, reader) && report(fit, reader);
    reader_free(reader);
    return ok;
}

static bool run_fit(ctl_call *call) {
    file_source source;
    file_fit fit = {.call = call, .engine = bd_local_new(), .now_s = bd_wall_seconds()};
    if (!fit.engine)
        return bd_fail_memory(&call->error);
    bool ok = source_open(&source, call) && fit_source(&fit, &source);
    source_close(&source);
    bd_settings_free(&fit.spec);
    bd_local_free(fit.engine);
    return ok;
}

const ctl_command ctl_fit_command = {
    .name = "fit",
    .usage = "FILE [MODEL] [KEY=VALUE]...",
    .summary = "Fit a model to a CSV or JSON Lines file, without a daemon",
    .details =
        "KEY=VALUE sets any key of the spec, as for define; the usual ones are options too. A FILE of - is "
        "stdin.\n"
        "Columns are recognised by their titles unless options name them. Each parameter in the file "
        "gets its own report, or with --json its own line.",
    .example = "bayesctl fit floods.csv --value peak --model gev --return-periods 10,100,1000\n"
               "bayesctl fit rain.csv gpd threshold=30 period=year method=mcmc --json\n"
               "bayesctl fit trial.csv --value yield --x dose,temperature",
    .options = spec_options,
    .shared_options = (const ctl_option[]){FILE_OPTIONS, {0}},
    .least = 1,
    .most = SIZE_MAX,
    .local = true,
    .run = run_fit,
};
