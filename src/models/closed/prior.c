#include "models/closed/prior.h"

#include "models/closed/bounds.h"
#include "models/model.h"

static void parse_entries(bd_fields *prior, const char *key, double least, double most, size_t count,
                          double *entries) {
    double given[BD_MAX_COMPONENTS] = {0};
    bd_field_require(prior, key);
    const msgpack_object *object = bd_field(prior, key);
    bool bare = object && object->type != MSGPACK_OBJECT_ARRAY;
    if (!bare && bd_object_length(object) != count) {
        bd_fields_fail(prior, "%s must be one number, or an array of %zu", key, count);
        return;
    }
    bd_field_numbers(prior, key, least > 0 ? BD_POSITIVE : BD_ANY_NUMBER, given, count);
    for (size_t i = 0; i < count; i++) {
        entries[i] = given[bare ? 0 : i];
        bd_bounded_check(prior, key, entries[i], least, most);
    }
}

bool bd_prior_parse(bd_fields *spec, size_t count, double *means, double *vars) {
    const msgpack_object *map = bd_field(spec, "prior");
    if (!map)
        return false;
    bd_fields prior = bd_fields_inner(spec, map, "prior");
    /* Asking for both first lets a misspelt key be named, rather than the one that it leaves missing. */
    bd_field(&prior, "mean");
    bd_field(&prior, "var");
    bd_fields_close(&prior);
    parse_entries(&prior, "mean", -BD_LARGEST_VALUE, BD_LARGEST_VALUE, count, means);
    parse_entries(&prior, "var", BD_LEAST_VAR, BD_LARGEST_VAR, count, vars);
    return true;
}
