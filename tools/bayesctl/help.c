#include "bayesctl/help.h"

#include "bayesctl/arguments.h"

#include <stdio.h>

enum { LINE_WIDTH = 80, HELP_COLUMN = 26 };

/* Prints a paragraph from `column` on, and returns what follows it. */
static const char *print_wrapped(const char *text, int column, int indent) {
    for (bool first = true; *text && *text != '\n'; first = false) {
        int length = (int)strcspn(text, " \n");
        if (!first && column + 1 + length >= LINE_WIDTH)
            column = printf("\n%*s", indent, "") - 1;
        else if (!first)
            column += printf(" ");
        column += printf("%.*s", length, text);
        text += length + (text[length] == ' ');
    }
    putchar('\n');
    return text + (*text == '\n');
}

static void print_entry(int column, const char *help) {
    if (column + 2 > HELP_COLUMN)
        column = printf("\n") - 1;
    printf("%*s", HELP_COLUMN - column, "");
    print_wrapped(help, HELP_COLUMN, HELP_COLUMN);
}

static void print_option(const ctl_option *option) {
    print_entry(
        printf("  --%s%s%s", option->name, option->value ? " " : "", option->value ? option->value : ""),
        option->help);
}

static void print_options(const char *heading, const ctl_option *table) {
    printf("\n%s:\n", heading);
    for (; table->name; table++)
        print_option(table);
}

static void print_usage(const ctl_command *command) {
    const char *form = command->usage ? command->usage : "";
    const char *lead = "Usage:";
    do {
        int length = (int)strcspn(form, "\n");
        printf("%s bayesctl %s [OPTION]...%s%.*s\n", lead, command->name, length ? " " : "", length, form);
        form += length + (form[length] == '\n');
        lead = "  or: ";
    } while (*form);
}

static void print_examples(const char *lines) {
    printf("\nExamples:\n");
    while (*lines) {
        int length = (int)strcspn(lines, "\n");
        printf("  $ %.*s\n", length, lines);
        lines += length + (lines[length] == '\n');
    }
}

static void print_command_help(const ctl_command *command) {
    print_usage(command);
    print_wrapped(command->summary, 0, 0);
    for (const char *details = command->details; details && *details;) {
        putchar('\n');
        details = print_wrapped(details, 0, 0);
    }
    const ctl_option *options[CTL_MAX_OPTIONS];
    size_t count = ctl_own_options(command, options);
    printf("\nOptions:\n");
    for (size_t i = 0; i < count; i++)
        print_option(options[i]);
    for (const ctl_option *option = ctl_common_options; option->name; option++)
        print_option(option);
    if (!command->local)
        print_options("Connection", ctl_connection_options);
    print_examples(command->example);
}

static void print_overview(void) {
    printf("Usage: bayesctl COMMAND [OPTION]... [ARGUMENT]...\n"
           "Send readings to bayesd, and ask it for estimates.\n\n"
           "Each command has a --help of its own. The exit status is 0 on success, 1 on\n"
           "failure, and 2 for a mistake in the command line.\n\nCommands:\n");
    for (const ctl_command *const *command = ctl_commands; *command; command++)
        print_entry(printf("  %s", (*command)->name), (*command)->summary);
    print_options("Options", ctl_common_options);
    print_options("Connection", ctl_connection_options);
    print_examples("bayesctl push boiler/temp 71.2 70.8 71.5 70.9\nbayesctl get boiler/temp");
}

void ctl_print_help(const ctl_command *command) {
    if (command)
        print_command_help(command);
    else
        print_overview();
}

static bool run_help(ctl_call *call) {
    const ctl_command *command = call->argument_count ? ctl_find_command(call->arguments[0]) : NULL;
    if (call->argument_count && !command)
        return ctl_misuse(call, "unknown command \"%s\"", call->arguments[0]);
    ctl_print_help(command);
    return true;
}

const ctl_command ctl_help_command = {
    .name = "help",
    .usage = "[COMMAND]",
    .summary = "Explain a command",
    .example = "bayesctl help push",
    .most = 1,
    .local = true,
    .run = run_help,
};
