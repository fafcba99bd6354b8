#include "daemon/options.h"

#include "base/records.h"
#include "daemon/config_file.h"
#include "daemon/endpoint.h"
#include "wire/reading.h"

#include <ctype.h>
#include <getopt.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

typedef enum { ENDPOINT, ADDRESS, PATH, SECONDS, COUNT, BYTES, SWITCH } flag_type;

typedef struct {
    const char *name, *argument;
    flag_type type;
    size_t offset;
    const char *help;
    double least, most;
    bool command_line_only;
} flag;

#define FLAG(name_, argument_, type_, field, ...)                                                            \
    {                                                                                                        \
        .name = name_, .argument = argument_, .type = type_, .offset = offsetof(bd_options, field),          \
        .help = __VA_ARGS__                                                                                  \
    }

enum { MAX_WORKERS = 256, MAX_DEFAULT_WORKERS = 8, FIRST_FLAG_CODE = 256 };

static const flag flags[] = {
    FLAG("ingest", "ENDPOINT", ENDPOINT, ingest, "where readings are pushed"),
    FLAG("feed", "ENDPOINT", ENDPOINT, feed, "where estimates are published"),
    FLAG("control", "ENDPOINT", ENDPOINT, control, "where requests are answered"),
    FLAG("http", "HOST:PORT", ADDRESS, http, "dashboard, JSON and metrics, or \"off\""),
    FLAG("state", "DIR", PATH, state, "the store's folder ($XDG_STATE_HOME/bayesd)"),
    FLAG("ephemeral", NULL, SWITCH, ephemeral, "store nothing"),
    FLAG("config", "FILE", PATH, config, "flags, parameters and templates, as INI",
         .command_line_only = true),
    FLAG("check-config", NULL, SWITCH, check_config, "check the configuration and exit",
         .command_line_only = true),
    FLAG("key", "FILE", PATH, key, "the daemon's secret key; turns CURVE on"),
    FLAG("clients", "FILE", PATH, clients, "the public keys that may connect, with their roles"),
    FLAG("tokens", "FILE", PATH, tokens, "the tokens that HTTP accepts, with their roles"),
    FLAG("insecure", NULL, SWITCH, insecure, "listen beyond loopback without keys or tokens"),
    FLAG("feed-wait", "SECONDS", SECONDS, feed_wait_s, "longest wait for a full subscriber", .most = 60),
    FLAG("workers", "N", COUNT, workers, "threads for quick fits, and as many for slow", .least = 1,
         .most = MAX_WORKERS),
    FLAG("max-frame", "BYTES", BYTES, limits.frame_bytes, "largest message", .least = BD_LEAST_FRAME,
         .most = 1 << 30),
    FLAG("max-parameters", "N", COUNT, limits.parameters, "most parameters", .least = 1,
         .most = BD_MAX_RECORD_ID),
    FLAG("max-templates", "N", COUNT, limits.templates, "most templates", .least = 1,
         .most = BD_MAX_RECORD_ID),
    FLAG("max-producers", "N", COUNT, limits.producers, "most producers", .least = 1,
         .most = BD_MAX_RECORD_ID),
    FLAG("max-queued-fits", "N", COUNT, limits.queued_fits, "most requests waiting for a worker", .least = 1,
         .most = 1e7),
    FLAG("max-history", "BYTES", BYTES, limits.history_bytes, "memory for the charts' recent points",
         .most = 1U << 31),
    FLAG("version", NULL, SWITCH, version, "print the version and exit", .command_line_only = true),
    FLAG("help", NULL, SWITCH, help, "print this and exit", .command_line_only = true),
};

enum { FLAG_COUNT = sizeof flags / sizeof *flags };
_Static_assert((int)FLAG_COUNT <= (int)BD_MAX_FLAGS, "each flag may own one string");

static const char default_http[] = "127.0.0.1:7753";

static bd_options defaults(void) {
    long spare_cores = sysconf(_SC_NPROCESSORS_ONLN) - 1;
    return (bd_options){.ingest = "tcp://127.0.0.1:7750",
                        .feed = "tcp://127.0.0.1:7751",
                        .control = "tcp://127.0.0.1:7752",
                        .http = default_http,
                        .feed_wait_s = 0.5,
                        .workers = (size_t)fmax(1, fmin((double)spare_cores, MAX_DEFAULT_WORKERS)),
                        .limits = BD_DEFAULT_LIMITS};
}

/* Takes '_' for '-', and any letter case. */
static const flag *find_flag(const char *key) {
    for (const flag *candidate = flags; candidate < flags + FLAG_COUNT; candidate++) {
        size_t i = 0;
        while (key[i] && (key[i] == '_' ? '-' : tolower((unsigned char)key[i])) == candidate->name[i])
            i++;
        if (!key[i] && !candidate->name[i])
            return candidate;
    }
    return NULL;
}

static void *field_of(bd_options *options, const flag *which) {
    return (char *)options + which->offset;
}

