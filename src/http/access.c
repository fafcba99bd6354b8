#include "http/access.h"

#include "wire/grants.h"

#include <arpa/inet.h>
#include <errno.h>
#include <sodium.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SHORTEST_TOKEN = 16 };

typedef struct {
    unsigned char hash[crypto_generichash_BYTES];
    bd_role role;
} known_token;

static known_token hash_token(bd_text token) {
    known_token known = {0};
    crypto_generichash(known.hash, sizeof known.hash, (const unsigned char *)token.data, token.size, NULL, 0);
    return known;
}

/* Compares hashes, so the time taken tells nothing about a token. */
static const known_token *find_token(const bd_access *access, const known_token *offered) {
    const known_token *tokens = (const known_token *)access->tokens.data;
    for (size_t i = 0; i < access->tokens.size / sizeof *tokens; i++)
        if (sodium_memcmp(tokens[i].hash, offered->hash, sizeof offered->hash) == 0)
            return &tokens[i];
    return NULL;
}

static bool add_token(void *context, const bd_grant *grant, bd_error *error) {
    bd_access *access = context;
    if (grant->next_word.size > 0 && grant->next_word.data[0] != '#')
        return bd_fail(error, BD_BAD_REQUEST, "only a # comment may follow the token");
    if (grant->credential.size < SHORTEST_TOKEN)
        return bd_fail(error, BD_BAD_REQUEST, "a token needs at least %d characters", SHORTEST_TOKEN);
    known_token known = hash_token(grant->credential);
    known.role = grant->role;
    if (find_token(access, &known))
        return bd_fail(error, BD_BAD_REQUEST, "this token is on an earlier line too");
    return bd_buffer_append(&access->tokens, &known, sizeof known) || bd_fail_memory(error);
}

static bool read_tokens(bd_access *access, FILE *file, const char *path, bd_error *error) {
    struct stat status;
    if (fstat(fileno(file), &status) == 0 && (status.st_mode & (S_IROTH | S_IWOTH)))
        return bd_fail(error, BD_FORBIDDEN, "the token file %s is open to every user; chmod o-rw it", path);
    return bd_grants_read(file, path, add_token, access, error) &&
           (access->tokens.size > 0 ||
            bd_fail(error, BD_BAD_REQUEST, "the token file %s has no token", path));
}

bool bd_access_load(bd_access *access, const char *path, bd_error *error) {
    if (sodium_init() < 0)
        return bd_fail(error, BD_UNAVAILABLE, "libsodium does not start");
    FILE *file = fopen(path, "re");
    if (!file)
        return bd_fail(error, BD_UNAVAILABLE, "cannot read the token file %s: %s", path, strerror(errno));
    bool ok = read_tokens(access, file, path, error);
    fclose(file);
    return ok;
}

void bd_access_free(bd_access *access) {
    bd_buffer_free(&access->tokens);
}

const char *bd_split_address(const char *address, char host[NI_MAXHOST]) {
    bool bracketed = address[0] == '[';
    const char *start = address + bracketed;
    size_t size = strcspn(start, bracketed ? "]" : ":");
    if (size >= NI_MAXHOST || (bracketed && start[size] != ']'))
        return NULL;
    memcpy(host, start, size);
    host[size] = '\0';
    const char *rest = start + size + bracketed;
    if (*rest == ':')
        return rest + 1;
    return *rest ? NULL : rest;
}

static bool is_own_name(const bd_access *access, const char *name) {
    struct in6_addr number;
    char machine[NI_MAXHOST] = "";
    return inet_pton(AF_INET, name, &number) == 1 || inet_pton(AF_INET6, name, &number) == 1 ||
           strcasecmp(name, "localhost") == 0 || strcasecmp(name, access->host) == 0 ||
           (gethostname(machine, sizeof machine - 1) == 0 && strcasecmp(name, machine) == 0);
}

bool bd_access_check_host(const bd_access *access, const char *host, bd_error *error) {
    char name[NI_MAXHOST];
    if (access->tokens.size > 0 || !host || (bd_split_address(host, name) && is_own_name(access, name)))
        return true;
    return bd_fail(error, BD_FORBIDDEN,
                   "the Host \"%.100s\" is not this machine's; use its IP address, or give bayesd tokens",
                   host);
}

bool bd_access_check_origin(const char *host, const char *origin, const char *fetch_site, bd_error *error) {
    const char *authority = origin ? strstr(origin, "://") : NULL;
    bool same_origin = !origin || (host && authority && strcasecmp(authority + strlen("://"), host) == 0);
    bool same_site = !fetch_site || strcmp(fetch_site, "same-origin") == 0 || strcmp(fetch_site, "none") == 0;
    return (same_origin && same_site) ||
           bd_fail(error, BD_FORBIDDEN, "a page from another origin may not use this server");
}

bool bd_access_role(const bd_access *access, const char *authorization, bd_role *role, bd_error *error) {
    static const char scheme[] = "Bearer ";
    *role = BD_ROLE_ADMIN;
    if (access->tokens.size == 0)
        return true;
    if (!authorization || strncasecmp(authorization, scheme, strlen(scheme)) != 0)
        return bd_fail(error, BD_FORBIDDEN, "this server needs the header \"Authorization: Bearer TOKEN\"");
    known_token offered = hash_token(bd_text_of(authorization + strlen(scheme)));
    const known_token *known = find_token(access, &offered);
    if (!known)
        return bd_fail(error, BD_FORBIDDEN, "this server does not know that token");
    *role = known->role;
    return true;
}
