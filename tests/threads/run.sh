#!/bin/bash
# Runs the real daemon under ThreadSanitizer, with all of its threads busy.
#   tests/threads/run.sh [SECONDS]
source "$(dirname "$0")/../../tools/lib/common.sh"

need build python
configure build-tsan -DCMAKE_BUILD_TYPE=RelWithDebInfo -DBAYESD_SANITIZE=thread
compile build-tsan bayesd
cc -shared -fPIC -D_GNU_SOURCE -fsanitize=thread tests/threads/handover.c -lzmq -o build-tsan/handover.so
TSAN_OPTIONS="halt_on_error=1 suppressions='$PWD/tests/threads/suppressions.txt'" \
    PYTHONPATH+=:tools/bench "$PYTHON" tests/threads/stress.py "$PWD/build-tsan/bayesd" "${1:-10}"
