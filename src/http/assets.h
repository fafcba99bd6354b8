/* The dashboard's files, which embed.cmake compiles in. */
#ifndef BD_HTTP_ASSETS_H
#define BD_HTTP_ASSETS_H

#include <stddef.h>

typedef struct {
    const char *path, *type;
    size_t size;
    const unsigned char *bytes;
} bd_asset;

/* Ends with an entry that has no path. */
extern const bd_asset bd_assets[];

#endif
