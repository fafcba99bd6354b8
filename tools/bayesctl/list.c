/* bayesctl list: every page of the daemon's `list`, as one. */
#include "bayesctl/cells.h"
#include "bayesctl/command.h"
#include "bayesctl/figures.h"
#include "bayesctl/output.h"
#include "bayesctl/reply.h"

#include <math.h>
#include <stdio.h>

enum { PAGE = 1000 };

static void add_rows(ctl_table *table, const msgpack_object *summary) {
    for (size_t i = 0; i < ctl_components(summary); i++) {
        bd_text label = ctl_label(summary, i);
        bd_text unit = ctl_unit(summary);
        if (i == 0) {
            ctl_cell(table, "%.*s", BD_TEXT_ARGS(ctl_text_at(summary, "name")));
            ctl_cell(table, "%.*s", BD_TEXT_ARGS(ctl_text_at(summary, "model")));
            ctl_cell(table, "%.0f", ctl_number_at(summary, "n"));
        } else {
            ctl_cells(table, "", "", "", NULL);
        }
        ctl_cell(
            table, "%.*s%s%s%s%.*s", BD_TEXT_ARGS(label), label.size ? " " : "",
            ctl_plus_minus(ctl_component(summary, "mean", i), sqrt(ctl_component(summary, "var", i))).text,
            unit.size ? " " : "", BD_TEXT_ARGS(unit));
        ctl_status_cell(table, i == 0 ? summary : NULL);
    }
}

static const msgpack_object *ask_page(ctl_call *call, bd_text after, int64_t limit) {
    bd_writer *request = ctl_request(call, "list");
    bd_put_integer(request, "limit", limit < PAGE ? limit : PAGE);
    if (call->argument_count > 0)
        bd_put_string(request, "prefix", call->arguments[0]);
    if (after.data)
        bd_put_text(request, "after", after);
    if (ctl_flag(call, "contains"))
        bd_put_string(request, "contains", ctl_value(call, "contains"));
    if (ctl_flag(call, "status"))
        bd_put_string(request, "status", ctl_value(call, "status"));
    if (ctl_flag(call, "firing"))
        bd_put_bool(request, "firing", true);
    return ctl_ask(call);
}

static bool run_list(ctl_call *call) {
    int64_t limit = INT32_MAX, shown = 0;
    if (!ctl_integer(call, "limit", 1, INT32_MAX, &limit))
        return false;
    ctl_table table = {.layout = "llrll"};
    const msgpack_object *page = ask_page(call, (bd_text){0}, limit), *next = NULL;
    if (page && call->json)
        printf("{\"ok\":true,\"parameters\":[");
    else if (page)
        ctl_cells(&table, "NAME", "MODEL", "N", "ESTIMATE ± SD", "STATUS", NULL);
    for (; page; page = ask_page(call, bd_object_text(next), limit - shown)) {
        const msgpack_object *summaries = bd_object_get(page, "parameters");
        for (size_t i = 0; i < bd_object_length(summaries); i++, shown++) {
            if (call->json) {
                printf("%s", shown > 0 ? "," : "");
                ctl_write_json(bd_object_at(summaries, i));
            } else {
                add_rows(&table, bd_object_at(summaries, i));
            }
        }
        next = bd_object_get(page, "next");
        if (!bd_object_text(next).data || shown >= limit)
            break;
    }
    ctl_table_print(&table);
    if (page && call->json) {
        printf("],\"next\":");
        ctl_write_json(next);
        printf("}\n");
    }
    return page != NULL;
}

const ctl_command ctl_list_command = {
    .name = "list",
    .usage = "[PREFIX]",
    .summary = "List parameters with their estimates",
    .example = "bayesctl list boiler/\nbayesctl list --status stale",
    .options = (const ctl_option[]){{"contains", "TEXT", "only names that hold the text, in either case"},
                                    {"status", "STATUS", "only those with this status"},
                                    {"firing", NULL, "only those with a firing alert"},
                                    {"limit", "N", "at most so many (default: all)"},
                                    {0}},
    .most = 1,
    .run = run_list,
};
