/* How the daemon was asked to run: flags over a config file over defaults. */
#ifndef BD_DAEMON_OPTIONS_H
#define BD_DAEMON_OPTIONS_H

#include "base/error.h"
#include "engine/limits.h"

typedef struct {
    const char *ingest, *feed, *control;
    const char *http;   /* HOST:PORT; NULL for "off" */
    const char *state;  /* the folder; NULL for --ephemeral */
    const char *config; /* NULL: none */
    bool insecure;
    double feed_wait_s;
    size_t workers; /* fit threads in each lane */
    bd_limits limits;
} bd_options;

#endif
