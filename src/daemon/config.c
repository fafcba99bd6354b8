#include "daemon/config.h"

#include "daemon/config_file.h"
#include "wire/settings.h"

#include <ctype.h>

typedef struct {
    const char *path;
    bd_engine *engine;
    bd_now now;
    bd_writer packed;
    bd_document spec;
    size_t new_parameters, new_templates; /* among the sections rehearsed */
} loader;

static bool is_key_byte(char byte) {
    return isalnum((unsigned char)byte) || byte == '_';
}

/* Where the word first stands by itself in the message, or NULL. */
static const char *find_word(const char *message, const char *word) {
    for (const char *at = strcasestr(message, word); at; at = strcasestr(at + 1, word))
        if ((at == message || !is_key_byte(at[-1])) && !is_key_byte(at[strlen(word)]))
            return at;
    return NULL;
}

/* The engine knows keys, not lines: blame the key that its message names first, else the header. */
static size_t line_to_blame(const bd_config_section *section, const char *message) {
    size_t line = section->line;
    const char *first = NULL;
    for (const bd_config_entry *entry = section->entries; entry; entry = entry->next) {
        const char *dot = strrchr(entry->key, '.');
        const char *at = find_word(message, dot ? dot + 1 : entry->key);
        if (at && (!first || at < first)) {
            first = at;
            line = entry->line;
        }
    }
    return line;
}

static bool reserve_room(loader *l, bd_text name, bd_error *error) {
    if (!bd_engine_knows(l->engine, name))
        ++*(name.data[name.size - 1] == '*' ? &l->new_templates : &l->new_parameters);
    return bd_engine_has_room(l->engine, l->new_parameters, l->new_templates, error);
}

static bool define_section(loader *l, const bd_config_section *section, bool rehearse, bd_error *error) {
    bd_error cause = {0};
    bd_settings settings = {0};
    const bd_config_entry *entry = section->entries;
    while (entry && bd_settings_set(&settings, bd_text_of(entry->key), entry->value, &cause))
        entry = entry->next;
    bd_writer_clear(&l->packed);
    bd_text name = bd_text_of(section->name);
    bool ok = !entry && (!rehearse || reserve_room(l, name, &cause)) &&
              bd_put_settings(&l->packed, NULL, &settings, &cause) &&
              (!l->packed.bytes.failed || bd_fail_memory(&cause)) &&
              bd_document_parse(&l->spec, l->packed.bytes.data, l->packed.bytes.size, &cause) &&
              bd_engine_define(l->engine, name, &l->spec.root, rehearse, l->now, &cause);
    bd_settings_free(&settings);
    return ok ||
           bd_fail(error, cause.code, "%s:%zu: %s: %s", l->path,
                   entry ? entry->line : line_to_blame(section, cause.message), section->name, cause.message);
}

static bool define_all(loader *l, const bd_config_file *file, bool rehearse, bd_error *error) {
    for (const bd_config_section *section = file->sections; section; section = section->next)
        if (!define_section(l, section, rehearse, error))
            return false;
    return true;
}

bool bd_config_apply(const char *path, bd_engine *engine, bd_now now, bd_error *error) {
    bd_config_file file;
    loader l = {.path = path, .engine = engine, .now = now};
    bool ok = bd_config_file_read(&file, path, error) && define_all(&l, &file, true, error) &&
              define_all(&l, &file, false, error);
    bd_document_free(&l.spec);
    bd_writer_free(&l.packed);
    bd_config_file_free(&file);
    return ok;
}