/* Keeps the two parts, joined, as the flag's value. */
static bool set_text(bd_options *options, const flag *which, bd_text start, const char *rest,
                     bd_error *error) {
    char *text = NULL;
    if (asprintf(&text, "%.*s%s", (int)start.size, start.data, rest) < 0)
        return bd_fail_memory(error);
    free(options->owned[which - flags]);
    options->owned[which - flags] = text;
    *(const char **)field_of(options, which) = text;
    return true;
}

/* What "", "K", "MB" or "GiB" multiplies by; NaN for anything else. */
static double byte_unit(const char *suffix) {
    static const char letters[] = "KMG";
    suffix += strspn(suffix, " ");
    if (!*suffix)
        return 1;
    const char *letter = strchr(letters, toupper((unsigned char)*suffix++));
    bool known = letter && (!*suffix || strcasecmp(suffix, "B") == 0 || strcasecmp(suffix, "iB") == 0);
    return known ? pow(1024, (double)(letter - letters + 1)) : NAN;
}

static bool set_number(bd_options *options, const flag *which, const char *value, bd_error *error) {
    char *end = NULL;
    double number = strtod(value, &end);
    number *= which->type == BYTES ? byte_unit(end) : *end ? NAN : 1;
    /* In some countries 1.000 is a thousand. */
    bool whole = number == floor(number) && (which->type == BYTES || !strchr(value, '.'));
    if (end == value || !(number >= which->least && number <= which->most) ||
        (which->type != SECONDS && !whole))
        return bd_fail(error, BD_BAD_REQUEST, "must be %s from %.0f to %.0f, not \"%s\"",
                       which->type == SECONDS ? "seconds"
                       : which->type == BYTES ? "bytes (or K, M, G)"
                                              : "a whole number",
                       which->least, which->most, value);
    if (which->type == SECONDS)
        *(double *)field_of(options, which) = number;
    else
        *(size_t *)field_of(options, which) = (size_t)number;
    return true;
}

static bool set_switch(bool *field, const char *value, bd_error *error) {
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on", "0", "1"};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        if (strcasecmp(value, words[i]) == 0) {
            *field = i % 2;
            return true;
        }
    }
    return bd_fail(error, BD_BAD_REQUEST, "must be true or false, not \"%s\"", value);
}

/* A relative path is taken from `folder`, which is empty or ends in '/'. */
static bool set_flag(bd_options *options, const flag *which, const char *value, bd_text folder,
                     bd_error *error) {
    bd_text nothing = bd_text_of("");
    if (!*value)
        return bd_fail(error, BD_BAD_REQUEST, "needs a value");
    switch (which->type) {
    case ENDPOINT:
        return bd_endpoint_check(value, error) && set_text(options, which, nothing, value, error);
    case ADDRESS:
        if (strcasecmp(value, "off") != 0)
            return bd_address_check(value, error) && set_text(options, which, nothing, value, error);
        *(const char **)field_of(options, which) = NULL;
        return true;
    case PATH:
        return set_text(options, which, *value == '/' ? nothing : folder, value, error);
    case SWITCH:
        return set_switch(field_of(options, which), value, error);
    default:
        return set_number(options, which, value, error);
    }
}

/* Notes each flag's value, so that it can be laid over the config file's. */
static bool read_command_line(int argc, char **argv, const char **given, bd_error *error) {
    struct option table[FLAG_COUNT + 1] = {0};
    for (int i = 0; i < FLAG_COUNT; i++)
        table[i] = (struct option){flags[i].name, flags[i].argument ? required_argument : no_argument, NULL,
                                   FIRST_FLAG_CODE + i};
    optind = 0;
    for (int code = 0; (code = getopt_long(argc, argv, ":h", table, NULL)) != -1;) {
        if (code == ':')
            return bd_fail(error, BD_BAD_REQUEST, "%s needs a value", argv[optind - 1]);
        if (code == '?' && optopt > 0 && optopt < FIRST_FLAG_CODE)
            return bd_fail(error, BD_BAD_REQUEST, "unknown flag -%c; see --help", optopt);
        if (code == '?')
            return bd_fail(error, BD_BAD_REQUEST, "unknown flag %s; see --help", argv[optind - 1]);
        given[code == 'h' ? find_flag("help") - flags : code - FIRST_FLAG_CODE] = optarg ? optarg : "true";
    }
    return optind == argc ||
           bd_fail(error, BD_BAD_REQUEST, "unexpected argument \"%s\"; see --help", argv[optind]);
}

static bool apply_command_line(bd_options *options, const char *const *given, bd_error *error) {
    bd_error cause = {0};
    for (size_t i = 0; i < FLAG_COUNT; i++)
        if (given[i] && !set_flag(options, &flags[i], given[i], bd_text_of(""), &cause))
            return bd_fail(error, cause.code, "--%s %s", flags[i].name, cause.message);
    return true;
}

