/* The commands that manage parameters and templates. */
#include "bayesctl/cells.h"
#include "bayesctl/command.h"
#include "wire/settings.h"

#include <float.h>

static bool put_spec(ctl_call *call, bd_writer *request, bd_error *error) {
    const char *first = call->arguments[1] + strspn(call->arguments[1], " \t\r\n");
    if (*first == '{' && call->argument_count > 2)
        return bd_fail(error, BD_BAD_SPEC, "a JSON spec is one argument; put it in quotes");
    if (*first == '{')
        return bd_put_json_text(request, "spec", bd_text_of(first), error);
    bd_settings settings = {0};
    bool ok = strchr(first, '=') ? bd_settings_assign(&settings, first, error)
                                 : bd_settings_set(&settings, bd_text_of("model"), first, error);
    for (size_t i = 2; ok && i < call->argument_count; i++)
        ok = bd_settings_assign(&settings, call->arguments[i], error);
    ok = ok && bd_put_settings(request, "spec", &settings, error);
    bd_settings_free(&settings);
    return ok;
}

static bool run_define(ctl_call *call) {
    bd_writer *request = ctl_request_about(call, "define");
    bd_error error = {0};
    if (!put_spec(call, request, &error))
        return ctl_misuse(call, "%s", error.message);
    if (ctl_flag(call, "reset"))
        bd_put_bool(request, "reset", true);
    return ctl_show(call, NULL);
}

const ctl_command ctl_define_command = {
    .name = "define",
    .usage = "NAME [MODEL] [KEY=VALUE]...\nNAME JSON",
    .summary = "Set the model of a parameter or a template",
    .details =
        "A NAME that ends in * is a template, for parameters that are created later. In a KEY, dots "
        "nest: prior.mean=20, alerts.hot.above=80.\n"
        "The spec replaces the old one whole. A change that would discard what was learned needs --reset.",
    .example = "bayesctl define boiler/temp level unit=C alerts.hot.above=80\n"
               "bayesctl define 'river/*' '{\"model\": \"gev\", \"block\": \"year\"}'",
    .options = (const ctl_option[]){{"reset", NULL, "forget the readings so far"}, {0}},
    .least = 2,
    .most = SIZE_MAX,
    .run = run_define,
};

static void print_templates(const msgpack_object *reply) {
    const msgpack_object *templates = bd_object_get(reply, "templates");
    ctl_table table = {.layout = "ll"};
    ctl_cells(&table, "NAME", "SPEC", NULL);
    for (size_t i = 0; i < bd_object_length(templates); i++) {
        ctl_value_cell(&table, bd_object_get(bd_object_at(templates, i), "name"), 0);
        ctl_value_cell(&table, bd_object_get(bd_object_at(templates, i), "spec"), DBL_DIG);
    }
    ctl_table_print(&table);
}

static bool run_templates(ctl_call *call) {
    ctl_request(call, "templates");
    return ctl_show(call, print_templates);
}

const ctl_command ctl_templates_command = {
    .name = "templates",
    .summary = "List the templates",
    .example = "bayesctl templates",
    .run = run_templates,
};

static bool run_op_of_same_name(ctl_call *call) {
    ctl_request_about(call, call->command->name);
    return ctl_show(call, NULL);
}

const ctl_command ctl_reset_command = {
    .name = "reset",
    .usage = "NAME",
    .summary = "Forget a parameter's readings, and keep its spec",
    .example = "bayesctl reset boiler/temp",
    .least = 1,
    .most = 1,
    .run = run_op_of_same_name,
};

const ctl_command ctl_delete_command = {
    .name = "delete",
    .usage = "NAME",
    .summary = "Remove a parameter or a template",
    .details = "Parameters that a template has created stay when it goes.",
    .example = "bayesctl delete boiler/temp\nbayesctl delete 'river/*'",
    .least = 1,
    .most = 1,
    .run = run_op_of_same_name,
};
