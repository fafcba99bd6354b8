#include "bayesctl/files/number.h"

#include "base/hints.h"
#include "bayesctl/files/decimal.h"

#include <stdint.h>
#include <uninorm.h>
#include <unistr.h>

enum {
    MAX_NUMBER_BYTES = 400, /* any double, written out in full */
    MINUS_SIGN = 0x2212,
    RIGHT_QUOTE = 0x2019,
};

/* Full-width digits, no-break spaces and typographic signs. Returns the size, 0 where it is no number. */
static size_t to_ascii(bd_text text, char ascii[MAX_NUMBER_BYTES]) {
    size_t size = 0;
    for (size_t i = 0; i < text.size;) {
        ucs4_t character = 0;
        i += (size_t)u8_mbtouc(&character, (const uint8_t *)text.data + i, text.size - i);
        ucs4_t plain[UC_DECOMPOSITION_MAX_LENGTH];
        int kind = 0;
        if (character > INT8_MAX && uc_decomposition(character, &kind, plain) == 1 && kind != UC_DECOMP_SUPER)
            character = plain[0];
        character = character == MINUS_SIGN ? '-' : character == RIGHT_QUOTE ? '\'' : character;
        if (character > INT8_MAX)
            return 0;
        ascii[size++] = (char)character;
    }
    return size;
}

static size_t count_digits(const char *at, const char *end) {
    size_t count = 0;
    while (at + count < end && is_digit(at[count]))
        count++;
    return count;
}

/* Takes the marks out of 12,345,678.9 and the like, and leaves any other text alone. Returns the size. */
static size_t ungroup(char *text, size_t size, char decimal_mark) {
    char *end = text + size;
    char *first = text + (text[0] == '-' || text[0] == '+');
    size_t leading = count_digits(first, end);
    char *at = first + leading;
    if (leading == 0 || leading > 3 || *first == '0' || at == end)
        return size;
    char mark = *at;
    if (mark == decimal_mark || (mark != '.' && mark != ',' && mark != ' ' && mark != '\''))
        return size;
    for (; at < end && *at == mark && count_digits(at + 1, end) == 3; at += 3)
        memmove(at, at + 1, (size_t)(--end - at));
    return (size_t)(end - text);
}

static BD_NOINLINE bool parse_respelled(bd_text text, char decimal_mark, double *number) {
    if (is_letter(text.data[0]))
        return false;
    char plain[MAX_NUMBER_BYTES] = "";
    size_t size = to_ascii(text, plain);
    return size > 0 && decimal_parse(plain, plain + ungroup(plain, size, decimal_mark), decimal_mark, number);
}

bool number_parse(bd_text text, char decimal_mark, double *number) {
    return text.size > 0 && text.size <= MAX_NUMBER_BYTES &&
           (decimal_parse(text.data, text.data + text.size, decimal_mark, number) ||
            parse_respelled(text, decimal_mark, number));
}

bool number_parse_any(bd_text text, double *number) {
    return number_parse(text, '.', number) || number_parse(text, ',', number);
}

bool number_is_ambiguous(bd_text text) {
    double with_point = 0;
    double with_comma = 0;
    return text.size < sizeof "-123,456" && number_parse(text, '.', &with_point) &&
           number_parse(text, ',', &with_comma) && with_point != with_comma;
}
