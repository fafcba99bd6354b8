/* What a model is to the rest of bayesd: one const table of functions.
 *
 * `options` is the model's parsed spec, a plain struct that owns no memory and is shared by every parameter
 * with that spec. `state` is one parameter's: 8-byte aligned, zeroed before init(). The engine's thread
 * calls everything, except where a comment says that a worker does. What runs on the engine's thread
 * delays every reading, so it takes microseconds. Times are Unix seconds. */
#ifndef BD_MODELS_MODEL_H
#define BD_MODELS_MODEL_H

#include "base/codec.h"
#include "math/random.h"
#include "wire/fields.h"
#include "wire/reading.h"
#include "wire/writer.h"

#include <stdatomic.h>

enum { BD_MAX_COMPONENTS = BD_MAX_FEATURES + 1 };

/* The values are part of the stored format. The engine alone decides on `stale` and `misfit`. */
typedef enum {
    BD_STATUS_OK,
    BD_STATUS_WARMING,
    BD_STATUS_STALE,
    BD_STATUS_MISFIT,
    BD_STATUS_NO_OPTIMUM,
    BD_STATUS_UNCONVERGED,
    BD_STATUS_NONREGULAR,
    BD_STATUS_NORMAL_LIMIT,
    BD_STATUS_COUNT,
} bd_status;

/* What a reading did beyond the ordinary. The common reading raises none of these. */
enum {
    BD_EFFECT_MISSING = 1 << 0,   /* it carried nothing, as with zero trials, and changed nothing */
    BD_EFFECT_STATUS = 1 << 1,    /* status() may no longer be ok; leaving any other status needs no notice */
    BD_EFFECT_REFIT = 1 << 2,     /* the last fit is out of date */
    BD_EFFECT_REFIT_NOW = 1 << 3, /* so far out of date that the next should not wait its period */
    BD_EFFECT_STEP = 1 << 4,      /* the value stepped, from step_from to step_to */
};

/* The engine presets z and score to NaN, and effects to 0. */
typedef struct {
    double z;     /* from what was predicted, in predictive standard deviations */
    double score; /* for the self-checks: standard normal where the model is true, so beyond
                     +-1.96 just when the reading is outside its 95% predictive interval */
    unsigned effects;
    bool heard; /* from the engine: false where nobody will see z */
    double step_from, step_to;
} bd_outcome;

typedef struct {
    double mean, var;    /* of the true value */
    double reading_var;  /* of a new reading */
    double lower, upper; /* the true value's central 95% */
} bd_prediction;

/* A reading as a chart draws it. */
typedef struct {
    double time_s;
    double abscissa;  /* where it lies along plot()'s curve; else NaN */
    double value;     /* in the unit of `mean` */
    double mean, var; /* of the true value at this reading, after it */
} bd_trace;

/* Set from another thread when nobody wants a worker's answer any more; long loops look at it. */
typedef const atomic_bool bd_cancel;

/* How a model is refitted. A fit is the model's own struct, and owns copies of all that it needs. */
typedef struct {
    /* Seconds between refits; 0 is only on request. */
    double (*every_s)(const void *options);
    /* Whether fits take tens of milliseconds or more; those have their own workers. */
    bool (*is_slow)(const void *options);
    /* NULL: out of memory. A parameter has at most one fit under way. */
    void *(*begin)(const void *options, void *state);
    /* On a worker. */
    void (*run)(void *fit, bd_cancel *cancel);
    /* Takes the result in, over any readings that came meanwhile. Left out after a reset or retune().
     * Returns BD_EFFECT_REFIT bits where the fit is out of date already. */
    unsigned (*finish)(const void *options, void *state, void *fit);
    /* Always called, last, when the state may be gone. */
    void (*release)(void *fit);
} bd_refitter;

typedef struct bd_model bd_model;
struct bd_model {
    const char *name;
    unsigned keys;      /* the BD_KEY_ bits that its readings may carry; the engine rejects the others */
    const char *remedy; /* a sentence for `misfit`: what to use instead */
    bool widens;        /* the posterior changes with the clock, between readings */
    const void *family; /* for models that share their functions: what tells them apart */

    size_t options_size;
    /* Fills zeroed options, or fails through the fields. The engine reads the keys common to all models. */
    void (*parse)(const bd_model *model, bd_fields *spec, void *options);
    /* The first option whose change would discard what `state` learned, or NULL where all change in place.
     * It must name one wherever state_size() would differ. */
    const char *(*conflict)(const void *old_options, const void *options, const void *state);
    /* Optional: adapts a state to options that changed in place. */
    void (*retune)(const void *old_options, const void *options, void *state);
    /* Optional: a vector model's number of components, and their names as static strings. */
    size_t (*components)(const void *options);
    const char *(*label)(const void *options, size_t component);

    size_t (*state_size)(const void *options);
    /* Optional, both. init() cannot fail; release() frees what the state came to own. */
    void (*init)(const void *options, void *state);
    void (*release)(void *state);
    /* Saves the state, or loads it over a fresh one. The order of its fields is the stored format. */
    void (*transfer)(const void *options, void *state, bd_codec *codec);

    /* The hot path. A reading that it refuses must leave the state as it was. */
    bool (*observe)(const void *options, void *state, const bd_reading *reading, bd_outcome *outcome,
                    bd_error *error);
    /* Cheap, for it follows every reading while it is not ok. Sets a static message unless it is ok. */
    bd_status (*status)(const void *options, const void *state, const char **message);

    /* The posterior at a time, one entry a component. A time before the newest reading means "as of that
     * reading", and is what an update on the feed asks for. */
    void (*estimate)(const void *options, const void *state, double time_s, double *mean, double *var);
    void (*interval)(const void *options, const void *state, double time_s, double *lower, double *upper);
    /* The probability that a component is under the limit; NaN where the posterior is unknown. */
    double (*cdf)(const void *options, const void *state, double time_s, size_t component, double limit);
    /* Optional: adds the model's own keys to an open summary: cov, noise_var, fit... */
    void (*report)(const void *options, const void *state, bd_writer *summary);
    /* Optional. `where` is a reading without a value. */
    bool (*predict)(const void *options, const void *state, const bd_reading *where,
                    bd_prediction *prediction, bd_error *error);
    /* Optional: corrects a trace of the reading just observed. It comes with the reading's time and value;
     * without this function the mean and var are those of the first component. */
    void (*trace)(const void *options, const void *state, const bd_reading *reading, bd_trace *trace);

    /* On a worker, with a copy of the state made by transfer(). Fills `count` rows of components. */
    bool (*draw)(const void *options, void *state, double time_s, bd_random *random, size_t count,
                 double *draws, bd_cancel *cancel, bd_error *error);
    /* Optional; on a worker, with such a copy. Adds the keys of the `plot` reply to an open map. */
    void (*plot)(const void *options, void *state, bd_writer *reply, bd_cancel *cancel);

    const bd_refitter *refitter; /* NULL for a model in closed form */
};

/* The model of a parameter that nobody defined. */
#define BD_DEFAULT_MODEL "normal"

/* Reads a spec's "model". NULL after a failure. */
const bd_model *bd_model_choose(bd_fields *spec);

static inline size_t bd_model_components(const bd_model *model, const void *options) {
    return model->components ? model->components(options) : 1;
}

#endif
