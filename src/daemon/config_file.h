/* The config file's syntax: flags at the top or under [daemon], then [parameter NAME] and [template NAME*].
 */
#ifndef BD_DAEMON_CONFIG_FILE_H
#define BD_DAEMON_CONFIG_FILE_H

#include "base/text.h"

typedef struct bd_config_entry {
    struct bd_config_entry *next;
    size_t line;
    const char *value;
    char key[];
} bd_config_entry;

typedef struct bd_config_section {
    struct bd_config_section *next;
    size_t line;
    bd_config_entry *entries;
    char name[]; /* a template's ends in '*'; no two are alike */
} bd_config_section;

/* Both lists are in the file's order. */
typedef struct {
    bd_config_entry *flags;
    bd_config_section *sections;
} bd_config_file;

/* Release with bd_config_file_free(), also after a failure. An error starts with "PATH:LINE: ". */
bool bd_config_file_read(bd_config_file *file, const char *path, bd_error *error);
void bd_config_file_free(bd_config_file *file);

#endif
