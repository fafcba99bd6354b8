#include "models/level/series.h"

#include "math/order.h"
#include "models/level/gate.h"

#define MEDIAN_CHI_SQUARE 0.4549 /* the median square of a standard normal variate */

void bd_series_take_all(bd_series *series, const bd_level_entry *entries, size_t count) {
    series->count = count;
    memcpy(series->entries, entries, count * sizeof *entries);
    memset(series->restarts, 0, sizeof series->restarts);
}

void bd_series_take_inliers(bd_series *series, const bd_level_entry *entries, size_t count, double noise,
                            double drift) {
    bd_filter filter = BD_FLAT_FILTER;
    bd_gate gate = BD_OPEN_GATE;
    series->count = 0;
    for (size_t i = 0; i < count; i++) {
        if (entries[i].squares > BD_OUTLIER_SDS * BD_OUTLIER_SDS * noise * entries[i].weight)
            continue; /* a spike among merged readings; the gate sees only their mean */
        bd_sighting seen = bd_entry_sighting(&entries[i], noise);
        bd_surprise surprise = bd_filter_compare(&filter, drift, seen);
        bd_gate_verdict verdict = bd_gate_pass(&gate, &filter, drift, seen, surprise);
        if (verdict == BD_GATE_DROPPED)
            continue;
        /* Held entries wait just past the count, until a step takes them in or others overwrite them. */
        size_t waiting = verdict == BD_GATE_TAKEN ? 0 : gate.agreeing - 1U;
        series->entries[series->count + waiting] = entries[i];
        series->restarts[series->count + waiting] = verdict != BD_GATE_TAKEN && waiting == 0;
        if (verdict != BD_GATE_HELD)
            series->count += waiting + 1;
    }
}

void bd_series_measure(bd_series *series, bool counts_readings) {
    double weights[BD_LEVEL_RECORD], gaps_s[BD_LEVEL_RECORD];
    const bd_level_entry *entries = series->entries;
    series->repeats = series->squares = series->log_counts = 0;
    for (size_t i = 0; i < series->count; i++) {
        weights[i] = entries[i].weight;
        gaps_s[i] = i > 0 ? entries[i].time_s - entries[i - 1].time_s : 0;
        series->repeats += counts_readings ? entries[i].weight - 1 : 0;
        series->squares += entries[i].squares;
        series->log_counts += counts_readings ? log(entries[i].weight) : 0;
    }
    series->median_weight = bd_median(weights, series->count);
    series->median_gap_s = bd_median(gaps_s, series->count);
    double span_s = entries[series->count - 1].time_s - entries[0].time_s;
    series->mean_gap_s = span_s / bd_greater((double)series->count - 1, 1);
}

double bd_series_jump_var(const bd_series *series, bool resistant) {
    double squares[BD_LEVEL_RECORD], sum = 0;
    size_t count = 0;
    for (size_t i = 1; i < series->count; i++) {
        if (series->restarts[i])
            continue;
        double jump = series->entries[i].value - series->entries[i - 1].value;
        squares[count++] = jump * jump;
        sum += jump * jump;
    }
    if (count == 0)
        return 0;
    double middle = resistant ? bd_median(squares, count) / MEDIAN_CHI_SQUARE : 0;
    return middle > 0 ? middle : sum / (double)count;
}

double bd_series_nll(const bd_series *series, double noise, double drift) {
    const double log_two_pi = log(2 * M_PI);
    /* The spread within entries tells of the noise alone. */
    double sum = series->repeats * (log_two_pi + log(noise)) + series->squares / noise + series->log_counts;
    bd_filter filter = BD_FLAT_FILTER;
    for (size_t i = 0; i < series->count; i++) {
        bd_sighting seen = bd_entry_sighting(&series->entries[i], noise);
        if (i == 0 || series->restarts[i]) {
            filter = bd_filter_from(seen);
            continue;
        }
        bd_surprise surprise = bd_filter_compare(&filter, drift, seen);
        sum += log_two_pi - log(surprise.precision) + surprise.gap * surprise.gap * surprise.precision;
        bd_filter_take(&filter, seen, surprise);
    }
    return sum / 2;
}
