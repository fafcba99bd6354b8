#!/bin/bash
# Runs libFuzzer under ASan and UBSan, for SECONDS (default 60) on each target, all at once.
#   tools/fuzz.sh [SECONDS [readings|requests|stored...]]
# Logs, growing corpora and failing inputs stay in build-fuzz/runs. Once a fault is mended, copy its input to
# tests/fuzz/corpus/<target>/, which the tests replay.
source "$(dirname "$0")/lib/common.sh"

seconds=${1:-60}
targets=("${@:2}")
((${#targets[@]} > 0)) || targets=(readings requests stored)

need build criterion fuzz
CC=clang CXX=clang++ configure build-fuzz -DBAYESD_TESTS=ON -DCMAKE_BUILD_TYPE=RelWithDebInfo \
    -DCMAKE_C_FLAGS_RELWITHDEBINFO="-O2 -g -Wno-pass-failed" -DBAYESD_SANITIZE=address,undefined,fuzzer-no-link
compile build-fuzz fuzz_seeds "${targets[@]/#/fuzz_}"
programs=build-fuzz/tests/fuzz
$programs/fuzz_seeds $programs/seeds

fuzz() {
    local run=build-fuzz/runs/$1
    mkdir -p "$run/corpus"
    if "$programs/fuzz_$1" "$run/corpus" "$programs/seeds/$1" -max_total_time="$seconds" -max_len=8192 \
        -entropic_scale_per_exec_time=1 -timeout=60 -artifact_prefix="$run/" 2>"$run/log"; then
        echo "$1: clean. $(grep DONE "$run/log")"
    else
        grep -v '^#[0-9]' "$run/log" | tail -n 60
        die "$1: FAILED; see $run/log"
    fi
}

runs=()
for target in "${targets[@]}"; do
    fuzz "$target" &
    runs+=($!)
done
status=0
for run in "${runs[@]}"; do
    wait "$run" || status=1
done
exit $status
