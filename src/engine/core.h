/* The engine's parts, for the files of this folder alone. */
#ifndef BD_ENGINE_CORE_H
#define BD_ENGINE_CORE_H

#include "engine/checkpoint.h"
#include "engine/dispatch.h"
#include "engine/feeds.h"
#include "engine/history.h"
#include "engine/latest.h"
#include "engine/lookup.h"
#include "engine/order.h"
#include "engine/pool.h"
#include "engine/refits.h"
#include "engine/rejections.h"
#include "engine/status.h"
#include "engine/summary.h"
#include "engine/sweep.h"
#include "engine/tasks.h"
#include "engine/templates.h"

/* Readings and refits count from the start of this process. */
typedef struct {
    bd_tally readings;
    uint64_t refits;
    int64_t alerts_firing;
    size_t statuses[BD_STATUS_COUNT];
} bd_counts;

struct bd_engine {
    bd_limits limits;
    bd_host host;
    bd_now started;
    bool stopping;
    bd_counts counts;
    bd_random random;

    bd_ledger ledgers[BD_RECORD_KINDS];
    bd_checkpoint checkpoint;
    bd_spec *default_spec;
    bd_prefix_counts template_lengths;
    double producers_used_since_s; /* Unix time: none was last used earlier */
    size_t id_room;                /* the parts below have room for parameter ids up to here */

    bd_pool pool;
    bd_intake pushed;
    bd_requests requests;
    bd_feeds feeds;
    bd_latest latest;
    bd_rejections rejections;
    bd_order order;
    bd_history history;
    bd_sweep sweep;
    bd_refits refits;
    bd_tasks tasks;
};

void bd_engine_log(const bd_engine *engine, const char *format, ...) __attribute__((format(printf, 2, 3)));

static inline bd_ledger *bd_parameters(bd_engine *engine) {
    return &engine->ledgers[BD_RECORD_PARAMETER];
}

/* Call before changing anything of a parameter that is stored. */
static inline void bd_parameter_touch(bd_engine *engine, const bd_parameter *parameter) {
    bd_ledger_touch(engine, bd_parameters(engine), &parameter->entry);
}

/* BD_HEARS_ bits. */
static inline unsigned bd_audience(bd_engine *engine, bd_parameter *parameter) {
    if ((parameter->audience & ~(uint32_t)BD_HEARS_ANY) != engine->feeds.epoch)
        bd_feeds_count_audience(&engine->feeds, parameter);
    return parameter->audience & BD_HEARS_ANY;
}

static inline double bd_earlier(double a_s, double b_s) {
    return b_s < a_s ? b_s : a_s;
}

#endif
