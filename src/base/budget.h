/* The memory that holds what was learned, counted against a share of what the process may have. Stopping
 * short of the true end leaves room to commit, to answer and to delete. One count serves the whole process,
 * as the system's limit does. */
#ifndef BD_BASE_BUDGET_H
#define BD_BASE_BUDGET_H

#include <stdbool.h>
#include <stddef.h>

/* Until this is called there is no limit. */
void bd_budget_limit(size_t bytes);

/* Whether so many bytes may go to a new parameter. These stop early, so that the others can still grow. */
bool bd_budget_admits(size_t bytes);

void bd_budget_take(size_t bytes);
void bd_budget_return(size_t bytes);

/* realloc() to no smaller a size, which takes the difference. NULL also where that would pass the limit. */
void *bd_budget_grow(void *memory, size_t old_bytes, size_t bytes);

#endif
