/* Log lines on stderr. */
#ifndef BD_BASE_LOG_H
#define BD_BASE_LOG_H

/* Writes one line with the UTC time in front, made printable. Any thread may call it. */
void bd_log(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