static bool apply_config_entry(bd_options *options, const char *path, const bd_config_entry *entry,
                               bool *seen, bd_error *error) {
    const char *slash = strrchr(path, '/');
    bd_text folder = {path, slash ? (size_t)(slash + 1 - path) : 0};
    const flag *which = find_flag(entry->key);
    bd_error cause = {0};
    if (!which)
        bd_fail(&cause, BD_BAD_REQUEST, "is not a flag of bayesd; a spec belongs under [parameter NAME]");
    else if (which->command_line_only)
        bd_fail(&cause, BD_BAD_REQUEST, "works only on the command line");
    else if (seen[which - flags])
        bd_fail(&cause, BD_BAD_REQUEST, "is set twice");
    else if (set_flag(options, which, entry->value, folder, &cause))
        seen[which - flags] = true;
    return !cause.code ||
           bd_fail(error, cause.code, "%s:%zu: %s %s", path, entry->line, entry->key, cause.message);
}

static bool apply_config_file(bd_options *options, const char *path, bd_error *error) {
    bd_config_file file = {0};
    bool seen[FLAG_COUNT] = {0};
    bool ok = bd_config_file_read(&file, path, error);
    for (const bd_config_entry *entry = file.flags; ok && entry; entry = entry->next)
        ok = apply_config_entry(options, path, entry, seen, error);
    bd_config_file_free(&file);
    return ok;
}

static bool default_state(bd_options *options, bd_error *error) {
    const char *state_home = getenv("XDG_STATE_HOME");
    const char *home = getenv("HOME");
    if (state_home && *state_home == '/')
        return set_text(options, find_flag("state"), bd_text_of(state_home), "/bayesd", error);
    if (home && *home)
        return set_text(options, find_flag("state"), bd_text_of(home), "/.local/state/bayesd", error);
    return bd_fail(error, BD_BAD_REQUEST,
                   "neither XDG_STATE_HOME nor HOME is set; give --state or --ephemeral");
}

/* Either flag on the command line overrides the other in the config file. */
static bool settle_state(bd_options *options, const char *const *given, bd_error *error) {
    bool state_given = given[find_flag("state") - flags];
    bool ephemeral_given = given[find_flag("ephemeral") - flags];
    if (options->state && options->ephemeral && state_given == ephemeral_given)
        return bd_fail(error, BD_BAD_REQUEST, "--state and --ephemeral contradict each other");
    options->ephemeral &= !state_given;
    if (options->ephemeral)
        options->state = NULL;
    return options->ephemeral || options->state || default_state(options, error);
}

bool bd_options_parse(bd_options *options, int argc, char **argv, bd_error *error) {
    *options = defaults();
    const char *given[FLAG_COUNT] = {0};
    if (!read_command_line(argc, argv, given, error) || !apply_command_line(options, given, error))
        return false;
    if (options->help || options->version)
        return true;
    if (options->config &&
        !(apply_config_file(options, options->config, error) && apply_command_line(options, given, error)))
        return false;
    if (options->check_config && !options->config)
        return bd_fail(error, BD_BAD_REQUEST, "--check-config needs --config FILE");
    if (!options->key != !options->clients)
        return bd_fail(error, BD_BAD_REQUEST, "--key and --clients go together");
    /* The default address would let local users past the keys. */
    if (options->key && !options->tokens && options->http == default_http)
        options->http = NULL;
    return settle_state(options, given, error);
}

void bd_options_free(bd_options *options) {
    for (size_t i = 0; i < BD_MAX_FLAGS; i++)
        free(options->owned[i]);
    *options = (bd_options){0};
}

static void print_default(FILE *out, const flag *which) {
    bd_options options = defaults();
    const void *field = field_of(&options, which);
    if (which->type == ENDPOINT || which->type == ADDRESS)
        fprintf(out, " (%s)", *(const char *const *)field);
    else if (which->type == SECONDS)
        fprintf(out, " (%g)", *(const double *)field);
    else if (which->type == COUNT)
        fprintf(out, " (%zu)", *(const size_t *)field);
    else if (which->type == BYTES)
        fprintf(out, " (%zuM)", *(const size_t *)field >> 20);
}

void bd_options_print_help(FILE *out) {
    fputs("Usage: bayesd [FLAG...]\n"
          "Turns noisy readings into live estimates with honest uncertainty.\n\n",
          out);
    for (const flag *which = flags; which < flags + FLAG_COUNT; which++) {
        fprintf(out, "  --%s %-*s %s", which->name, 18 - (int)strlen(which->name),
                which->argument ? which->argument : "", which->help);
        print_default(out, which);
        fputc('\n', out);
    }
    fputs("\nAn ENDPOINT is tcp://HOST:PORT or ipc://PATH. SIGHUP reloads the config file's specs.\n"
          "Example: bayesd --config bayesd.ini --state /var/lib/bayesd\n",
          out);
}
