/* A parameter's status: the model's own, overlaid with `stale` and `misfit`. */
#ifndef BD_ENGINE_STATUS_H
#define BD_ENGINE_STATUS_H

#include "engine/parameter.h"

/* Indexed by bd_status, and ending with NULL. */
extern const char *const bd_status_names[BD_STATUS_COUNT + 1];

/* The Unix time from which it is stale unless a reading comes. */
double bd_stale_time(const bd_parameter *parameter);

/* The message is static, and NULL for ok. */
bd_status bd_status_of(const bd_parameter *parameter, double wall_s, const char **message);

/* Records a status as published, with no event. */
void bd_status_assume(bd_engine *engine, bd_parameter *parameter, bd_status status);

/* Publishes the status if it has changed. */
void bd_status_review(bd_engine *engine, bd_parameter *parameter, bd_now now);

/* The same for the status and the alerts, as of now. */
void bd_review(bd_engine *engine, bd_parameter *parameter, bd_now now);

#endif
