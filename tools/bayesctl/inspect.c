/* The commands that ask about one parameter, or about the daemon. */
#include "bayesctl/cells.h"
#include "bayesctl/figures.h"
#include "bayesctl/reading_keys.h"
#include "bayesctl/reply.h"
#include "bayesctl/summary.h"

#include <float.h>
#include <math.h>

static const double refit_timeout_s = 3600;

enum { DEFAULT_DRAWS = 1000 };

static bool run_get(ctl_call *call) {
    ctl_request_about(call, "get");
    return ctl_show(call, ctl_print_summary);
}

const ctl_command ctl_get_command = {
    .name = "get",
    .usage = "NAME",
    .summary = "Show a parameter's estimate, status and alerts",
    .example = "bayesctl get boiler/temp\nbayesctl get boiler/temp --json | jq .mean",
    .least = 1,
    .most = 1,
    .run = run_get,
};

static bool run_refit(ctl_call *call) {
    if (!ctl_flag(call, "timeout")) {
        /* A missing daemon is still reported promptly. */
        ctl_request(call, "stats");
        if (!ctl_ask(call))
            return false;
        bayesd_set_timeout(call->client, refit_timeout_s);
    }
    ctl_request_about(call, "refit");
    return ctl_show(call, ctl_print_summary);
}

const ctl_command ctl_refit_command = {
    .name = "refit",
    .usage = "NAME",
    .summary = "Fit all readings so far, and show the result",
    .details = "It waits up to an hour for the fit, unless --timeout says otherwise.",
    .example = "bayesctl refit river/peak",
    .least = 1,
    .most = 1,
    .run = run_refit,
};

static void print_prediction(const msgpack_object *prediction) {
    double mean = ctl_number_at(prediction, "mean"), sd = sqrt(ctl_number_at(prediction, "var"));
    ctl_table table = {.layout = "lll"};
    ctl_cells(&table, "", "ESTIMATE ± SD", "95% INTERVAL", NULL);
    ctl_cells(&table, "true value", ctl_plus_minus(mean, sd).text,
              ctl_interval(ctl_number_at(prediction, "lower"), ctl_number_at(prediction, "upper"), sd).text,
              NULL);
    ctl_cells(&table, "new reading",
              ctl_plus_minus(mean, sqrt(ctl_number_at(prediction, "reading_var"))).text, "", NULL);
    ctl_table_print(&table);
}

static bool run_predict(ctl_call *call) {
    ctl_reading where = {0};
    if (!ctl_reading_from_options(&where, call))
        return false;
    bd_writer *request = ctl_request_about(call, "predict");
    if (where.reading.t)
        bd_put_number(request, "t", *where.reading.t);
    if (where.reading.time)
        bd_put_number(request, "time", *where.reading.time);
    if (where.reading.x)
        bd_put_numbers(request, "x", where.reading.x, where.reading.features);
    return ctl_show(call, print_prediction);
}

const ctl_command ctl_predict_command = {
    .name = "predict",
    .usage = "NAME",
    .summary = "Predict the value at a time or a point",
    .example = "bayesctl predict rocket/height --t 12\nbayesctl predict house/power --x 21.5,3",
    .options = (const ctl_option[]){{"time", "TIME", "Unix seconds or an ISO date (default: now)"},
                                    {"t", "N", "polynomial: the abscissa"},
                                    {"x", "N,N...", "linear: the features"},
                                    {0}},
    .least = 1,
    .most = 1,
    .run = run_predict,
};

/* Draws are for further computation, so they keep every digit. */
static void print_draws(const msgpack_object *reply) {
    const msgpack_object *draws = bd_object_get(reply, "draws");
    for (size_t i = 0; i < bd_object_length(draws); i++) {
        const msgpack_object *draw = bd_object_at(draws, i);
        size_t components = bd_object_length(draw);
        printf("%.17g", bd_object_number(components ? bd_object_at(draw, 0) : draw));
        for (size_t component = 1; component < components; component++)
            printf("\t%.17g", bd_object_number(bd_object_at(draw, component)));
        putchar('\n');
    }
}

static bool run_draws(ctl_call *call) {
    int64_t count = DEFAULT_DRAWS, seed = 0;
    if (!ctl_integer(call, "count", 1, INT32_MAX, &count) || !ctl_integer(call, "seed", 0, 1LL << 52, &seed))
        return false;
    bd_writer *request = ctl_request_about(call, "draws");
    bd_put_integer(request, "count", count);
    if (ctl_flag(call, "seed"))
        bd_put_integer(request, "seed", seed);
    return ctl_show(call, print_draws);
}

const ctl_command ctl_draws_command = {
    .name = "draws",
    .usage = "NAME",
    .summary = "Print random draws from the posterior",
    .details = "Each line is one draw, with tabs between a vector model's components.",
    .example = "bayesctl draws river/peak --count 4000 > draws.tsv",
    .options = (const ctl_option[]){{"count", "N", "how many (default: 1000)"},
                                    {"seed", "N", "the same seed gives the same draws"},
                                    {0}},
    .least = 1,
    .most = 1,
    .run = run_draws,
};

static void print_stats(const msgpack_object *stats) {
    ctl_table table = {.layout = "ll"};
    for (size_t i = 0; i < stats->via.map.size; i++) {
        const msgpack_object_kv *entry = &stats->via.map.ptr[i];
        if (bd_text_is(bd_object_text(&entry->key), "ok"))
            continue;
        ctl_value_cell(&table, &entry->key, 0);
        ctl_value_cell(&table, &entry->val, FLT_DIG);
    }
    ctl_table_print(&table);
}

static bool run_stats(ctl_call *call) {
    ctl_request(call, "stats");
    return ctl_show(call, print_stats);
}

const ctl_command ctl_stats_command = {
    .name = "stats",
    .summary = "Show the daemon's counters",
    .example = "bayesctl stats",
    .run = run_stats,
};
