/* An engine inside the caller's own process and thread, which stores and publishes nothing. */
#ifndef BD_ENGINE_LOCAL_H
#define BD_ENGINE_LOCAL_H

#include "engine/engine.h"

typedef struct bd_local bd_local;

/* Release with bd_local_free(). NULL: out of memory. */
bd_local *bd_local_new(void);
void bd_local_free(bd_local *local);

/* Carries out one control request, fits included, as an admin. The reply lasts until the next request. */
bd_text bd_local_request(bd_local *local, bd_text request, double wall_s);

bd_engine *bd_local_engine(bd_local *local);

#endif
