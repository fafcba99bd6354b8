#include "daemon/memory.h"

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

/* One for the parameters, one for a commit's copy of them, and one for tables, messages and fits. */
enum { SHARES = 3 };

static rlim_t process_limit(void) {
    struct rlimit addresses;
    struct rlimit data;
    getrlimit(RLIMIT_AS, &addresses);
    getrlimit(RLIMIT_DATA, &data);
    return addresses.rlim_cur < data.rlim_cur ? addresses.rlim_cur : data.rlim_cur;
}

static size_t mapped_bytes(void) {
    char pages[32] = "";
    FILE *file = fopen("/proc/self/statm", "re");
    if (!file)
        return 0;
    size_t count = fgets(pages, sizeof pages, file) ? strtoul(pages, NULL, 10) : 0;
    fclose(file);
    return count * (size_t)getpagesize();
}

void bd_memory_prepare(void) {
    /* ZeroMQ's thread frees what this one allocates for each update. Up to this size, that takes no lock. */
    mallopt(M_MXFAST, 20 * sizeof(size_t));
    /* glibc gives each thread an arena, which reserves 64 MiB of addresses. Allow one for each GiB. */
    rlim_t gibibytes = process_limit() >> 30;
    if (gibibytes < 1024)
        mallopt(M_ARENA_MAX, (int)gibibytes + 1);
}

size_t bd_memory_share(void) {
    rlim_t limit = process_limit();
    size_t mapped = mapped_bytes();
    return (limit > mapped ? limit - mapped : limit) / SHARES;
}
