#include "engine/core.h"

#include <stdlib.h>

enum { BLOCK_IDS = 256 };

#define ROUND_S 0.2
#define WIDENING_S 1.0

/* Readings pause for a subscriber whose queue is full. So the sweep rests after causing so many messages,
 * which keeps it under the 100,000 a second that a subscriber is expected to read. */
enum { MESSAGES_BETWEEN_RESTS = 4000 };
#define REST_S 0.05

/* Readings only put a deadline off, unless the usual gap shrinks; this bounds how late that is noticed. */
#define LONGEST_WAIT_S 60.0

bool bd_sweep_reserve(bd_sweep *sweep, size_t id_bound) {
    size_t block_count = (id_bound + BLOCK_IDS - 1) / BLOCK_IDS;
    if (block_count <= sweep->block_count)
        return true;
    double *due_s = realloc(sweep->due_s, block_count * sizeof *due_s);
    if (!due_s)
        return false;
    sweep->due_s = due_s;
    while (sweep->block_count < block_count)
        due_s[sweep->block_count++] = INFINITY;
    return true;
}

void bd_sweep_free(bd_sweep *sweep) {
    free(sweep->due_s);
}

/* Counts from the start if that is later: nothing expires for the daemon's absence. */
static double seconds_to_expiry(const bd_engine *engine, const bd_parameter *parameter, bd_now now) {
    return parameter->spec->expire_after_s -
           (now.wall_s - fmax(parameter->arrived_s, engine->started.wall_s));
}

static bool widening_is_watched(bd_engine *engine, bd_parameter *parameter) {
    return parameter->spec->model->widens &&
           (parameter->spec->alert_count > 0 || bd_audience(engine, parameter) & BD_HEARS_LATEST);
}

void bd_sweep_watch(bd_engine *engine, bd_parameter *parameter, bd_now now) {
    double wait_s = seconds_to_expiry(engine, parameter, now);
    if (parameter->status != BD_STATUS_STALE) {
        double stale_in_s = bd_stale_time(parameter) - now.wall_s;
        wait_s = bd_earlier(wait_s, stale_in_s > 0 ? bd_earlier(stale_in_s, LONGEST_WAIT_S) : LONGEST_WAIT_S);
    }
    if (widening_is_watched(engine, parameter))
        wait_s = bd_earlier(wait_s, WIDENING_S);
    double *due_s = &engine->sweep.due_s[parameter->entry.id / BLOCK_IDS];
    *due_s = bd_earlier(*due_s, now.wall_s + wait_s);
}

static void visit(bd_engine *engine, bd_parameter *parameter, bd_now now) {
    if (seconds_to_expiry(engine, parameter, now) <= 0) {
        bd_parameter_delete(engine, parameter, now);
        return;
    }
    bd_status_review(engine, parameter, now);
    if (widening_is_watched(engine, parameter)) {
        bd_alerts_review(engine, parameter, now.wall_s, now);
        bd_latest_note(engine, parameter);
    }
    bd_sweep_watch(engine, parameter, now);
}

/* Returns how many events and summaries that caused. */
static size_t visit_block(bd_engine *engine, size_t block, bd_now now) {
    size_t before = engine->feeds.events_sent + engine->latest.changed.count;
    engine->sweep.due_s[block] = INFINITY;
    for (size_t id = block * BLOCK_IDS; id < (block + 1) * BLOCK_IDS; id++) {
        bd_parameter *parameter = bd_table_at(&bd_parameters(engine)->table, id);
        if (parameter)
            visit(engine, parameter, now);
    }
    return engine->feeds.events_sent + engine->latest.changed.count - before;
}

static double rest(bd_sweep *sweep, double rest_s, bd_now now) {
    sweep->messages = 0;
    return sweep->resume_s = now.steady_s + rest_s;
}

double bd_sweep_work(bd_engine *engine, bd_now now) {
    bd_sweep *sweep = &engine->sweep;
    if (now.steady_s < sweep->resume_s)
        return sweep->resume_s;
    if (engine->feeds.paused)
        return INFINITY;
    while (sweep->cursor < sweep->block_count && !(sweep->due_s[sweep->cursor] <= now.wall_s))
        sweep->cursor++;
    if (sweep->cursor == sweep->block_count) {
        sweep->cursor = 0;
        return rest(sweep, ROUND_S, now);
    }
    sweep->messages += visit_block(engine, sweep->cursor++, now);
    return sweep->messages < MESSAGES_BETWEEN_RESTS ? now.steady_s : rest(sweep, REST_S, now);
}
