/* The numbers in an MQTT message. */
#ifndef BAYESCTL_MQTT_PAYLOAD_H
#define BAYESCTL_MQTT_PAYLOAD_H

#include "bayesctl/command.h"

/* `field` is NULL for a bare value. */
typedef void ctl_payload_visitor(void *context, const char *field, double value);

/* Visits a bare value, or each --field that a JSON object holds. Fails where the payload has nothing of the
 * kind, or where a field is not a number; the other fields are still visited. */
bool ctl_visit_payload(const ctl_call *call, bd_text payload, ctl_payload_visitor *visit, void *context,
                       bd_error *error);

#endif
