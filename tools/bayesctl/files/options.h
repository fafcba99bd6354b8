/* What the user has said about a file. */
#ifndef BAYESCTL_FILES_OPTIONS_H
#define BAYESCTL_FILES_OPTIONS_H

#include "bayesctl/command.h"
#include "bayesctl/files/timestamp.h"

/* What a column can be for. Those before ROLE_X hold one optional number of a reading. */
typedef enum {
    ROLE_VAR,
    ROLE_SD,
    ROLE_T,
    ROLE_TRIALS,
    ROLE_EXPOSURE,
    ROLE_X,
    ROLE_TIME,
    ROLE_NAME,
    ROLE_VALUE,
    ROLE_COUNT,
} column_role;

enum { EXTRA_ROLES = ROLE_X, MAX_REPEATS = 64, HEADER_UNKNOWN = -1 };

/* The option that gives a role its columns. But for ROLE_NAME, it is the reading's key too. */
extern const char *const role_options[ROLE_COUNT];

/* The strings belong to the call. Lists end with NULL. */
typedef struct {
    const char *path;
    const char *name;
    const char *columns[ROLE_COUNT][MAX_REPEATS + 1];
    const char *missing[MAX_REPEATS + 1];
    char separator;      /* '\0': to be found */
    char decimal_mark;   /* '\0': to be found */
    int64_t header_line; /* 0: there is none */
    time_format time;
} file_options;

#define TIME_UNIT_NAMES "s, ms, us, ns, min, h, d, year, excel or yyyymmdd"

/* The entries that `push` and `fit` share, for a table of ctl_option. */
// clang-format off
#define FILE_OPTIONS                                                                                         \
    {"value", "COLUMN", "the readings, by title or number; several give one parameter each"},                \
    {"name", "NAME", "the parameter; where a file holds several, what their names start with"},              \
    {"name-column", "COLUMN", "takes each row's parameter from this column"},                                \
    {"time", "COLUMN", "when it was measured; several are joined, as in date,hour; or \"none\""},            \
    {"var", "COLUMN|N", "each reading's noise variance"},                                                    \
    {"sd", "COLUMN|N", "the same, as a standard deviation"},                                                 \
    {"t", "COLUMN", "polynomial: the abscissa"},                                                             \
    {"x", "COLUMN,...", "linear: the features"},                                                             \
    {"trials", "COLUMN|N", "bernoulli: how many trials"},                                                    \
    {"exposure", "COLUMN|N", "poisson: how much exposure"},                                                  \
    {"missing", "TEXT", "a cell that means no reading, such as -9999; may be repeated"},                     \
    {"separator", "CHAR", "what parts the cells: a character, tab, space or none"},                          \
    {"header", "LINE", "the line with the columns' titles; 0 for none"},                                     \
    {"decimal", "MARK", "the decimal mark: point or comma"},                                                 \
    {"date-order", "ORDER", "how to read 01/02/2024: dmy, mdy or ymd"},                                      \
    {"time-unit", "UNIT", "for times that are numbers: " TIME_UNIT_NAMES},                                   \
    {"zone", "ZONE", "for times that name none: UTC (default), +01:00, Europe/Oslo or local"}
// clang-format on

/* The file is the call's first argument. */
bool file_options_read(file_options *options, ctl_call *call);

#endif
