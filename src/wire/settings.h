/* A spec as people type it, one `key = value` at a time, in a config file or on a command line.
 *
 *     model = level            text, bare or as a JSON string
 *     prior.mean = 20          dots nest; a number
 *     robust = true            also yes, no and false
 *     quantiles = [0.5, 0.99]  JSON for lists and maps
 *     alerts.hot.above = 80    the alert whose id is "hot"
 *
 * In a key, letter case does not matter and '-' serves as '_'. What the keys mean is the engine's affair. */
#ifndef BD_WIRE_SETTINGS_H
#define BD_WIRE_SETTINGS_H

#include "wire/json.h"

/* Start from {0}; release with bd_settings_free(). */
typedef struct {
    json_t *map;
} bd_settings;

/* Fails where the key is malformed or set already, or the value is empty or broken JSON. */
bool bd_settings_set(bd_settings *settings, bd_text key, const char *value, bd_error *error);

/* The same for one "key=value". */
bool bd_settings_assign(bd_settings *settings, const char *assignment, bd_error *error);

/* Writes the settings as a map under the key. */
bool bd_put_settings(bd_writer *writer, const char *key, const bd_settings *settings, bd_error *error);

void bd_settings_free(bd_settings *settings);

#endif
