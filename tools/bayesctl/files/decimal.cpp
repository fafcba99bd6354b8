#include "bayesctl/files/decimal.h"

#include <cmath>
#include <fast_float/fast_float.h>

bool decimal_parse(const char *start, const char *end, char decimal_mark, double *number) {
    if (end - start > 1 && start[0] == '+' && start[1] != '-')
        start++;
    const fast_float::parse_options options{fast_float::chars_format::general, decimal_mark};
    const auto result = fast_float::from_chars_advanced(start, end, *number, options);
    return result.ec == std::errc() && result.ptr == end && std::isfinite(*number);
}
