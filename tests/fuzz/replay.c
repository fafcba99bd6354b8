/* Stands in for libFuzzer under any compiler: runs each file of the given folders through the target. */
#include "rig.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

static void replay(const char *path) {
    struct stat status;
    FILE *file = fopen(path, "r");
    require(file && fstat(fileno(file), &status) == 0, path);
    uint8_t *bytes = malloc(status.st_size);
    require(bytes && fread(bytes, 1, status.st_size, file) == (size_t)status.st_size, path);
    fclose(file);
    fprintf(stderr, "%s\n", path);
    LLVMFuzzerTestOneInput(bytes, status.st_size);
    free(bytes);
}

int main(int argc, char **argv) {
    glob_t found = {0};
    for (int i = 1; i < argc; i++) {
        char pattern[4096];
        snprintf(pattern, sizeof pattern, "%s/*", argv[i]);
        glob(pattern, i > 1 ? GLOB_APPEND : 0, NULL, &found);
    }
    require(found.gl_pathc > 0, "there are no inputs");
    for (size_t i = 0; i < found.gl_pathc; i++)
        replay(found.gl_pathv[i]);
    globfree(&found);
    return 0;
}
