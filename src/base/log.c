#include "base/log.h"

#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <time.h>

void bd_log(const char *format, ...) {
    char line[2 * BD_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    bd_make_printable(line);

    char stamp[32];
    time_t now = time(NULL);
    struct tm utc;
    strftime(stamp, sizeof stamp, "%FT%TZ", gmtime_r(&now, &utc));
    fprintf(stderr, "%s %s\n", stamp, line);
}
