/* A subcommand is one const ctl_command, named in commands.c. Parsing, --help, the man page and completion
 * all come from that table. */
#ifndef BAYESCTL_COMMAND_H
#define BAYESCTL_COMMAND_H

#include "bayesd/client.h"

#include "wire/document.h"
#include "wire/writer.h"

/* A table of these ends with {0}. */
typedef struct {
    const char *name;  /* without the dashes */
    const char *value; /* its placeholder, such as "FILE"; NULL for a flag */
    const char *help;
} ctl_option;

typedef struct ctl_call ctl_call;

typedef struct {
    const char *name;
    const char *usage;   /* the arguments; one form a line */
    const char *summary; /* one line */
    const char *details; /* paragraphs, one a line, which --help wraps; may be NULL */
    const char *example; /* whole commands, one a line */
    const ctl_option *options;
    const ctl_option *shared_options; /* of two with one name, the one in `options` holds */
    size_t least, most;               /* arguments; SIZE_MAX for any number */
    bool local;                       /* needs no daemon, so it takes no endpoints or keys */
    /* False is a failure. The frame prints call->error, if there is one. */
    bool (*run)(ctl_call *call);
} ctl_command;

typedef struct {
    const ctl_option *option;
    const char *value; /* "" for a flag */
} ctl_given;

struct ctl_call {
    const ctl_command *command;
    char **arguments;
    size_t argument_count;
    ctl_given *given;
    size_t given_count;
    bool json;
    bd_error error;
    bool misused;           /* the command line is at fault */
    bayesd_options connect; /* a command may adjust these before ctl_client() */
    bayesd_client *client;
    bd_writer request;
    bd_document reply;
};

extern const ctl_command *const ctl_commands[]; /* ends with NULL */

/* The value that an option was last given, or NULL. */
const char *ctl_value(const ctl_call *call, const char *option);

/* For an option that may be repeated: its values in order, then NULL. */
const char *ctl_value_at(const ctl_call *call, const char *option, size_t index);

bool ctl_flag(const ctl_call *call, const char *option);

/* These leave the result alone where the option is not given, and fail where it is malformed. */
bool ctl_number(ctl_call *call, const char *option, double *number);
bool ctl_integer(ctl_call *call, const char *option, int64_t least, int64_t most, int64_t *integer);

/* Whether the whole text is one number. */
bool ctl_parse_number(const char *text, double *number);

/* Fails, blaming the command line. */
bool ctl_misuse(ctl_call *call, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* The connection, opened on first use and closed by the frame. NULL on failure. */
bayesd_client *ctl_client(ctl_call *call);

/* Makes the client's last error the call's, and returns false. */
bool ctl_client_failed(ctl_call *call);

bool ctl_client_error_is(const ctl_call *call, bd_code code);

/* Starts a request: put its other keys into the writer, then call ctl_ask(). */
bd_writer *ctl_request(ctl_call *call, const char *op);

/* The same, with the first argument as its `name`. */
bd_writer *ctl_request_about(ctl_call *call, const char *op);

/* The reply, which lasts until the next one. NULL on failure, and on a refusal. */
const msgpack_object *ctl_ask(ctl_call *call);

/* Asks, and prints the reply: as JSON for --json, else with `print`, which may be NULL. */
bool ctl_show(ctl_call *call, void (*print)(const msgpack_object *reply));

/* From now on the first SIGINT or SIGTERM only makes ctl_stopping() true, and interrupts a blocked read. */
void ctl_catch_stop(void);
bool ctl_stopping(void);

#endif
