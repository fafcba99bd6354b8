/* The input is control requests, ever further apart in time. */
#include "rig.h"

#include <math.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_rig rig;
    rig_open(&rig);
    double gap_s = 0.01;
    for (bd_text input = {(const char *)data, size}, request; next_piece(&input, &request);) {
        rig_request(&rig, request);
        free((void *)request.data);
        rig_pass_time(&rig, gap_s);
        gap_s = fmin(4 * gap_s, 1e7);
    }
    rig_check_restart(&rig);
    rig_close(&rig);
    return 0;
}
