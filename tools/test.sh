#!/bin/bash
# Builds and runs the unit and end-to-end tests: on the release build, or under ASan and UBSan.
#   tools/test.sh [--sanitize] [CTEST OPTION...]      for example: tools/test.sh -R models_
# BAYESD_LONG=1 runs the simulation studies at their full size.
source "$(dirname "$0")/lib/common.sh"

folder=build
options=(-DCMAKE_BUILD_TYPE=Release)
if [[ ${1:-} == --sanitize ]]; then
    shift
    folder=build-asan
    options=(-DCMAKE_BUILD_TYPE=RelWithDebInfo "-DBAYESD_SANITIZE=address,undefined")
fi

need build criterion python test
configure $folder -DBAYESD_TESTS=ON "${options[@]}"
compile $folder
ctest --test-dir $folder --parallel "$(nproc)" --output-on-failure --no-tests=error "$@"
