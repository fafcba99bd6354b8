#!/bin/bash
# Writes tests/operations/stores/vN, the sample of the current store format that every later version must open.
# Run it after raising BD_STORE_VERSION. Never replace the sample of a format that has been released.
set -euo pipefail
cd "$(dirname "$0")/.."

cmake -S . -B build -DBAYESD_TESTS=ON >/dev/null
cmake --build build --target bayesd operations_fixture
BAYESD_FIXTURES=$PWD/tests/operations/stores build/tests/operations_fixture --filter fixture/a_new_one_opens
