/* A plain decimal number, correctly rounded. fast_float does it, as strtod() is slow and knows one mark. */
#ifndef BAYESCTL_FILES_DECIMAL_H
#define BAYESCTL_FILES_DECIMAL_H

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* False where the bytes are not one finite number. */
bool decimal_parse(const char *start, const char *end, char decimal_mark, double *number);

#ifdef __cplusplus
}
#endif

#endif
