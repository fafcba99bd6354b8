#include "engine/core.h"

#include <inttypes.h>

/* After a burst of so many, one for each spacing. */
#define EVENT_BURST 50
#define EVENT_SPACING_S 0.1
#define LOG_BURST 10
#define LOG_SPACING_S 2.0

/* Returns how many to tell of now; otherwise 0, having brought *due_s forward to when. */
static uint64_t spend(bd_allowance *allowance, double burst, double spacing_s, bd_now now, double *due_s) {
    uint64_t count = allowance->untold;
    double allowed_s = allowance->spent_until_s - (burst - 1) * spacing_s;
    if (count == 0)
        return 0;
    if (now.steady_s < allowed_s) {
        *due_s = bd_earlier(*due_s, allowed_s);
        return 0;
    }
    allowance->spent_until_s = fmax(allowance->spent_until_s, now.steady_s) + spacing_s;
    allowance->untold = 0;
    return count;
}

double bd_rejections_work(bd_engine *engine, bd_now now) {
    bd_rejections *rejections = &engine->rejections;
    const bd_error *cause = &rejections->cause;
    bd_text name = bd_name_kept(&rejections->name);
    double due_s = INFINITY;

    uint64_t count = spend(&rejections->events, EVENT_BURST, EVENT_SPACING_S, now, &due_s);
    bd_writer *event = count > 0 ? bd_event_open(engine, "rejected", name, now) : NULL;
    if (event) {
        bd_put_string(event, "code", bd_code_name(cause->code));
        bd_put_integer(event, "count", (int64_t)count);
        bd_event_send(engine, "%s", cause->message);
    }

    count = spend(&rejections->log, LOG_BURST, LOG_SPACING_S, now, &due_s);
    if (count > 0)
        bd_engine_log(engine, "rejected %" PRIu64 "%s%s%.*s: %s", count, count > 1 ? ", the last" : "",
                      name.size > 0 ? " for " : "", BD_TEXT_ARGS(name), cause->message);
    return due_s;
}

void bd_reject(bd_engine *engine, bd_text name, const bd_error *cause, bd_now now) {
    bd_rejections *rejections = &engine->rejections;
    engine->counts.readings.rejected++;
    rejections->events.untold++;
    rejections->log.untold++;
    rejections->cause = *cause;
    bd_error unusable = {.code = BD_BAD_READING}; /* set already, so that no message is written */
    bd_name_keep(&rejections->name, bd_check_name(name, BD_BAD_READING, &unusable) ? name : (bd_text){0});
    bd_rejections_work(engine, now);
}

void bd_engine_reject(bd_engine *engine, const bd_error *cause, bd_now now) {
    bd_reject(engine, (bd_text){0}, cause, now);
}
