/* inih parses the entries. Headers are taken out before it sees them: it would cut a long name short,
 * end one at its first ']', and pass over a section with no entries. */
#include "daemon/config_file.h"

#include <ctype.h>
#include <errno.h>
#include <ini.h>
#include <jansson.h>
#include <stdlib.h>
#include <strings.h>

enum { MAX_LINE_BYTES = 1 << 16 };

typedef struct {
    FILE *stream;
    size_t line;
    bd_config_entry **flags_end, **entries_end; /* entries_end is NULL among the flags */
    bd_config_section **sections_end;
    json_t *header_lines; /* by name */
    bd_error cause;
} parser;

static bd_text trimmed(const char *start, const char *end) {
    while (start < end && isspace((unsigned char)*start))
        start++;
    while (start < end && isspace((unsigned char)end[-1]))
        end--;
    return (bd_text){start, (size_t)(end - start)};
}

static bd_text unquoted(bd_text text) {
    bool quoted = text.size >= 2 && text.data[0] == '"' && text.data[text.size - 1] == '"';
    return quoted ? (bd_text){text.data + 1, text.size - 2} : text;
}

static bool is_word(bd_text text, const char *word) {
    return text.size == strlen(word) && strncasecmp(text.data, word, text.size) == 0;
}

static bool add_section(parser *p, bd_text name) {
    json_t *earlier = json_object_getn(p->header_lines, name.data, name.size);
    if (earlier)
        return bd_fail(&p->cause, BD_BAD_SPEC, "%.*s is defined on line %lld already", BD_TEXT_ARGS(name),
                       json_integer_value(earlier));
    bd_config_section *section = calloc(1, sizeof *section + name.size + 1);
    if (!section)
        return bd_fail_memory(&p->cause);
    section->line = p->line;
    memcpy(section->name, name.data, name.size);
    *p->sections_end = section;
    p->sections_end = &section->next;
    p->entries_end = &section->entries;
    return json_object_set_new_nocheck(p->header_lines, section->name, json_integer((json_int_t)p->line)) ==
               0 ||
           bd_fail_memory(&p->cause);
}

/* The first ']' that only a comment follows, or NULL. */
static const char *header_end(const char *header) {
    const char *end = strchr(header, ']');
    while (end && !strchr(";#", end[1 + strspn(end + 1, " \t\r")]))
        end = strchr(end + 1, ']');
    return end;
}

static bool read_header(parser *p, const char *header) {
    const char *end = header_end(header);
    if (!end)
        return bd_fail(&p->cause, BD_BAD_SPEC, "a section's header must end with ]");
    bd_text inside = trimmed(header + 1, end);
    bd_text kind = {inside.data, strcspn(inside.data, " \t]")};
    bd_text name = unquoted(trimmed(kind.data + kind.size, end));
    if (is_word(inside, "daemon")) {
        p->entries_end = NULL;
        return true;
    }
    bool is_template = is_word(kind, "template");
    if (name.size == 0 || !(is_template || is_word(kind, "parameter")))
        return bd_fail(&p->cause, BD_BAD_SPEC,
                       "[%.*s] is none of [daemon], [parameter NAME] and [template PREFIX*]",
                       BD_TEXT_ARGS(inside));
    if (is_template != (name.data[name.size - 1] == '*'))
        return bd_fail(&p->cause, BD_BAD_SPEC, "a template's name ends in *, and a parameter's does not");
    return add_section(p, name);
}

/* Reads up to a line feed. False at the end of the file, and on failure. */
static bool read_line(parser *p, char *line, size_t room) {
    size_t size = 0;
    int byte = 0;
    p->line++;
    while ((byte = getc(p->stream)) != EOF && byte != '\n') {
        if (byte == '\0')
            return bd_fail(&p->cause, BD_BAD_SPEC, "this is not UTF-8 text; save the file as UTF-8");
        if (size > 0 && line[size - 1] == '\r' && byte != '\r')
            return bd_fail(&p->cause, BD_BAD_SPEC, "lines must end in LF or CRLF, not in CR alone");
        if (size + 1 == room)
            return bd_fail(&p->cause, BD_LIMIT, "the line has over %zu bytes", size);
        line[size++] = (char)byte;
    }
    line[size] = '\0';
    if (ferror(p->stream))
        return bd_fail(&p->cause, BD_BAD_SPEC, "%s", strerror(errno));
    return byte != EOF || size > 0;
}

static char *next_line(char *line, int room, void *context) {
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    parser *p = context;
    if (p->cause.code || !read_line(p, line, (size_t)room))
        return NULL;
    char *start = line;
    if (bd_text_starts(bd_text_of(line), bd_text_of(byte_order_mark)))
        start += strlen(byte_order_mark);
    start += strspn(start, " \t");
    if (*start == '[') {
        if (!read_header(p, start))
            return NULL;
        *start = '\0';
    }
    /* Without its indent, which inih would take for the rest of the previous value. */
    return memmove(line, start, strlen(start) + 1);
}

static int add_entry(void *context, const char *section, const char *key, const char *value) {
    (void)section;
    parser *p = context;
    bd_text text = p->entries_end ? bd_text_of(value) : unquoted(bd_text_of(value));
    size_t key_size = strlen(key) + 1;
    bd_config_entry *entry = calloc(1, sizeof *entry + key_size + text.size + 1);
    if (!entry)
        return bd_fail_memory(&p->cause);
    entry->line = p->line;
    memcpy(entry->key, key, key_size);
    entry->value = memcpy(entry->key + key_size, text.data, text.size);
    bd_config_entry ***end = p->entries_end ? &p->entries_end : &p->flags_end;
    **end = entry;
    *end = &entry->next;
    return true;
}

bool bd_config_file_read(bd_config_file *file, const char *path, bd_error *error) {
    *file = (bd_config_file){0};
    parser p = {.stream = fopen(path, "re"), .flags_end = &file->flags, .sections_end = &file->sections};
    if (!p.stream)
        return bd_fail(error, BD_BAD_REQUEST, "cannot read the config file %s: %s", path, strerror(errno));
    p.header_lines = json_object();
    ini_max_line = MAX_LINE_BYTES;
    ini_inline_comment_prefixes = ";#";
    ini_stop_on_first_error = true;
    if (ini_parse_stream(next_line, &p, add_entry, &p) != 0)
        bd_fail(&p.cause, BD_BAD_SPEC, "expected key = value on one line, a [section] or a # comment");
    json_decref(p.header_lines);
    fclose(p.stream);
    return !p.cause.code || bd_fail(error, p.cause.code, "%s:%zu: %s", path, p.line, p.cause.message);
}

static void free_entries(bd_config_entry *entries) {
    while (entries) {
        bd_config_entry *next = entries->next;
        free(entries);
        entries = next;
    }
}

void bd_config_file_free(bd_config_file *file) {
    free_entries(file->flags);
    file->flags = NULL;
    while (file->sections) {
        bd_config_section *section = file->sections;
        file->sections = section->next;
        free_entries(section->entries);
        free(section);
    }
}
