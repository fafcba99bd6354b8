/* Alerts on the probability that the true value is past a limit, with hysteresis. */
#ifndef BD_ENGINE_ALERTS_H
#define BD_ENGINE_ALERTS_H

#include "engine/engine.h"
#include "wire/fields.h"

enum { BD_MAX_ALERTS = 32, BD_MAX_ALERT_ID = 63 };

typedef struct {
    char id[BD_MAX_ALERT_ID + 1];
    bool above;
    double limit;
    double fire_at, clear_under; /* probabilities */
    size_t component;
} bd_alert;

typedef struct bd_spec bd_spec;
typedef struct bd_parameter bd_parameter;

/* Reads a spec's `alerts`, once its model is known. */
void bd_alerts_parse(bd_fields *fields, bd_spec *spec);

/* Fires and clears by the posterior at a time. */
void bd_alerts_review(bd_engine *engine, bd_parameter *parameter, double time_s, bd_now now);

/* Before a change of spec: alerts that the next one also has go on firing, the others clear. NULL clears
 * them all. */
void bd_alerts_carry(bd_engine *engine, bd_parameter *parameter, const bd_spec *next, bd_now now);

/* Adds `alerts` to a summary. */
void bd_alerts_report(bd_writer *summary, const bd_parameter *parameter, double time_s);

#endif
