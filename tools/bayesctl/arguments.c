#include "bayesctl/arguments.h"

#include <assert.h>
#include <ctype.h>
#include <getopt.h>
#include <stdlib.h>

const ctl_option ctl_common_options[] = {
    {"json", NULL, "print JSON, for scripts"},
    {"help", NULL, "print help, with examples"},
    {"version", NULL, "print the version"},
    {0},
};

const ctl_option ctl_connection_options[] = {
    {"control", "ENDPOINT", "default: $BAYESD_CONTROL, or tcp://127.0.0.1:7752"},
    {"ingest", "ENDPOINT", "default: $BAYESD_INGEST, or tcp://127.0.0.1:7750"},
    {"feed", "ENDPOINT", "default: $BAYESD_FEED, or tcp://127.0.0.1:7751"},
    {"key", "FILE", "this client's secret key (default: $BAYESD_KEY)"},
    {"server-key", "FILE", "the daemon's public key (default: $BAYESD_SERVER_KEY)"},
    {"timeout", "SECONDS",
     "how long to wait for the daemon; inf is for ever (default: 3 to reach it, then 60)"},
    {0},
};

enum { POSITIONAL = 1, FIRST_OPTION = 256 }; /* as getopt_long returns them */

typedef struct {
    const ctl_option *known[CTL_MAX_OPTIONS];
    struct option table[CTL_MAX_OPTIONS + 1];
} grammar;

const ctl_command *ctl_find_command(const char *name) {
    for (const ctl_command *const *command = ctl_commands; *command; command++)
        if (strcmp((*command)->name, name) == 0)
            return *command;
    return NULL;
}

static size_t add_options(const ctl_option **options, size_t count, const ctl_option *table) {
    for (; table && table->name; table++) {
        size_t at = 0;
        while (at < count && strcmp(options[at]->name, table->name) != 0)
            at++;
        assert(at < CTL_MAX_OPTIONS);
        if (at == count)
            options[count++] = table;
    }
    return count;
}

size_t ctl_own_options(const ctl_command *command, const ctl_option *options[CTL_MAX_OPTIONS]) {
    return add_options(options, add_options(options, 0, command->options), command->shared_options);
}

static void learn_options(grammar *rules, const ctl_command *command) {
    size_t count = command ? ctl_own_options(command, rules->known) : 0;
    count = add_options(rules->known, count, ctl_common_options);
    if (!command || !command->local)
        count = add_options(rules->known, count, ctl_connection_options);
    for (size_t i = 0; i < count; i++)
        rules->table[i] = (struct option){.name = rules->known[i]->name,
                                          .has_arg = rules->known[i]->value ? required_argument : no_argument,
                                          .val = FIRST_OPTION + (int)i};
    rules->table[count] = (struct option){0};
}

/* The first argument names the command, whose options count from there on. */
static bool take_argument(ctl_call *call, grammar *rules, char *word) {
    if (call->command) {
        call->arguments[call->argument_count++] = word;
        return true;
    }
    call->command = ctl_find_command(word);
    learn_options(rules, call->command);
    return call->command || ctl_misuse(call, "unknown command \"%s\"", word);
}

static bool is_negative_number(const char *word) {
    return word[0] == '-' && (isdigit((unsigned char)word[1]) || word[1] == '.');
}

/* getopt_long takes abbreviations, by which a --time that a command lacks would pass for --timeout. */
static bool is_spelt_out(const char *word, const ctl_option *option) {
    return strcspn(word, "=") == strlen("--") + strlen(option->name);
}

static bool take_words(ctl_call *call, int count, char **words) {
    grammar rules;
    learn_options(&rules, NULL);
    bool ok = true;
    while (ok && optind < count) {
        const char *word = words[optind];
        if (optind > 1 && is_negative_number(word)) {
            ok = take_argument(call, &rules, words[optind++]);
            continue;
        }
        int found = getopt_long(count, words, "-:h", rules.table, NULL);
        if (found == -1)
            break;
        if (found == POSITIONAL)
            ok = take_argument(call, &rules, optarg);
        else if (found == 'h')
            call->given[call->given_count++] = (ctl_given){&ctl_common_options[1], ""};
        else if (found >= FIRST_OPTION && is_spelt_out(word, rules.known[found - FIRST_OPTION]))
            call->given[call->given_count++] =
                (ctl_given){rules.known[found - FIRST_OPTION], optarg ? optarg : ""};
        else
            ok = ctl_misuse(call, found == ':' ? "%.*s needs a value" : "unknown option %.*s",
                            (int)strcspn(word, "="), word);
    }
    while (ok && optind < count) /* after "--" */
        ok = take_argument(call, &rules, words[optind++]);
    return ok;
}

static bool read_connection(ctl_call *call) {
    bayesd_options *connect = &call->connect;
    connect->control = ctl_value(call, "control");
    connect->ingest = ctl_value(call, "ingest");
    connect->feed = ctl_value(call, "feed");
    connect->key = ctl_value(call, "key");
    connect->server_key = ctl_value(call, "server-key");
    return ctl_number(call, "timeout", &connect->timeout_s) &&
           (!ctl_flag(call, "timeout") || connect->timeout_s > 0 ||
            ctl_misuse(call, "--timeout must be above 0"));
}

bool ctl_parse(ctl_call *call, int count, char **words) {
    size_t characters = 1; /* "-hh" gives two options in one word */
    for (int i = 0; i < count; i++)
        characters += strlen(words[i]) + 1;
    call->arguments = calloc((size_t)count + 1, sizeof *call->arguments);
    call->given = calloc(characters, sizeof *call->given);
    if (!call->arguments || !call->given)
        return bd_fail_memory(&call->error);
    if (!take_words(call, count, words))
        return false;
    call->json = ctl_flag(call, "json");
    return read_connection(call);
}

void ctl_call_free(ctl_call *call) {
    free(call->arguments);
    free(call->given);
    bd_writer_free(&call->request);
    bd_document_free(&call->reply);
}
