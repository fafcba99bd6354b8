/* Living within `ulimit -v` and `ulimit -d`. */
#ifndef BD_DAEMON_MEMORY_H
#define BD_DAEMON_MEMORY_H

#include <stddef.h>

/* Before any thread starts. */
void bd_memory_prepare(void);

/* The bytes that the parameters may take, of those that the limits leave now. */
size_t bd_memory_share(void);

#endif
