/* Numbers as people write them, correctly rounded. */
#ifndef BAYESCTL_FILES_NUMBER_H
#define BAYESCTL_FILES_NUMBER_H

#include "base/text.h"

static inline bool is_digit(char byte) {
    return (unsigned char)(byte - '0') <= 9;
}

static inline bool is_letter(char byte) {
    return (unsigned char)((byte | ('a' - 'A')) - 'a') <= 'z' - 'a';
}

/* The decimal mark is '.' or ','. The other one, a space or an apostrophe may part the thousands.
 * False where the text is not one finite number. */
bool number_parse(bd_text text, char decimal_mark, double *number);

/* Whether it is a number under either mark; under the point, where it is one under both. */
bool number_parse_any(bd_text text, double *number);

/* Whether the two marks make two numbers of it, as of 1,234. */
bool number_is_ambiguous(bd_text text);

#endif
