/* The list of models. Each entry stands for a `const bd_model bd_model_<name>` in a file of its own. */
#include "models/model.h"

#define MODELS(ENTRY)                                                                                        \
    ENTRY(normal)                                                                                            \
    ENTRY(level)                                                                                             \
    ENTRY(linear)                                                                                            \
    ENTRY(polynomial)                                                                                        \
    ENTRY(bernoulli)                                                                                         \
    ENTRY(poisson)                                                                                           \
    ENTRY(gev)                                                                                               \
    ENTRY(gumbel)                                                                                            \
    ENTRY(gpd)                                                                                               \
    ENTRY(student_t)                                                                                         \
    ENTRY(weibull)                                                                                           \
    ENTRY(lognormal)                                                                                         \
    ENTRY(gamma)

#define DECLARE(name) extern const bd_model bd_model_##name;
#define ADDRESS(name) &bd_model_##name,
#define NAME(name) #name,

MODELS(DECLARE)

const bd_model *bd_model_choose(bd_fields *spec) {
    static const bd_model *const models[] = {MODELS(ADDRESS)};
    static const char *const names[] = {MODELS(NAME) NULL};
    bd_field_require(spec, "model");
    int chosen = bd_field_choice(spec, "model", names, -1);
    return chosen < 0 ? NULL : models[chosen];
}
