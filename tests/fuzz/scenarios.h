/* Parameters that between them use every model and every option. */
#ifndef TESTS_FUZZ_SCENARIOS_H
#define TESTS_FUZZ_SCENARIOS_H

#include "base/text.h"

typedef struct {
    const char *name, *spec; /* JSON, with ' for " */
    const char *keys;        /* what its readings carry beside name, value and time */
    enum { REAL, COUNTS, RISING } values;
} scenario;

extern const scenario scenarios[];
extern const size_t scenario_count;

/* These last until the next packed_json(). */
bd_text scenario_definition(const scenario *which);
bd_text scenario_columns(const scenario *which);

#endif
