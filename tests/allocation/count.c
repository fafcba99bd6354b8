/* For LD_PRELOAD: adds a byte to the file $ALLOCATION_LOG for each allocation that libzmq did not ask for. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t nmemb, size_t size);
void *__libc_realloc(void *ptr, size_t size);
void *__libc_memalign(size_t alignment, size_t size);

static int log_file = -1;

__attribute__((constructor)) static void open_log(void) {
    log_file = open(getenv("ALLOCATION_LOG"), O_WRONLY | O_APPEND | O_CLOEXEC);
}

/* libzmq is the daemon's only user of the C++ library. */
static void note(const void *caller) {
    Dl_info from;
    if (log_file < 0 ||
        (dladdr(caller, &from) && (strstr(from.dli_fname, "libzmq") || strstr(from.dli_fname, "libstdc++"))))
        return;
    if (write(log_file, ".", 1) != 1)
        abort();
}

void *malloc(size_t size) {
    note(__builtin_return_address(0));
    return __libc_malloc(size);
}

void *calloc(size_t nmemb, size_t size) {
    note(__builtin_return_address(0));
    return __libc_calloc(nmemb, size);
}

void *realloc(void *ptr, size_t size) {
    note(__builtin_return_address(0));
    return __libc_realloc(ptr, size);
}

void *aligned_alloc(size_t alignment, size_t size) {
    note(__builtin_return_address(0));
    return __libc_memalign(alignment, size);
}

int posix_memalign(void **memptr, size_t alignment, size_t size) {
    note(__builtin_return_address(0));
    *memptr = __libc_memalign(alignment, size);
    return *memptr ? 0 : ENOMEM;
}
