/* The input is stored records, each a byte for its kind, one for its id, and its body. Whatever loads is
 * then used in every way. */
#include "rig.h"
#include "scenarios.h"

#include <stdlib.h>

/* The store gives each record once, in order, and none that is empty; other inputs are of no interest. */
static bool restore(fuzz_rig *rig, bd_text input) {
    bool loaded = true;
    int previous = -1;
    for (bd_text piece; loaded && next_piece(&input, &piece); free((void *)piece.data)) {
        const uint8_t *bytes = (const uint8_t *)piece.data;
        loaded = piece.size > 2 && bytes[0] < BD_RECORD_KINDS && (bytes[0] << 8 | bytes[1]) > previous;
        if (!loaded)
            continue;
        previous = bytes[0] << 8 | bytes[1];
        bd_error error = {0};
        bd_record record = {bytes[1], {piece.data + 2, piece.size - 2}};
        loaded = bd_engine_restore(rig->engine, bytes[0], &record, &error);
        require(loaded || error.message[0], "a record was refused without a cause");
    }
    return loaded;
}

static void use(fuzz_rig *rig, const scenario *which) {
    static const char *const requests[] = {"'op': 'predict'", "'op': 'draws', 'count': 3", "'op': 'plot'",
                                           "'op': 'history'"};
    if (!rig_request(rig, packed_json("{'op': 'get', 'name': '%s'}", which->name)))
        return;
    for (size_t i = 0; i < sizeof requests / sizeof *requests; i++)
        rig_request(rig, packed_json("{%s, 'name': '%s'}", requests[i], which->name));
    rig_ingest(rig, scenario_columns(which));
    rig_request(rig, packed_json("{'op': 'refit', 'name': '%s'}", which->name));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_rig rig;
    rig_open(&rig);
    if (restore(&rig, (bd_text){(const char *)data, size})) {
        rig_request(&rig, packed_json("{'op': 'list'}"));
        rig_request(&rig, packed_json("{'op': 'templates'}"));
        for (size_t i = 0; i < scenario_count; i++)
            use(&rig, &scenarios[i]);
        rig_request(&rig, packed_json("{'op': 'observe', 'producer': 'p', 'seq': 7, "
                                      "'readings': {'name': 't/new', 'value': 1}}"));
        rig_pass_time(&rig, 1e5);
    }
    rig_close(&rig);
    return 0;
}
