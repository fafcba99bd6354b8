/* The words that files use, and how a title is matched with what the user typed. */
#ifndef BAYESCTL_FILES_WORDS_H
#define BAYESCTL_FILES_WORDS_H

#include "base/text.h"

/* Each list ends with NULL. Titles come in order of preference. */
extern const char *const missing_words[], *const true_words[], *const false_words[], *const total_words[];
extern const char *const infinite_words[], *const millisecond_titles[];
extern const char *const value_titles[], *const time_titles[], *const name_titles[], *const index_titles[];

/* In any letter case. */
bool is_one_of(bd_text text, const char *const *words);

typedef enum {
    MATCH_NONE,
    MATCH_WITHOUT_UNIT, /* "Flow (m3/s)" for "flow" */
    MATCH_LOOSE,        /* but for letter case, spaces and punctuation */
    MATCH_EXACT,
} title_match;

title_match match_title(bd_text title, bd_text wanted);

/* What may be a title's unit: the "ms" of "Time (ms)", "time [ms]" or "time_ms". Empty where there is none.
 */
bd_text title_unit(const char *title);

/* Whether the title matches any of the words. */
bool title_among(bd_text title, const char *const *words);

#endif
