/* What answers each path. */
#ifndef BD_HTTP_ROUTES_H
#define BD_HTTP_ROUTES_H

#include "http/exchange.h"

typedef enum MHD_Result bd_handler(bd_exchange *exchange);

/* api.c */
bd_handler bd_serve_request, bd_serve_readings, bd_serve_parameters, bd_serve_parameter, bd_serve_health;

/* stream.c */
bd_handler bd_serve_stream;

/* metrics.c */
bd_handler bd_serve_metrics;

#endif
