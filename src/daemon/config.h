/* The config file's parameters and templates, given to the engine. */
#ifndef BD_DAEMON_CONFIG_H
#define BD_DAEMON_CONFIG_H

#include "engine/engine.h"

/* Defines all of them or, where one is wrong or would discard what was learned, none. */
bool bd_config_apply(const char *path, bd_engine *engine, bd_now now, bd_error *error);

#endif
