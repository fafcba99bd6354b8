#include "bayesctl/files/tally.h"

#include "bayesctl/output.h"

#include <inttypes.h>
#include <stdio.h>

void runs_add(line_runs *runs, uint64_t line) {
    if (runs->count > 0 && line <= runs->runs[runs->count - 1].last + 1) {
        runs->runs[runs->count - 1].last = line;
    } else if (runs->count < RUNS_KEPT) {
        runs->runs[runs->count].first = line;
        runs->runs[runs->count++].last = line;
    } else {
        runs->more = true;
    }
}

/* The daemon's rejections arrive after those that the reader has found further on. */
void tally_explain(file_tally *tally, uint64_t line, const char *message) {
    size_t place = tally->rejections_kept;
    while (place > 0 && tally->rejections[place - 1].line > line)
        place--;
    bool repeats = place > 0 && tally->rejections[place - 1].line == line &&
                   strcmp(tally->rejections[place - 1].message, message) == 0;
    if (place == REJECTIONS_KEPT || repeats)
        return;
    tally->rejections_kept += tally->rejections_kept < REJECTIONS_KEPT;
    memmove(&tally->rejections[place + 1], &tally->rejections[place],
            (tally->rejections_kept - place - 1) * sizeof *tally->rejections);
    tally->rejections[place].line = line;
    snprintf(tally->rejections[place].message, BD_MESSAGE_SIZE, "%s", message);
}

void tally_warn(const file_tally *tally, const char *path) {
    for (size_t i = 0; i < tally->rejections_kept; i++)
        ctl_warn("%s: line %" PRIu64 ": %s", path, tally->rejections[i].line, tally->rejections[i].message);
    if (tally->rejections_kept == REJECTIONS_KEPT && tally->rejected > REJECTIONS_KEPT)
        ctl_warn("%s: those are the first %d rejections of %" PRIu64, path, REJECTIONS_KEPT, tally->rejected);
    if (tally->steps_back > 1 && tally->steps_back > tally->accepted / 3)
        ctl_warn("%s: its rows are not in order of time; sort them for a model that follows change", path);
}

static void print_runs(const char *heading, const line_runs *runs) {
    if (runs->count == 0)
        return;
    printf("%s line%s", heading, runs->count > 1 || runs->runs[0].last > runs->runs[0].first ? "s" : "");
    for (size_t i = 0; i < runs->count; i++) {
        printf("%s %" PRIu64, i > 0 ? "," : "", runs->runs[i].first);
        if (runs->runs[i].last > runs->runs[i].first)
            printf("-%" PRIu64, runs->runs[i].last);
    }
    puts(runs->more ? " and more." : ".");
}

void tally_print(const file_tally *tally) {
    print_runs("Skipped as comments, units, totals or titles:", &tally->skipped_lines);
    print_runs("Missing on", &tally->missing_lines);
    printf("%" PRIu64 " accepted, %" PRIu64 " missing, %" PRIu64 " rejected", tally->accepted, tally->missing,
           tally->rejected);
    if (tally->loaded_before > 0)
        printf(", %" PRIu64 " already loaded", tally->loaded_before);
    if (tally->too_early > 0)
        printf(", %" PRIu64 " left out by --after", tally->too_early);
    putchar('\n');
}

static void put_runs(bd_writer *writer, const char *key, const line_runs *runs) {
    bd_put_array(writer, key);
    for (size_t i = 0; i < runs->count; i++) {
        bd_put_array(writer, NULL);
        bd_put_integer(writer, NULL, (int64_t)runs->runs[i].first);
        bd_put_integer(writer, NULL, (int64_t)runs->runs[i].last);
        bd_put_end(writer);
    }
    bd_put_end(writer);
}

void tally_put(const file_tally *tally, bd_writer *writer) {
    bd_put_integer(writer, "accepted", (int64_t)tally->accepted);
    bd_put_integer(writer, "missing", (int64_t)tally->missing);
    bd_put_integer(writer, "rejected", (int64_t)tally->rejected);
    bd_put_integer(writer, "already_loaded", (int64_t)tally->loaded_before);
    bd_put_integer(writer, "too_early", (int64_t)tally->too_early);
    put_runs(writer, "missing_lines", &tally->missing_lines);
    put_runs(writer, "skipped_lines", &tally->skipped_lines);
    bd_put_array(writer, "errors");
    for (size_t i = 0; i < tally->rejections_kept; i++) {
        bd_put_map(writer, NULL);
        bd_put_integer(writer, "line", (int64_t)tally->rejections[i].line);
        bd_put_string(writer, "error", tally->rejections[i].message);
        bd_put_end(writer);
    }
    bd_put_end(writer);
}
