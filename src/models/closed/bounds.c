#include "models/closed/bounds.h"

#include <math.h>

void bd_bounded_check(bd_fields *fields, const char *key, double value, double least, double most) {
    if (!bd_within(value, least, most))
        bd_fields_fail(fields, "%s must be between %g and %g", key, least, most);
}

double bd_bounded_field(bd_fields *fields, const char *key, double least, double most, double fallback) {
    double value = bd_field_number(fields, key, least > 0 ? BD_POSITIVE : BD_ANY_NUMBER, NAN);
    if (isnan(value))
        return fallback;
    bd_bounded_check(fields, key, value, least, most);
    return value;
}
