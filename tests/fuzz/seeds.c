/* Writes each target's seed inputs under FOLDER/<target>/, which must exist: fuzz_seeds FOLDER
 * They are made anew by each build, so that they follow the stored format. */
#include "rig.h"
#include "scenarios.h"

#include <stdio.h>

static const char *folder;

static FILE *open_seed(const char *target, const char *name) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%s/seed-%s", folder, target, name);
    FILE *seed = fopen(path, "w");
    require(seed, path);
    return seed;
}

static void add_piece(FILE *seed, bd_text piece) {
    fwrite(piece.data, 1, piece.size, seed);
    fputs(SEPARATOR, seed);
}

static void write_readings(const scenario *which) {
    FILE *seed = open_seed("readings", which->name);
    fputc((int)(which - scenarios), seed);
    add_piece(seed, scenario_columns(which));
    add_piece(seed, packed_json("{'name': '%s', 'value': 2.5%s}", which->name, which->keys));
    add_piece(seed,
              packed_json("[{'value': 200, 'name': '%s', 'time': -1.5%s}, {'name': 'x/y', 'value': null}]",
                          which->name, which->keys));
    add_piece(seed, packed_json("{'name': ['%s', 'z'], 'value': [true, 1e99], 'var': [null, 1.5], "
                                "'x': [[1, 2], [3, 4]]}",
                                which->name));
    fclose(seed);
}

static void write_requests(const scenario *which) {
    static const char *const requests[] = {"'op': 'refit'",
                                           "'op': 'get', 'id': 1",
                                           "'op': 'predict', 'time': 1.7e9",
                                           "'op': 'plot'",
                                           "'op': 'predict', 't': 2",
                                           "'op': 'predict', 'x': [1, 2]",
                                           "'op': 'history'",
                                           "'op': 'draws', 'count': 5, 'seed': 1"};
    FILE *seed = open_seed("requests", which->name);
    add_piece(seed, scenario_definition(which));
    /* The readings take the place of the last byte, a nil. */
    bd_text observe = packed_json("{'op': 'observe', 'readings': null}");
    fwrite(observe.data, 1, observe.size - 1, seed);
    add_piece(seed, scenario_columns(which));
    for (size_t i = 0; i < sizeof requests / sizeof *requests; i++)
        add_piece(seed, packed_json("{%s, 'name': '%s'}", requests[i], which->name));
    fclose(seed);
}

static const char *const housekeeping[] = {
    "{'op': 'define', 'name': 't/*', 'spec': {'model': 'level', 'expire_after': 500}}",
    "{'op': 'observe', 'producer': 'p', 'seq': 7, 'readings': [{'name': 't/a', 'value': 1}, {'name': 'b'}]}",
    "{'op': 'observe', 'producer': 'p', 'seq': 7, 'readings': []}",
    "{'op': 'observe', 'producer': 'p', 'seq': 6, 'readings': []}",
    "{'op': 'list', 'prefix': 't/', 'after': 't', 'limit': 2, 'contains': 'A', 'status': 'warming'}",
    "{'op': 'list', 'firing': true}",
    "{'op': 'define', 'name': 't/a', 'spec': {'model': 'level', 'unit': 'm'}}",
    "{'op': 'define', 'name': 't/a', 'spec': {'model': 'normal'}, 'reset': true}",
    "{'op': 'reset', 'name': 't/a'}",
    "{'op': 'templates'}",
    "{'op': 'delete', 'name': 't/a'}",
    "{'op': 'delete', 'name': 't/*'}",
    "{'op': 'retire', 'producer': 'p'}",
    "{'op': 'flush'}",
    "{'op': 'stats', 'id': ['any', {'value': 1}]}",
};

static void write_housekeeping(void) {
    FILE *seed = open_seed("requests", "housekeeping");
    for (size_t i = 0; i < sizeof housekeeping / sizeof *housekeeping; i++)
        add_piece(seed, packed_json("%s", housekeeping[i]));
    fclose(seed);
}

static void write_store(fuzz_rig *rig, const char *name) {
    rig_stop(rig);
    FILE *seed = open_seed("stored", name);
    const stored_record *records = (const stored_record *)rig->store.data;
    for (size_t i = 0; i < rig->store.size / sizeof *records; i++)
        if (records[i].record.body.size > 0) {
            fputc(records[i].kind, seed);
            fputc((int)records[i].record.id, seed);
            add_piece(seed, records[i].record.body);
        }
    fclose(seed);
    rig_close(rig);
}

static void write_stored(const scenario *which) {
    fuzz_rig rig;
    rig_open(&rig);
    require(rig_request(&rig, scenario_definition(which)), which->spec);
    rig_ingest(&rig, scenario_columns(which));
    require(rig_request(&rig, packed_json("{'op': 'refit', 'name': '%s'}", which->name)), which->spec);
    require(rig_reply_number(&rig, "n") > 0, which->spec);
    write_store(&rig, which->name);
}

int main(int argc, char **argv) {
    require(argc == 2, "usage: fuzz_seeds FOLDER");
    folder = argv[1];
    for (const scenario *which = scenarios; which < scenarios + scenario_count; which++) {
        write_readings(which);
        write_requests(which);
        write_stored(which);
    }
    write_housekeeping();
    fuzz_rig rig;
    rig_open(&rig);
    for (int i = 0; i < 2; i++)
        require(rig_request(&rig, packed_json("%s", housekeeping[i])), housekeeping[i]);
    write_store(&rig, "housekeeping");
    return 0;
}
