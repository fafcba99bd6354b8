/* How the daemon was asked to run: flags over a config file over defaults. */
#ifndef BD_DAEMON_OPTIONS_H
#define BD_DAEMON_OPTIONS_H

#include "base/error.h"
#include "engine/limits.h"

#include <stdio.h>

enum { BD_MAX_FLAGS = 32 };

typedef struct {
    const char *ingest, *feed, *control;
    const char *http;          /* HOST:PORT; NULL for "off" */
    const char *state;         /* the folder; NULL for --ephemeral */
    const char *config;        /* NULL: none */
    const char *key, *clients; /* CURVE: both files, or neither */
    const char *tokens;        /* HTTP; NULL: none */
    bool insecure;
    double feed_wait_s;
    size_t workers; /* fit threads in each lane */
    bd_limits limits;
    bool ephemeral, check_config, help, version;
    char *owned[BD_MAX_FLAGS];
} bd_options;

/* Release with bd_options_free(), also after a failure. */
bool bd_options_parse(bd_options *options, int argc, char **argv, bd_error *error);
void bd_options_free(bd_options *options);

void bd_options_print_help(FILE *out);

#endif
