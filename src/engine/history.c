#include "engine/history.h"

#include <stddef.h>
#include <stdlib.h>

enum { RING_POINTS = 256 };

/* A full ring takes points no closer than this, so that a fast sensor's chart still spans some seconds. */
#define LEAST_SPACING_S 0.05

struct bd_ring {
    bd_parameter *owner;
    double asked_s; /* steady */
    uint64_t recorded;
};

bool bd_history_init(bd_history *history, size_t budget_bytes) {
    size_t count = budget_bytes / (RING_POINTS * sizeof(bd_trace));
    *history = (bd_history){.ring_count = count < UINT16_MAX ? count : UINT16_MAX};
    if (history->ring_count == 0)
        return true;
    history->rings = calloc(history->ring_count, sizeof *history->rings);
    history->points = malloc(history->ring_count * RING_POINTS * sizeof *history->points);
    if (!history->rings || !history->points || !bd_idset_reserve(&history->vacant, history->ring_count))
        return false;
    for (uint32_t ring = 0; ring < history->ring_count; ring++)
        bd_idset_add(&history->vacant, ring);
    return true;
}

void bd_history_free(bd_history *history) {
    free(history->rings);
    free(history->points);
    bd_idset_free(&history->vacant);
}

void bd_history_offer(bd_history *history, bd_parameter *parameter) {
    if (history->vacant.count == 0)
        return;
    uint32_t ring = bd_idset_take(&history->vacant);
    history->rings[ring] = (bd_ring){.owner = parameter, .asked_s = -INFINITY};
    parameter->ring = (uint16_t)(ring + 1);
    parameter->trace_due_s = -INFINITY;
}

void bd_history_forget(bd_history *history, bd_parameter *parameter) {
    if (parameter->ring)
        bd_idset_add(&history->vacant, parameter->ring - 1U);
    parameter->ring = 0;
    parameter->trace_due_s = INFINITY;
}

static bd_trace *point_at(const bd_history *history, size_t ring, uint64_t number) {
    return &history->points[ring * RING_POINTS + number % RING_POINTS];
}

void bd_history_record(bd_history *history, bd_parameter *parameter, const bd_reading *reading) {
    const bd_spec *spec = parameter->spec;
    size_t ring = parameter->ring - 1U;
    bd_trace *trace = point_at(history, ring, history->rings[ring].recorded++);
    *trace = (bd_trace){.time_s = reading->time_s, .abscissa = NAN, .value = reading->value};
    if (spec->model->trace) {
        spec->model->trace(spec->options, bd_state(parameter), reading, trace);
    } else {
        double mean[BD_MAX_COMPONENTS];
        double var[BD_MAX_COMPONENTS];
        spec->model->estimate(spec->options, bd_state(parameter), -INFINITY, mean, var);
        trace->mean = mean[0];
        trace->var = var[0];
    }
    bool full = history->rings[ring].recorded >= RING_POINTS;
    parameter->trace_due_s = reading->time_s + (full ? LEAST_SPACING_S : 0);
}

static void take_ring(bd_history *history, bd_parameter *parameter) {
    if (history->vacant.count == 0 && history->ring_count > 0) {
        const bd_ring *oldest = history->rings;
        for (size_t ring = 1; ring < history->ring_count; ring++)
            if (history->rings[ring].asked_s < oldest->asked_s)
                oldest = &history->rings[ring];
        bd_history_forget(history, oldest->owner);
    }
    bd_history_offer(history, parameter);
}

void bd_history_put(bd_history *history, bd_parameter *parameter, bd_writer *reply, bd_now now) {
    static const struct {
        const char *key;
        size_t offset;
    } columns[] = {{"time", offsetof(bd_trace, time_s)},
                   {"x", offsetof(bd_trace, abscissa)},
                   {"value", offsetof(bd_trace, value)},
                   {"mean", offsetof(bd_trace, mean)},
                   {"var", offsetof(bd_trace, var)}};
    if (!parameter->ring)
        take_ring(history, parameter);
    size_t ring = parameter->ring - 1U;
    uint64_t end = 0;
    if (parameter->ring) {
        history->rings[ring].asked_s = now.steady_s;
        end = history->rings[ring].recorded;
    }
    size_t count = end < RING_POINTS ? end : RING_POINTS;
    for (size_t column = 0; column < sizeof columns / sizeof *columns; column++) {
        double values[RING_POINTS];
        for (size_t i = 0; i < count; i++)
            memcpy(&values[i], (char *)point_at(history, ring, end - count + i) + columns[column].offset,
                   sizeof *values);
        bd_put_numbers(reply, columns[column].key, values, count);
    }
}
