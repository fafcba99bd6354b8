#include "bayesctl/files/words.h"

#include <ctype.h>
#include <stdint.h>
#include <stdlib.h>
#include <strings.h>
#include <unicase.h>

enum { CASE_BIT = 'a' - 'A' };

const char *const missing_words[] = {"na",   "nan",     "n/a", "null", "unavailable", "unknown", "none",
                                     "nil",  "missing", "-",   "--",   ".",           "?",       "#n/a",
                                     "<na>", "n.a.",    "\\n", "-nan", NULL};
const char *const infinite_words[] = {"inf", "+inf", "-inf", "infinity", "-infinity", NULL};
const char *const millisecond_titles[] = {"time_ms", "timestamp_ms", "millis", NULL};
const char *const true_words[] = {"true", "yes", "on", NULL};
const char *const false_words[] = {"false", "no", "off", NULL};
const char *const total_words[] = {"total", "totals",  "grand total", "subtotal",
                                   "sum",   "average", "mean",        NULL};
const char *const value_titles[] = {"value", "reading", NULL};
const char *const time_titles[] = {
    "timestamp",    "datetime",     "time",   "date",    "ts",           "epoch",  "unixtime",
    "last_changed", "last_updated", "time_s", "time_ms", "timestamp_ms", "millis", NULL};
const char *const name_titles[] = {"name", "entity_id", "sensor", "sensor_id", "parameter", "topic", NULL};
const char *const index_titles[] = {"id", "index", "row", "rownames", "Unnamed: 0", NULL};

bool is_one_of(bd_text text, const char *const *words) {
    for (; text.size > 0 && *words; words++)
        if ((**words | CASE_BIT) == (text.data[0] | CASE_BIT) && strlen(*words) == text.size &&
            strncasecmp(text.data, *words, text.size) == 0)
            return true;
    return false;
}

/* A title's letters and digits, in one case and one Unicode form. */
typedef struct {
    uint8_t bytes[2 * BD_MAX_NAME];
    size_t size, size_without_unit;
} title_key;

static void fold_title(bd_text title, title_key *key) {
    size_t size = sizeof key->bytes;
    uint8_t *folded =
        u8_casefold((const uint8_t *)title.data, title.size, NULL, UNINORM_NFKC, key->bytes, &size);
    key->size = key->size_without_unit = 0;
    if (folded != key->bytes) {
        free(folded);
        return;
    }
    for (size_t i = 0; i < size; i++) {
        if ((folded[i] == '(' || folded[i] == '[') && key->size_without_unit == 0)
            key->size_without_unit = key->size;
        if (folded[i] > INT8_MAX || isalnum(folded[i]))
            folded[key->size++] = folded[i];
    }
}

title_match match_title(bd_text title, bd_text wanted) {
    if (title.size == 0 || wanted.size == 0)
        return MATCH_NONE;
    if (bd_text_equal(title, wanted))
        return MATCH_EXACT;
    title_key have;
    title_key want;
    fold_title(title, &have);
    fold_title(wanted, &want);
    if (want.size == 0 || want.size > have.size || memcmp(have.bytes, want.bytes, want.size) != 0)
        return MATCH_NONE;
    if (want.size == have.size)
        return MATCH_LOOSE;
    return want.size == have.size_without_unit ? MATCH_WITHOUT_UNIT : MATCH_NONE;
}

bd_text title_unit(const char *title) {
    const char *mark = strpbrk(title, "([");
    if (!mark)
        mark = strrchr(title, '_');
    return mark ? (bd_text){mark + 1, strcspn(mark + 1, ")]")} : bd_text_of("");
}

bool title_among(bd_text title, const char *const *words) {
    for (; *words; words++)
        if (match_title(title, bd_text_of(*words)) != MATCH_NONE)
            return true;
    return false;
}
