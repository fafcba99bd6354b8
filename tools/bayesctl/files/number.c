/* strtod() is slow, so it gets only the numbers that one rounded
 * division cannot settle: those of over 19 digits or with a large exponent. */
#include "bayesctl/files/number.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <uninorm.h>
#include <unistr.h>

enum {
    MAX_NUMBER_BYTES = 400, /* any double, written out in full */
    EXACT_DIGITS = 19,      /* fit in 64 bits */
    EXACT_POWERS = 23,      /* of ten, in a double */
    MAX_EXPONENT = 100000,
    MINUS_SIGN = 0x2212,
    RIGHT_QUOTE = 0x2019,
};

static const double powers_of_ten[EXACT_POWERS] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                   1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                                   1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

/* digits * 10^exponent */
typedef struct {
    uint64_t digits;
    ptrdiff_t length, exponent;
} decimal;

static const char *scan_digits(const char *at, const char *end, decimal *number) {
    const char *start = at;
    uint64_t digits = number->digits;
    for (; at < end && is_digit(*at); at++)
        digits = digits * 10 + (uint64_t)(*at - '0');
    number->digits = digits;
    number->length += at - start;
    return at;
}

static bool scan_exponent(const char *at, const char *end, decimal *number) {
    if ((*at != 'e' && *at != 'E') || ++at == end)
        return false;
    bool negative = *at == '-';
    at += negative || *at == '+';
    decimal power = {0};
    if (scan_digits(at, end, &power) != end || power.length == 0)
        return false;
    ptrdiff_t size = power.digits < MAX_EXPONENT ? (ptrdiff_t)power.digits : MAX_EXPONENT;
    number->exponent += negative ? -size : size;
    return power.length <= EXACT_DIGITS;
}

static bool scan_decimal(const char *at, const char *end, char decimal_mark, decimal *number) {
    at = scan_digits(at, end, number);
    if (at < end && *at == decimal_mark) {
        const char *fraction = at + 1;
        at = scan_digits(fraction, end, number);
        number->exponent = fraction - at;
    }
    return number->length > 0 && (at == end || scan_exponent(at, end, number));
}

/* False where it cannot be done with a single rounding. */
static bool round_once(decimal number, double *result) {
    if (number.length > EXACT_DIGITS || number.exponent <= -EXACT_POWERS || number.exponent >= EXACT_POWERS)
        return false;
    if (number.digits >> 53 == 0) {
        double exact = (double)number.digits;
        *result = number.exponent < 0 ? exact / powers_of_ten[-number.exponent]
                                      : exact * powers_of_ten[number.exponent];
        return true;
    }
#ifdef __SIZEOF_INT128__
    if (number.exponent <= 0 && number.exponent >= -EXACT_DIGITS) {
        /* The quotient has 63 or 64 bits. The lowest records a remainder, so that it rounds the right way. */
        uint64_t divisor = (uint64_t)powers_of_ten[-number.exponent];
        int shift = 63 + __builtin_clzll(number.digits) - __builtin_clzll(divisor);
        __uint128_t dividend = (__uint128_t)number.digits << shift;
        uint64_t quotient = (uint64_t)(dividend / divisor);
        *result = ldexp((double)(quotient | ((__uint128_t)quotient * divisor != dividend)), -shift);
        return true;
    }
#endif
    return false;
}

static double round_slowly(bd_text text) {
    char copy[MAX_NUMBER_BYTES + 1];
    for (size_t i = 0; i < text.size; i++)
        copy[i] = (char)(text.data[i] == ',' ? '.' : text.data[i]);
    copy[text.size] = '\0';
    return strtod(copy, NULL);
}

static bool parse_plain(bd_text text, char decimal_mark, double *number) {
    if (text.size == 0)
        return false;
    bool negative = text.data[0] == '-';
    decimal scanned = {0};
    const char *digits = text.data + (negative || text.data[0] == '+');
    if (!scan_decimal(digits, text.data + text.size, decimal_mark, &scanned))
        return false;
    if (!round_once(scanned, number))
        return isfinite(*number = round_slowly(text));
    *number = negative ? -*number : *number;
    return true;
}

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
    decimal run = {0};
    return (size_t)(scan_digits(at, end, &run) - at);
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

__attribute__((noinline)) static bool parse_respelled(bd_text text, char decimal_mark, double *number) {
    if (text.size == 0 || is_letter(text.data[0]))
        return false;
    char plain[MAX_NUMBER_BYTES] = "";
    size_t size = to_ascii(text, plain);
    return size > 0 &&
           parse_plain((bd_text){plain, ungroup(plain, size, decimal_mark)}, decimal_mark, number);
}

__attribute__((flatten)) bool number_parse(bd_text text, char decimal_mark, double *number) {
    return text.size <= MAX_NUMBER_BYTES &&
           (parse_plain(text, decimal_mark, number) || parse_respelled(text, decimal_mark, number));
}

bool number_parse_any(bd_text text, double *number) {
    return number_parse(text, '.', number) || number_parse(text, ',', number);
}
