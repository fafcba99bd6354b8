/* The input's first byte chooses a scenario to define; the rest is ingest frames. */
#include "rig.h"
#include "scenarios.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size == 0)
        return 0;
    fuzz_rig rig;
    rig_open(&rig);
    require(rig_request(&rig, scenario_definition(&scenarios[data[0] % scenario_count])), "a refused spec");
    for (bd_text input = {(const char *)data + 1, size - 1}, frame; next_piece(&input, &frame);) {
        rig_ingest(&rig, frame);
        free((void *)frame.data);
    }
    rig_pass_time(&rig, 2);
    require(rig_request(&rig, packed_json("{'op': 'list'}")), "`list` was refused");
    rig_check_restart(&rig);
    rig_close(&rig);
    return 0;
}
